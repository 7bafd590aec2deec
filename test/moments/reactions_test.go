package moments

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/kith/kith/client"
	. "github.com/kith/kith/internal/kithtest"
	"github.com/kith/kith/repo/store"
	"github.com/kith/kith/repo/store/storefault"
)

func TestRacingFirstLikesMakeOneEntryAndOneNotification(t *testing.T) {
	Each(t, func(t *testing.T, b Backend) {
		kith, ctx := b.Start(t), t.Context()
		author, reader := friends(t, kith)
		post := publish(t, author, client.Friends)

		// None of them writes until all have found that there is no like yet.
		const racers = 4
		var ready sync.WaitGroup
		var arrived atomic.Int64
		ready.Add(racers)
		kith.Faults.Inject(func(writes []store.Write) storefault.Fault {
			if writesTo("likes", writes) && arrived.Add(1) <= racers {
				ready.Done()
				ready.Wait()
			}
			return storefault.None
		})
		atOnce(t, racers, func(ctx context.Context, _ int) error { return reader.Like(ctx, post) })

		expect := func(likers ids) {
			t.Helper()
			Equal(t, "likes", UserIDs(Must(author.Likes(post).All(ctx))(t)), likers)
			kith.Drain(t)
			Equal(t, "the post's count", Must(author.Post(ctx, post))(t).LikeCount, len(likers))
			Equal(t, "notifications", len(Must(author.Notifications().All(ctx))(t)), len(likers))
			Equal(t, "the badge's count", badge(t, author).Count, len(likers))
		}
		expect(ids{reader.ID})
		Check(t, reader.Unlike(ctx, post))
		expect(nil)
		Check(t, reader.Like(ctx, post))
		expect(ids{reader.ID})
	})
}

func TestANotificationThatComesAfterNewerOnesWereReadIsUnread(t *testing.T) {
	Each(t, func(t *testing.T, b Backend) {
		kith, ctx := b.Start(t), t.Context()
		author, reader := friends(t, kith)
		post, bag := publish(t, author, client.Friends), newMailbag(kith)
		comment(t, reader, post, 0)
		delayed := bag.take(t)
		comment(t, reader, post, 0)
		bag.deliver(t, bag.take(t), 1)
		Check(t, author.MarkRead(ctx, 0))

		bag.deliver(t, delayed, 1)
		all := Must(author.Notifications().All(ctx))(t)
		Equal(t, "which are read", []bool{all[0].Read, all[1].Read}, []bool{true, false})
		Equal(t, "the count", badge(t, author).Count, 1)
	})
}
