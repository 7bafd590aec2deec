package social

import (
	"testing"

	"github.com/kith/kith/client"
	. "github.com/kith/kith/internal/kithtest"
)

func TestOnlyFriendsSeeWhoIsOnline(t *testing.T) {
	Each(t, func(t *testing.T, b Backend) {
		kith, ctx := b.Start(t), t.Context()
		people := crowd(t, kith.API, 6)
		me, friend, idle, former, deleted, followed := people[0], people[1], people[2], people[3], people[4], people[5]
		Befriend(t, me, friend, idle, former, deleted)
		Check(t, me.Follow(ctx, followed.ID))
		for _, p := range []Person{followed, deleted, former, friend, me} {
			Check(t, p.Heartbeat(ctx))
		}
		Equal(t, "online", listed(t, me.OnlineFriends()), idsOf(friend, former, deleted))

		defer kith.HoldEvents()()
		Check(t, former.Unfriend(ctx, me.ID))
		Check(t, deleted.DeleteMe(ctx))
		Equal(t, "online, of those who are left", listed(t, me.OnlineFriends()), idsOf(friend))
	})
}

func TestAUserIsOnlineWhileAnyDeviceBeats(t *testing.T) {
	Each(t, func(t *testing.T, b Backend) {
		kith, ctx := b.With("KITH_PRESENCE_TTL", "1s").Start(t), t.Context()
		me, phone, quiet := kith.Person(t, "me"), kith.Person(t, "busy"), kith.Person(t, "quiet")
		laptop := kith.LogIn(t, client.NewSession{UserID: phone.ID, Device: "laptop"})
		Befriend(t, me, phone, quiet)
		Check(t, phone.Heartbeat(ctx))
		Check(t, quiet.Heartbeat(ctx))
		Eventually(t, "only the friend with a beating device to be online", func() bool {
			Check(t, laptop.Heartbeat(ctx))
			online := listed(t, me.OnlineFriends())
			return len(online) == 1 && online[0] == phone.ID
		})
		Eventually(t, "the last heartbeat to lapse", func() bool { return len(listed(t, me.OnlineFriends())) == 0 })
	})
}
