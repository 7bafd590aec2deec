package social

import (
	"net/http"
	"strings"
	"testing"

	"github.com/kith/kith/client"
	. "github.com/kith/kith/internal/kithtest"
	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/store"
	"github.com/kith/kith/repo/store/storefault"
)

func TestRelationships(t *testing.T) {
	scenarios(t, []string{"KITH_LIMITS_FRIENDS", "2", "KITH_LIMITS_CIRCLES", "2"}, map[string]scenario{
		"being friends again takes new consent":        friendsAgain,
		"a block ends everything, both ways":           blockEndsEverything,
		"either side's friend limit refuses":           eitherLimit,
		"a user who does not exist is not found":       noSuchUser,
		"the list of friends has an ETag":              friendsETag,
		"circles hold friends":                         circles,
		"a write with a key acts once":                 keyedWrites,
		"a keyed write survives a lost acknowledgment": keyedWriteCutShort,
	})
}

func friendsAgain(t *testing.T, kith *Node) {
	ctx, a, b := t.Context(), kith.Person(t, "a"), kith.Person(t, "b")
	Refused(t, a.Request(ctx, b.ID, strings.Repeat("x", 501)), "invalid")
	Check(t, a.Request(ctx, b.ID, "from a"))
	Check(t, b.Request(ctx, a.ID, "from b"))
	note := func(list client.List[client.Request]) string { return Must(list.All(ctx))(t)[0].Note }
	Equal(t, "crossed requests", []string{note(a.Outgoing()), note(a.Incoming()), note(b.Incoming())}, []string{"from a", "from b", "from a"})

	Check(t, b.Accept(ctx, a.ID))
	friends := Must(a.Friends().All(ctx))(t)
	Check(t, b.Accept(ctx, a.ID))
	Equal(t, "friends, and since when, after a repeat", Must(a.Friends().All(ctx))(t), friends)

	Check(t, a.Unfriend(ctx, b.ID))
	Refused(t, b.Unfriend(ctx, a.ID), "not_friends")
	Refused(t, a.Accept(ctx, b.ID), "request_not_found")
	Refused(t, b.Accept(ctx, a.ID), "request_not_found")
	Befriend(t, b, a)
	if again := Must(a.Friends().All(ctx))(t); !again[0].Since.After(friends[0].Since) {
		t.Fatalf("the new friendship dates from %v, and the old from %v", again[0].Since, friends[0].Since)
	}
}

func blockEndsEverything(t *testing.T, kith *Node) {
	ctx, a, b, shared := t.Context(), kith.Person(t, "a"), kith.Person(t, "b"), kith.Person(t, "shared")
	Befriend(t, a, b, shared)
	Befriend(t, b, shared)
	for _, follow := range [][2]Person{{a, b}, {b, a}, {a, shared}, {b, shared}} {
		Check(t, follow[0].Follow(ctx, follow[1].ID))
	}
	Check(t, a.Block(ctx, b.ID))
	for me, other := range map[Person]Person{a: b, b: a} {
		Equal(t, "the relation", Must(me.Relation(ctx, other.ID))(t), client.Relation{ID: other.ID, Blocking: me == a})
		Refused(t, me.Follow(ctx, other.ID), "blocked")
		Refused(t, me.Request(ctx, other.ID, ""), "blocked")
		Equal(t, "the profile", Must(me.User(ctx, other.ID))(t).Username, other.Name)
		Equal(t, "whom they follow", listed(t, me.Following(other.ID)), nil)
		Equal(t, "mutual friends", listed(t, me.MutualFriends(other.ID)), nil)
		Equal(t, "suggestions", Must(me.Suggestions().All(ctx))(t), nil)
	}
	Check(t, a.Unblock(ctx, b.ID))
	Equal(t, "the relation once unblocked", Must(b.Relation(ctx, a.ID))(t), client.Relation{ID: a.ID})
	Equal(t, "mutual friends once unblocked", listed(t, b.MutualFriends(a.ID)), idsOf(shared))
}

