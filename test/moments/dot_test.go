package moments

import (
	"testing"
	"time"

	"github.com/kith/kith/client"
	. "github.com/kith/kith/internal/kithtest"
	"github.com/kith/kith/internal/model"
)

func TestWideningLightsTheDotOnlyOfThoseWhomItAdds(t *testing.T) {
	Each(t, func(t *testing.T, b Backend) {
		kith, ctx := b.Start(t), t.Context()
		author, oldFriend := friends(t, kith)
		post := publish(t, author, client.Friends)
		newFriend, follower := kith.Person(t, "friend"), kith.Person(t, "follower")
		Check(t, follower.Follow(ctx, author.ID))
		Befriend(t, author, newFriend)
		kith.Drain(t)
		Check(t, oldFriend.MarkSeen(ctx))
		Equal(t, "the new friend's backfill", timeline(t, newFriend), ids{post})

		readdress(t, author, post, client.Public)
		kith.Drain(t)
		for p, want := range map[Person]bool{oldFriend: false, newFriend: false, follower: true} {
			Equal(t, p.Name+"'s dot", badge(t, p).Dot, want)
		}
	})
}

func TestAPulledPostStaysUnseenWhenAFollowerBecomesAFriend(t *testing.T) {
	Each(t, func(t *testing.T, b Backend) {
		kith, ctx := b.With("KITH_PULL_ABOVE", "1").Start(t), t.Context()
		star, fan := kith.Person(t, "star"), kith.Person(t, "fan")
		Check(t, fan.Follow(ctx, star.ID))
		Check(t, kith.Person(t, "other").Follow(ctx, star.ID))
		kith.Drain(t)
		release := kith.HoldEvents()
		post := publish(t, star, client.Public)
		Equal(t, "the timeline, before any worker has run", timeline(t, fan), ids{post})
		release()

		Befriend(t, star, fan)
		kith.Drain(t)
		Equal(t, "the timeline", timeline(t, fan), ids{post})
		Equal(t, "the dot", badge(t, fan).Dot, true)
	})
}

// A late repeat writes a row that could outlive the first delivery's, and pass for a new one.
func TestARepeatedWideningDoesNotLightTheDotWeeksLater(t *testing.T) {
	kith := Embedded(t).Start(t)
	author, reader := friends(t, kith)
	bag := newMailbag(kith)
	readdress(t, author, publish(t, author, client.Private), client.Friends)
	events := bag.take(t)
	bag.deliver(t, events, 1)
	Equal(t, "the dot", badge(t, reader).Dot, true)
	Check(t, reader.MarkSeen(t.Context()))

	kith.StepClock(48 * time.Hour)
	bag.deliver(t, events, 1)
	kith.StepClock(13 * model.Day)
	Equal(t, "the dot", badge(t, reader).Dot, false)
}

func TestAnUnseenPostPastTheHorizonStaysUnseenWhenItIsWidened(t *testing.T) {
	kith := Embedded(t).Start(t)
	author, reader := friends(t, kith)
	post := publish(t, author, client.Friends)
	kith.Drain(t)
	kith.StepClock(20 * model.Day)
	readdress(t, author, post, client.Public)
	kith.Drain(t)
	Equal(t, "the dot", badge(t, reader).Dot, true)
}
