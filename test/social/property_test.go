package social

import (
	"context"
	"flag"
	"maps"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/kith/kith/client"
	. "github.com/kith/kith/internal/kithtest"
	"github.com/kith/kith/internal/model"
)

// An operation is a call, and the rule that predicts it.
type operation struct {
	call func(c *client.Client, ctx context.Context, other client.ID) error
	rule func(w *world, me, other client.ID) string
}

func ask(c *client.Client, ctx context.Context, other client.ID) error { //nolint:revive // shaped like a method
	return c.Request(ctx, other, "")
}

var operations = map[string]operation{
	"request":         {ask, (*world).request},
	"accept":          {(*client.Client).Accept, (*world).accept},
	"unfriend":        {(*client.Client).Unfriend, (*world).unfriend},
	"follow":          {(*client.Client).Follow, (*world).follow},
	"block":           {(*client.Client).Block, (*world).block},
	"withdraw":        {(*client.Client).Withdraw, func(w *world, me, other client.ID) string { return w.requests.remove(me, other) }},
	"decline":         {(*client.Client).Decline, func(w *world, me, other client.ID) string { return w.requests.remove(other, me) }},
	"unfollow":        {(*client.Client).Unfollow, func(w *world, me, other client.ID) string { return w.follows.remove(me, other) }},
	"remove follower": {(*client.Client).RemoveFollower, func(w *world, me, other client.ID) string { return w.follows.remove(other, me) }},
	"unblock":         {(*client.Client).Unblock, func(w *world, me, other client.ID) string { return w.blocks.remove(me, other) }},
	"unmute":          {(*client.Client).Unmute, func(w *world, me, other client.ID) string { return w.mutes.remove(me, other) }},
	"unhide":          {(*client.Client).Unhide, func(w *world, me, other client.ID) string { return w.hidden.remove(me, other) }},
	"mute": {(*client.Client).Mute, func(w *world, me, other client.ID) string {
		return w.mutes.add(me, other, restrictionLimit, "mute_limit")
	}},
	"hide": {(*client.Client).Hide, func(w *world, me, other client.ID) string {
		return w.hidden.add(me, other, restrictionLimit, "hidden_limit")
	}},
}

// moves are what one person does to another in a step. Building comes up more often than tearing
// down, or the graph would stay empty.
var moves = append(slices.Repeat([]string{"befriend", "request", "follow"}, 4), append(slices.Sorted(maps.Keys(operations)), "leave")...)

// defaultFlag gives a flag a value for the length of a test, unless the command line has.
func defaultFlag(t *testing.T, name, value string) {
	if f := flag.Lookup(name); f.Value.String() == f.DefValue {
		Check(t, f.Value.Set(value))
		t.Cleanup(func() { Check(t, f.Value.Set(f.DefValue)) })
	}
}

// Other runs: go test ./test/social -run Model -rapid.seed=7 -rapid.checks=500
func TestRelationshipsAgreeWithTheModel(t *testing.T) {
	Each(t, func(t *testing.T, b Backend) {
		restrictions := strconv.Itoa(restrictionLimit)
		kith := b.With(
			"KITH_LIMITS_FRIENDS", strconv.Itoa(friendLimit), "KITH_LIMITS_FOLLOWS", strconv.Itoa(followLimit),
			"KITH_LIMITS_REQUESTS", strconv.Itoa(requestLimit),
			"KITH_LIMITS_BLOCKS", restrictions, "KITH_LIMITS_MUTES", restrictions, "KITH_LIMITS_HIDDEN", restrictions,
		).Start(t)
		runs := "2" // on the real servers, each write that revokes waits out a lease
		if cfg := b.Config(t); cfg.Embedded() {
			runs = "4"
		}
		defaultFlag(t, "rapid.checks", runs)
		defaultFlag(t, "rapid.seed", "4")
		defaultFlag(t, "rapid.nofailfile", "true")

		outcomes := map[string]int{}
		rapid.Check(t, func(rt *rapid.T) {
			r := run{rt, newWorld(), crowd(t, kith.API, 7), outcomes}
			for range 100 {
				actor := r.pick("actor", len(r.people))
				me, other := r.people[actor], r.people[r.pick("other", len(r.people))]
				switch move := moves[r.pick("move", len(moves))]; move {
				case "befriend":
					r.apply("request", me, other)
					r.apply("accept", other, me)
				case "leave":
					Check(rt, me.DeleteMe(rt.Context()))
					r.world.erase(me.ID)
					other = kith.Person(t, "p")
					r.people[actor] = other
					kith.Drain(t)
				default:
					r.apply(move, me, other)
				}
				r.compareView(r.people[r.pick("viewer", len(r.people))], other)
			}
			kith.Drain(t)
			for i, p := range r.people {
				r.compareView(p, r.people[(i+1)%len(r.people)])
			}
		})
		t.Logf("outcomes: %v", outcomes)
	})
}

