package moments

import (
	"fmt"
	"slices"

	"github.com/kith/kith/client"
	. "github.com/kith/kith/internal/kithtest"
	"github.com/kith/kith/internal/model"
)

func (g *game) befriend() {
	if a, b := g.two(); !g.friends(a, b) && g.allowed(g.people[a].Request(g.ctx, b.id, ""), !g.blocked(a, b), "blocked") {
		g.note("befriend", a, b.id)
		Check(g.rt, g.people[b].Accept(g.ctx, a.id))
		g.friendsSince[pair{a, b}], g.friendsSince[pair{b, a}] = g.step, g.step
	}
}

func (g *game) unfriendSomeone() {
	a, b := g.two()
	g.note("unfriend", a, b.id)
	g.allowed(g.people[a].Unfriend(g.ctx, b.id), g.friends(a, b), "not_friends")
	g.unfriend(a, b)
}

func (g *game) follow() {
	a, b := g.two()
	g.note("follow", a, b.id)
	g.follows[pair{a, b}] = g.allowed(g.people[a].Follow(g.ctx, b.id), !g.blocked(a, b), "blocked")
}

func (g *game) unfollowSomeone() {
	a, b := g.two()
	g.note("unfollow", a, b.id)
	Check(g.rt, g.people[a].Unfollow(g.ctx, b.id))
	g.unfollow(a, b)
}

func (g *game) restrict() {
	a, b := g.two()
	kind := pick(g, []string{"block", "mute", "hide"})
	g.note(kind, a, b.id)
	switch kind {
	case "block":
		Check(g.rt, g.people[a].Block(g.ctx, b.id))
		g.blocks[pair{a, b}] = true
		g.unfriend(a, b)
		g.unfollow(a, b)
		g.unfollow(b, a)
	case "mute":
		Check(g.rt, g.people[a].Mute(g.ctx, b.id))
		g.mutes[pair{a, b}] = true
	case "hide":
		Check(g.rt, g.people[a].Hide(g.ctx, b.id))
		g.hides[pair{a, b}] = true
	}
}

// lift ends all that one user restricts of the others.
func (g *game) lift() {
	a := pick(g, g.living())
	g.note("lift", a)
	for _, b := range g.living() {
		if p := (pair{a, b}); g.blocks[p] || g.mutes[p] || g.hides[p] {
			Check(g.rt, g.people[a].Unblock(g.ctx, b.id))
			Check(g.rt, g.people[a].Unmute(g.ctx, b.id))
			Check(g.rt, g.people[a].Unhide(g.ctx, b.id))
			g.blocks[p], g.mutes[p], g.hides[p] = false, false, false
		}
	}
}

func (g *game) limitDays() {
	u := pick(g, g.living())
	u.visibleDays = pick(g, []int{0, 1, 3})
	g.note(fmt.Sprint("visible days ", u.visibleDays), u)
	Must(g.people[u].UpdateMe(g.ctx, client.Patch{VisibleDays: new(client.Days(u.visibleDays))}))(g.rt)
}

func (g *game) leave() {
	if u := pick(g, g.living()); len(g.living()) == players && g.step > movesEachRound {
		g.note("leave", u)
		Check(g.rt, g.people[u].DeleteMe(g.ctx))
		u.gone = true
	}
}

// audience returns one as its author gives it, and as it stands once its circle has become people.
func (g *game) audience(author *user) (given, meant client.Audience) {
	kind := pick(g, []client.AudienceKind{client.Friends, client.Friends, client.Public, client.Public, client.Only, client.Except, client.Private})
	given.Kind, meant.Kind = kind, kind
	if kind != client.Only && kind != client.Except {
		return given, meant
	}
	var circle ids
	for _, u := range where(g.living(), func(*user) bool { return g.roll(2) == 0 }) {
		if meant.Users = append(meant.Users, u.id); g.friends(author, u) && g.roll(2) == 0 {
			circle = append(circle, u.id)
		} else {
			given.Users = append(given.Users, u.id)
		}
	}
	if len(circle) > 0 {
		given.Circles = ids{Must(g.people[author].CreateCircle(g.ctx, "some", circle...))(g.rt).ID}
	}
	return given, meant
}

