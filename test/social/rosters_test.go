package social

import (
	"testing"

	"github.com/kith/kith/client"
	. "github.com/kith/kith/internal/kithtest"
	"github.com/kith/kith/internal/model"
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
