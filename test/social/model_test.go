package social

import (
	"cmp"
	"maps"
	"slices"

	"github.com/kith/kith/client"
)

// The limits are low enough for a short run to reach each of them.
const (
	friendLimit      = 3
	followLimit      = 2
	requestLimit     = 2
	restrictionLimit = 1
)

type arrow struct{ from, to client.ID }

type arrows map[arrow]bool

func (a arrows) from(user client.ID) (others []client.ID) {
	for arrow := range a {
		if arrow.from == user {
			others = append(others, arrow.to)
		}
	}
	slices.Sort(others)
	return others
}

func (a arrows) reversed() arrows {
	back := arrows{}
	for each := range a {
		back[arrow{each.to, each.from}] = true
	}
	return back
}

func (a arrows) cut(x, y client.ID) {
	delete(a, arrow{x, y})
	delete(a, arrow{y, x})
}

// add returns full if from has no room for another arrow.
func (a arrows) add(from, to client.ID, limit int, full string) string {
	if !a[arrow{from, to}] && len(a.from(from)) >= limit {
		return full
	}
	a[arrow{from, to}] = true
	return ""
}

func (a arrows) remove(from, to client.ID) string {
	delete(a, arrow{from, to})
	return ""
}

func (a arrows) shared(x, y client.ID) []client.ID {
	return slices.DeleteFunc(a.from(x), func(z client.ID) bool { return !a[arrow{y, z}] })
}

// A world is the rules of relationships, written from the contract and sharing no code with the
// server. An operation returns the code of its refusal, or "".
type world struct {
	friends, follows, requests, blocks, mutes, hidden arrows
}

func newWorld() *world { return &world{arrows{}, arrows{}, arrows{}, arrows{}, arrows{}, arrows{}} }

func (w *world) blocked(a, b client.ID) bool { return w.blocks[arrow{a, b}] || w.blocks[arrow{b, a}] }

func (w *world) eitherFull(a, b client.ID) bool {
	return max(len(w.friends.from(a)), len(w.friends.from(b))) >= friendLimit
}

func (w *world) request(me, other client.ID) string {
	switch {
	case w.blocked(me, other):
		return "blocked"
	case w.friends[arrow{me, other}]:
		return "already_friends"
	case w.requests[arrow{me, other}]:
		return "duplicate_request"
	case w.eitherFull(me, other):
		return "friend_limit"
	case len(w.requests.reversed().from(other)) >= requestLimit:
		return "request_limit"
	}
	return w.requests.add(me, other, requestLimit, "request_limit")
}

func (w *world) accept(me, other client.ID) string {
	switch {
	case w.friends[arrow{me, other}]:
		return ""
	case !w.requests[arrow{other, me}]:
		return "request_not_found"
	case w.eitherFull(me, other):
		return "friend_limit"
	}
	w.requests.cut(me, other)
	w.friends[arrow{me, other}], w.friends[arrow{other, me}] = true, true
	return ""
}

func (w *world) unfriend(me, other client.ID) string {
	if !w.friends[arrow{me, other}] {
		return "not_friends"
	}
	w.friends.cut(me, other)
	w.requests.cut(me, other)
	return ""
}

func (w *world) follow(me, other client.ID) string {
	if w.blocked(me, other) {
		return "blocked"
	}
	return w.follows.add(me, other, followLimit, "follow_limit")
}

func (w *world) block(me, other client.ID) string {
	if refusal := w.blocks.add(me, other, restrictionLimit, "block_limit"); refusal != "" {
		return refusal
	}
	w.friends.cut(me, other)
	w.follows.cut(me, other)
	w.requests.cut(me, other)
	return ""
}

func (w *world) erase(user client.ID) {
	for _, a := range []arrows{w.friends, w.follows, w.requests, w.blocks, w.mutes, w.hidden} {
		maps.DeleteFunc(a, func(each arrow, _ bool) bool { return each.from == user || each.to == user })
	}
}

func (w *world) relation(me, other client.ID) client.Relation {
	out, back := arrow{me, other}, arrow{other, me}
	return client.Relation{
		ID: other, Friend: w.friends[out], Following: w.follows[out], FollowedBy: w.follows[back],
		RequestSent: w.requests[out], RequestReceived: w.requests[back],
		Blocking: w.blocks[out], Muting: w.mutes[out], Hiding: w.hidden[out], CanMessage: w.friends[out],
	}
}

// seen is a list of owner's as it comes back to viewer.
func (w *world) seen(viewer, owner client.ID, list []client.ID) []client.ID {
	if w.blocked(viewer, owner) {
		return nil
	}
	return list
}

func (w *world) degree(me, other client.ID) client.Degree {
	reached := []client.ID{me}
	for steps := 0; steps <= 3 && !w.blocked(me, other); steps++ {
		if slices.Contains(reached, other) {
			return client.Degree{ID: other, Degree: &steps}
		}
		for _, user := range reached {
			reached = append(reached, w.friends.from(user)...)
		}
	}
	return client.Degree{ID: other}
}

type suggestion struct {
	user   client.ID
	mutual int
}

func (w *world) suggestions(me client.ID, by arrows, everyone []client.ID) (all []suggestion) {
	for _, other := range everyone {
		if mutual := len(by.shared(me, other)); mutual > 0 && other != me && !by[arrow{me, other}] && !w.blocked(me, other) {
			all = append(all, suggestion{other, mutual})
		}
	}
	slices.SortFunc(all, func(a, b suggestion) int { return cmp.Or(b.mutual-a.mutual, cmp.Compare(a.user, b.user)) })
	return all
}