func (g *game) publish() {
	author := pick(g, g.living())
	given, meant := g.audience(author)
	draft := client.Draft{Text: fmt.Sprint("post ", g.step), Audience: given}
	if g.roll(3) == 0 {
		draft.Media = ids{upload(g.t, g.people[author])}
	}
	p := &post{author: author, made: g.age, unsure: map[*user]bool{}, Post: client.Post{
		ID: Must(g.people[author].Publish(g.ctx, draft))(g.rt).ID, Author: client.User{ID: author.id}, Text: draft.Text,
		Media: model.Map(draft.Media, func(id client.ID) client.Media { return client.Media{ID: id} }),
	}}
	g.note(fmt.Sprint("publish for ", meant), author, p.ID)
	g.posts = append(g.posts, p)
	g.address(p, meant)
}

// authored picks a post and, mostly, its author. refusal is what anyone else is to be told.
func (g *game) authored() (u *user, p *post, refusal string) {
	p = pick(g, g.posts)
	u = mostly(g, g.living(), func(u *user) bool { return u == p.author })
	return u, p, refusalIf(g.sees(u, p))
}

func refusalIf(visible bool) string {
	if visible {
		return "forbidden"
	}
	return "not_found"
}

func (g *game) readdress() {
	u, p, refusal := g.authored()
	given, meant := g.audience(u)
	if g.allowed(Err(g.people[u].ChangeAudience(g.ctx, p.ID, given)), u == p.author && !p.deleted, refusal) {
		g.note(fmt.Sprint("readdress to ", meant), u, p.ID)
		g.address(p, meant)
	}
}

func (g *game) deletePost() {
	if u, p, refusal := g.authored(); g.allowed(g.people[u].DeletePost(g.ctx, p.ID), u == p.author, refusal) {
		g.note("delete", u, p.ID)
		p.deleted = true
	}
}

func (g *game) reader() (*user, *post) {
	u := pick(g, g.living())
	return u, mostly(g, g.posts, func(p *post) bool { return g.sees(u, p) })
}

func (g *game) like() {
	u, p := g.reader()
	if !g.allowed(g.people[u].Like(g.ctx, p.ID), g.sees(u, p), "not_found") {
		return
	}
	g.note("like", u, p.ID)
	i := slices.IndexFunc(g.reactions, func(r *reaction) bool { return r.post == p && r.by == u && r.id == 0 })
	if i < 0 {
		i, g.reactions = len(g.reactions), append(g.reactions, &reaction{step: g.step, text: p.Text, post: p, by: u, removed: true})
	}
	if r := g.reactions[i]; r.removed {
		r.removed, r.announced, r.restricted = false, false, p.audience.Kind != client.Public
	}
}

func (g *game) unlike() {
	if likes := where(g.reactions, func(r *reaction) bool { return r.id == 0 && !r.by.gone }); len(likes) > 0 {
		r := pick(g, likes)
		g.note("unlike", r.by, r.post.ID)
		g.allowed(g.people[r.by].Unlike(g.ctx, r.post.ID), g.sees(r.by, r.post), "not_found")
		r.removed = true
	}
}

func (g *game) comment() {
	u, p := g.reader()
	r := &reaction{step: g.step, text: fmt.Sprint("comment ", g.step), post: p, by: u, restricted: p.audience.Kind != client.Public}
	replyTo, allowed := client.ID(0), g.sees(u, p)
	if earlier := where(g.reactions, func(e *reaction) bool { return e.post == p && e.id != 0 }); len(earlier) > 0 && g.roll(3) > 0 {
		r.parent = pick(g, earlier)
		replyTo, allowed = r.parent.id, g.seesReaction(u, r.parent)
	}
	if made, err := g.people[u].Comment(g.ctx, p.ID, r.text, replyTo); g.allowed(err, allowed, "not_found") {
		g.note("comment", u, p.ID, made.ID, replyTo)
		r.id, g.reactions = made.ID, append(g.reactions, r)
	}
}

func (g *game) deleteComment() {
	comments := where(g.reactions, func(r *reaction) bool { return r.id != 0 })
	if len(comments) == 0 {
		return
	}
	r := pick(g, comments)
	may := func(u *user) bool { return u == r.by || u == r.post.author && !r.post.deleted }
	u := mostly(g, g.living(), may)
	if g.allowed(g.people[u].DeleteComment(g.ctx, r.post.ID, r.id), may(u), refusalIf(g.seesReaction(u, r))) {
		g.note("delete comment", u, r.id)
		r.removed = true
	}
}