func eitherLimit(t *testing.T, kith *Node) {
	ctx, people := t.Context(), crowd(t, kith.API, 6)
	full, asker, asked, late := people[0], people[1], people[2], people[3]
	Check(t, asker.Request(ctx, full.ID, ""))
	Check(t, full.Request(ctx, asked.ID, ""))
	Befriend(t, full, people[4:]...)
	for _, err := range []error{late.Request(ctx, full.ID, ""), full.Request(ctx, late.ID, ""), full.Accept(ctx, asker.ID), asked.Accept(ctx, full.ID)} {
		Refused(t, err, "friend_limit")
	}
	Check(t, people[4].Unfriend(ctx, full.ID))
	Check(t, asked.Accept(ctx, full.ID))
}

func TestEachListStopsAtItsLimitUntilThereIsRoomAgain(t *testing.T) {
	Each(t, func(t *testing.T, b Backend) {
		// There are enough follows for the list to be counted again on the way.
		kith, ctx := b.With("KITH_LIMITS_FOLLOWS", "70", "KITH_LIMITS_REQUESTS", "2", "KITH_LIMITS_BLOCKS", "3", "KITH_LIMITS_MUTES", "4", "KITH_LIMITS_HIDDEN", "1").Start(t), t.Context()
		others := crowd(t, kith.API, 71)
		for _, list := range []struct {
			add, remove, full string
			limit             int
			// incoming is set where the others fill the list.
			incoming bool
		}{
			{"follow", "unfollow", "follow_limit", 70, false},
			{"request", "withdraw", "request_limit", 2, false},
			{"request", "withdraw", "request_limit", 2, true},
			{"block", "unblock", "block_limit", 3, false},
			{"mute", "unmute", "mute_limit", 4, false},
			{"hide", "unhide", "hidden_limit", 1, false},
		} {
			owner := kith.Person(t, "owner")
			do := func(name string, other Person) error {
				if list.incoming {
					return operations[name].call(other.Client, ctx, owner.ID)
				}
				return operations[name].call(owner.Client, ctx, other.ID)
			}
			for _, other := range others[:list.limit] {
				Check(t, do(list.add, other))
			}
			Refused(t, do(list.add, others[list.limit]), list.full)
			Check(t, do(list.remove, others[0]))
			Check(t, do(list.add, others[list.limit]))
			Refused(t, do(list.add, others[0]), list.full)
		}
	})
}

func noSuchUser(t *testing.T, kith *Node) {
	ctx, p := t.Context(), kith.Person(t, "p")
	for _, name := range []string{"request", "follow", "block", "mute", "hide"} {
		Refused(t, operations[name].call(p.Client, ctx, 1), "not_found")
	}
	for _, err := range []error{Err(p.Relation(ctx, 1)), Err(p.Counts(ctx, 1)), Err(p.Followers(1).All(ctx)), Err(p.MutualFriends(1).All(ctx))} {
		Refused(t, err, "not_found")
	}
	Refused(t, p.Accept(ctx, 1), "request_not_found")
	Equal(t, "the degree", Must(p.Degrees(ctx, 1))(t).Items, []client.Degree{{ID: 1}})
	Refused(t, Err(p.Degrees(ctx, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11)), "invalid")
}

func friendsETag(t *testing.T, kith *Node) {
	me, friend := kith.Person(t, "me"), kith.Person(t, "friend")
	tag := ""
	changed := func() bool {
		r := raw(t, me.Client, "GET /v1/me/friends", "", "If-None-Match", tag)
		Equal(t, "having a body", r.body != "", r.status == http.StatusOK)
		tag = r.header.Get("ETag")
		return r.status != http.StatusNotModified
	}
	for _, change := range []func(){
		func() {},
		func() { Befriend(t, me, friend) },
		func() { Must(friend.UpdateMe(t.Context(), client.Patch{DisplayName: new("Renamed")}))(t) },
		func() { Check(t, friend.Unfriend(t.Context(), me.ID)) },
	} {
		change()
		Equal(t, "changed, and changed again", [2]bool{changed(), changed()}, [2]bool{true, false})
	}
}