// A run is one random history.
type run struct {
	*rapid.T
	world    *world
	people   []Person
	outcomes map[string]int
}

// pick draws a number below n evenly. Rapid's own ranges favour their ends.
func (r run) pick(what string, n int) int {
	bits := rapid.SliceOfN(rapid.Bool(), 10, 10).Draw(r.T, what)
	number := 0
	for _, bit := range bits {
		if number *= 2; bit {
			number++
		}
	}
	return number % n
}

func (r run) apply(name string, me, other Person) {
	r.Logf("%s: %s to %s", name, me.Name, other.Name)
	want := "self_relation"
	if me.ID != other.ID {
		want = operations[name].rule(r.world, me.ID, other.ID)
	}
	if err := operations[name].call(me.Client, r.Context(), other.ID); want == "" {
		Check(r, err)
	} else {
		Refused(r, err, want)
	}
	r.outcomes[want]++
}

// paged reads a list in pages so short that most lists have several.
func paged[T, U any](r run, list client.List[T], part func(T) U) (all []U) {
	for item, err := range list.Items(r.Context(), 2) {
		all = append(all, part(Must(item, err)(r)))
	}
	return all
}

// compareView checks all that a viewer can read of themselves, and of one other person.
func (r run) compareView(viewer, other Person) {
	w, me, everyone := r.world, viewer.ID, idsOf(r.people...)
	users := func(list client.List[client.User]) []client.ID {
		return paged(r, list, func(u client.User) client.ID { return u.ID })
	}
	requester := func(request client.Request) client.ID { return request.User.ID }
	suggested := func(s client.Suggestion) suggestion { return suggestion{s.User.ID, s.MutualCount} }

	Equal(r, "friends", users(viewer.Friends()), w.friends.from(me))
	Equal(r, "blocks", users(viewer.Blocks()), w.blocks.from(me))
	Equal(r, "mutes", users(viewer.Mutes()), w.mutes.from(me))
	Equal(r, "hidden", users(viewer.Hidden()), w.hidden.from(me))
	Equal(r, "outgoing", paged(r, viewer.Outgoing(), requester), w.requests.from(me))
	Equal(r, "incoming", paged(r, viewer.Incoming(), requester), w.requests.reversed().from(me))
	Equal(r, "the badge's requests", Must(viewer.Badge(r.Context()))(r).Requests, len(w.requests.reversed().from(me)))
	Equal(r, "suggestions", paged(r, viewer.Suggestions(), suggested), w.suggestions(me, w.friends, everyone))
	Equal(r, "suggestions by follows", paged(r, viewer.SuggestionsByFollows(), suggested), w.suggestions(me, w.follows, everyone))
	Equal(r, "degrees", Must(viewer.Degrees(r.Context(), everyone...))(r).Items,
		model.Map(everyone, func(id client.ID) client.Degree { return w.degree(me, id) }))
	others := slices.DeleteFunc(slices.Clone(everyone), func(id client.ID) bool { return id == me })
	Equal(r, "relations", Must(viewer.Relations(r.Context(), everyone...))(r),
		model.Map(others, func(id client.ID) client.Relation { return w.relation(me, id) }))

	following, followers := w.seen(me, other.ID, w.follows.from(other.ID)), w.seen(me, other.ID, w.follows.reversed().from(other.ID))
	Equal(r, "following", users(viewer.Following(other.ID)), following)
	Equal(r, "followers", slices.Sorted(slices.Values(users(viewer.Followers(other.ID)))), followers)
	Equal(r, "counts", Must(viewer.Counts(r.Context(), other.ID))(r), client.Counts{Following: len(following), Followers: len(followers)})
	if other.ID == me {
		return
	}
	Equal(r, "the relation", Must(viewer.Relation(r.Context(), other.ID))(r), w.relation(me, other.ID))
	inCommon := func(what string, list client.List[client.User], by arrows) {
		want := w.seen(me, other.ID, by.shared(me, other.ID))
		Equal(r, what, users(list), want)
		Equal(r, "the total of "+what, Must(list.Page(r.Context(), 1, ""))(r).Total, len(want))
	}
	inCommon("mutual friends", viewer.MutualFriends(other.ID), w.friends)
	inCommon("common following", viewer.CommonFollowing(other.ID), w.follows)
}
