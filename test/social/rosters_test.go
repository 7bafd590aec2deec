package social

import (
	"cmp"
	"sync/atomic"
	"testing"

	"github.com/kith/kith/client"
	. "github.com/kith/kith/internal/kithtest"
	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/store"
	"github.com/kith/kith/repo/store/storefault"
)

// The first page of friends is cached whole, and a longer one is not. They must agree.
func TestTheFirstPageOfFriendsFollowsEveryChange(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		kith := backend.Start(t)
		ctx, me, friends := t.Context(), kith.Person(t, "me"), crowd(t, kith.API, model.DefaultLimit+3)
		defer kith.HoldEvents()()
		expect := func(what string, length int) []client.User {
			t.Helper()
			whole := Must(me.Friends().Page(ctx, 1000, ""))(t).Items
			Equal(t, "the number of friends "+what, len(whole), length)
			for _, limit := range []int{1, model.DefaultLimit - 1, model.DefaultLimit, model.DefaultLimit + 1} {
				paged := []client.User{}
				for friend, err := range me.Friends().Items(ctx, limit) {
					Check(t, err)
					paged = append(paged, friend)
				}
				Equal(t, "the pages "+what, paged, whole)
			}
			return whole
		}
		expect("at first", 0)
		Befriend(t, me, friends[1:]...)
		expect("once there are many", len(friends)-1)
		Befriend(t, friends[0], me)
		Equal(t, "the first friend", expect("with one more", len(friends))[0].ID, friends[0].ID)

		Must(friends[0].UpdateMe(ctx, client.Patch{Bio: new("Climber"), Username: new(Unique("renamed"))}))(t)
		Equal(t, "the new bio", expect("after a change of profile", len(friends))[0].Bio, "Climber")
		Check(t, friends[1].DeleteMe(ctx))
		expect("after a deletion", len(friends)-1)
		Check(t, friends[2].Unfriend(ctx, me.ID))
		expect("after an unfriending", len(friends)-2)
		Check(t, friends[3].Block(ctx, me.ID))
		expect("after a block", len(friends)-3)
	})
}

// A rename gives up the old name before it invalidates. A page that is made meanwhile has the old profile.
func TestAFriendshipThatOvertakesARenameShowsTheNewName(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		kith := backend.Start(t)
		ctx, me, friend, name := t.Context(), kith.Person(t, "me"), kith.Person(t, "friend"), Unique("renamed")
		Check(t, friend.Request(ctx, me.ID, ""))
		var overtaken atomic.Bool
		kith.Faults.Inject(func(writes []store.Write) storefault.Fault {
			if writes[0].Table.Name == "users_by_username" && writes[0].Delete && !overtaken.Swap(true) {
				if err := cmp.Or(me.Accept(ctx, friend.ID), Err(me.Friends().Page(ctx, model.DefaultLimit, ""))); err != nil {
					t.Error(err)
				}
			}
			return storefault.None
		})
		Must(friend.UpdateMe(ctx, client.Patch{Username: &name}))(t)
		Equal(t, "that it was overtaken", overtaken.Load(), true)
		Equal(t, "the name", Must(me.Friends().Page(ctx, model.DefaultLimit, ""))(t).Items[0].Username, name)
	})
}