func circles(t *testing.T, kith *Node) {
	ctx, people := t.Context(), crowd(t, kith.API, 4)
	me, a, b, stranger := people[0], people[1], people[2], people[3]
	Befriend(t, me, a, b)
	Refused(t, Err(me.CreateCircle(ctx, "work", stranger.ID)), "invalid")
	Refused(t, Err(me.CreateCircle(ctx, " ")), "invalid")
	work, family := Must(me.CreateCircle(ctx, "work", b.ID, a.ID, b.ID))(t), Must(me.CreateCircle(ctx, "family"))(t)
	Equal(t, "members", work.Users, idsOf(a, b))
	Refused(t, Err(me.CreateCircle(ctx, "one too many")), "circle_limit")

	family.Name, family.Users = "kin", idsOf(b)
	Check(t, me.ReplaceCircle(ctx, family))
	Refused(t, stranger.ReplaceCircle(ctx, client.Circle{ID: work.ID, Name: "mine now"}), "not_found")
	Check(t, stranger.DeleteCircle(ctx, work.ID))
	Check(t, a.Unfriend(ctx, me.ID))
	work.Users = idsOf(b)
	Equal(t, "circles", Must(me.Circles().All(ctx))(t), []client.Circle{work, family})

	Check(t, me.DeleteCircle(ctx, work.ID))
	Refused(t, me.ReplaceCircle(ctx, work), "not_found")
	Must(me.CreateCircle(ctx, "room again"))(t)
}

func keyedWrites(t *testing.T, kith *Node) {
	ctx, user, b := t.Context(), applicant("a"), kith.Person(t, "b")
	anyone := func(step string) *client.Client { return kith.Anyone.Once(user.Username + step) }
	Equal(t, "a repeated sign-up", Must(anyone("1").SignUp(ctx, user))(t), Must(anyone("1").SignUp(ctx, user))(t))
	credentials := client.Credentials{Login: user.Username, Password: password}
	login := Must(anyone("2").LogIn(ctx, credentials))(t)
	Equal(t, "a repeated login", Must(anyone("2").LogIn(ctx, credentials))(t), login)

	a := kith.Anyone.As(login.Token)
	for range 2 {
		Check(t, a.Once("1").Request(ctx, b.ID, ""))
		Check(t, b.Once("1").Accept(ctx, login.User.ID))
		Must(a.Once("2").CreateCircle(ctx, "once"))(t)
		Check(t, a.Once("3").ChangePassword(ctx, password, "battery staple"))
		Check(t, a.Once("4").Unfriend(ctx, b.ID))
	}
	Equal(t, "circles", len(Must(a.Circles().All(ctx))(t)), 1)
	Equal(t, "the relation", Must(a.Relation(ctx, b.ID))(t), client.Relation{ID: b.ID})
	Refused(t, a.Once("1").Request(ctx, b.ID, "another note"), "idempotency_key_reused")
	Refused(t, a.Once("1").Follow(ctx, b.ID), "idempotency_key_reused")
}

// The first try changes its deciding row, and fails before it can record its answer.
func keyedWriteCutShort(t *testing.T, kith *Node) {
	ctx, user, other := t.Context(), applicant("new"), kith.Person(t, "other")
	p, _ := member(t, kith.API, "p")
	for _, write := range []func() error{
		func() error { return Err(kith.Anyone.Once(user.Username).SignUp(ctx, user)) },
		func() error { return p.Once("1").Request(ctx, other.ID, "") },
		func() error { return Err(p.Once("2").CreateCircle(ctx, "once")) },
		func() error { return p.Once("3").ChangePassword(ctx, password, "battery staple") },
	} {
		begun := false
		kith.Faults.Inject(func(writes []store.Write) storefault.Fault {
			if writes[0].Table.Name != "idempotency_keys" {
				return storefault.None
			}
			if !begun {
				begun = true
				return storefault.None
			}
			return storefault.Lost
		})
		Refused(t, write(), string(model.Unavailable))
		kith.Faults.Inject(nil)
		Check(t, write())
	}
	Equal(t, "circles", len(Must(p.Circles().All(ctx))(t)), 1)
}
