package moments

import (
	"slices"
	"time"

	"github.com/kith/kith/client"
)

// A world is the contract's rules over plain maps and slices. It shares no code with the server.
type world struct {
	// step counts what has been done, and age is how much time has been let pass.
	step int
	age  time.Duration

	users                         []*user
	friendsSince                  map[pair]int
	follows, blocks, mutes, hides map[pair]bool
	// posts and reactions are oldest first.
	posts     []*post
	reactions []*reaction
}

type pair struct{ from, to *user }

type user struct {
	id          client.ID
	gone        bool
	visibleDays int
	inbox       map[*reaction]*notice
	unseen      map[*post]certainty
}

// The contract leaves the dot open where a delivery is followed by a change to what it was made
// for, as when a friendship ends and begins again. There the world allows either answer.
type certainty int

const (
	maybe certainty = iota + 1
	surely
)

type post struct {
	client.Post
	author   *user
	made     time.Duration
	audience client.Audience
	deleted  bool
	// widenings counts them, and inFlight is set while one has yet to reach the workers.
	widenings int
	inFlight  bool
	// unsure holds those whose tie to the author changed after a widening.
	unsure map[*user]bool
}

type reaction struct {
	// id is zero for a like.
	id         client.ID
	text       string
	step       int
	post       *post
	by         *user
	parent     *reaction
	restricted bool
	removed    bool
	announced  bool
}

func (r *reaction) kind() string {
	if r.id == 0 {
		return "like"
	}
	return "comment"
}

type notice struct {
	kind string
	read bool
}

func (w *world) friends(a, b *user) bool { return w.friendsSince[pair{a, b}] != 0 }
func (w *world) blocked(a, b *user) bool { return w.blocks[pair{a, b}] || w.blocks[pair{b, a}] }
func (w *world) tied(reader, author *user) bool {
	return w.friends(reader, author) || w.follows[pair{reader, author}]
}

func (w *world) inAudience(u *user, p *post) bool {
	friend, named := w.friends(u, p.author), slices.Contains(p.audience.Users, u.id)
	return map[client.AudienceKind]bool{
		client.Public: true, client.Friends: friend, client.Only: friend && named, client.Except: friend && !named,
	}[p.audience.Kind]
}

func (w *world) sees(u *user, p *post) bool {
	if p.deleted || p.author.gone {
		return false
	}
	recent := p.author.visibleDays == 0 || w.age-p.made < time.Duration(p.author.visibleDays)*24*time.Hour
	return u == p.author || !w.blocked(u, p.author) && !w.hides[pair{p.author, u}] && recent && w.inAudience(u, p)
}

func (w *world) onTimeline(u *user, p *post) bool {
	return w.sees(u, p) && (u == p.author || w.tied(u, p.author) && !w.mutes[pair{u, p.author}])
}

func (r *reaction) stands() bool {
	return !r.removed && !r.by.gone && (r.parent == nil || r.parent.stands())
}

func (w *world) seesReaction(u *user, r *reaction) bool {
	open := r.post.audience.Kind == client.Public && !r.restricted
	return r.stands() && w.sees(u, r.post) && !w.blocked(u, r.by) &&
		(open || u == r.post.author || r.by == u || r.by == r.post.author || w.friends(u, r.by)) &&
		(r.parent == nil || w.seesReaction(u, r.parent))
}

func (w *world) reactionsTo(u *user, p *post, kind string) []*reaction {
	return where(w.reactions, func(r *reaction) bool { return r.post == p && r.kind() == kind && w.seesReaction(u, r) })
}

// notifications are newest first.
func (w *world) notifications(u *user) []*reaction {
	return newestFirst(where(w.reactions, func(r *reaction) bool { return u.inbox[r] != nil && w.seesReaction(u, r) }))
}

func (w *world) dot(u *user) (lit certainty) {
	for _, p := range w.posts {
		if w.onTimeline(u, p) {
			if lit = max(lit, u.unseen[p]); p.unsure[u] {
				lit = max(lit, maybe)
			}
		}
	}
	return lit
}

// address sets a post's audience, and delivers it to those whom that adds.
func (w *world) address(p *post, audience client.Audience) {
	had, isNew := where(w.users, func(u *user) bool { return w.inAudience(u, p) }), p.audience.Kind == ""
	p.audience = audience
	for _, u := range w.users {
		switch has := w.inAudience(u, p); {
		case has && !slices.Contains(had, u) && w.tied(u, p.author):
			u.unseen[p] = surely
		case !has || p.inFlight:
			u.doubt(p)
		}
	}
	if !isNew {
		p.widenings, p.inFlight = p.widenings+1, true
	}
}

func (u *user) doubt(p *post) { u.unseen[p] = min(u.unseen[p], maybe) }

func (w *world) unfollow(reader, author *user) {
	if w.follows[pair{reader, author}] {
		delete(w.follows, pair{reader, author})
		w.loosen(reader, author)
	}
}

func (w *world) unfriend(a, b *user) {
	for _, p := range []pair{{a, b}, {b, a}} {
		if w.friends(p.from, p.to) {
			delete(w.friendsSince, p)
			w.loosen(p.from, p.to)
		}
	}
}

func (w *world) loosen(reader, author *user) {
	for _, p := range where(w.posts, func(p *post) bool { return p.author == author }) {
		reader.doubt(p)
		p.unsure[reader] = p.unsure[reader] || p.widenings > 0 && p.audience.Kind == client.Public
	}
}

// work is what the workers do with the events so far.
func (w *world) work() {
	for _, p := range w.posts {
		p.inFlight = false
	}
	for _, r := range where(w.reactions, func(r *reaction) bool { return !r.announced }) {
		r.announced = true
		for _, u := range w.users {
			if kind := w.whyNotify(u, r); kind != "" && u != r.by && u.inbox[r] == nil && w.seesReaction(u, r) {
				u.inbox[r] = &notice{kind: kind}
			}
		}
	}
}

func (w *world) whyNotify(u *user, r *reaction) string {
	reactedEarlier := slices.ContainsFunc(w.reactions, func(e *reaction) bool {
		return e.post == r.post && e.by == u && e.step < r.step && e.stands()
	})
	switch {
	case r.parent != nil && r.parent.by == u:
		return "reply"
	case u == r.post.author, reactedEarlier && w.friends(u, r.by) && w.friendsSince[pair{u, r.by}] < r.step:
		return r.kind()
	}
	return ""
}

func where[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !keep(item) })
}

func newestFirst[T any](oldestFirst []T) []T {
	slices.Reverse(oldestFirst)
	return oldestFirst
}
