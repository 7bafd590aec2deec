package moments

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/kith/kith/client"
	. "github.com/kith/kith/internal/kithtest"
	"github.com/kith/kith/internal/model"
)

func TestAPostDeletedBeforeItsFanOutAppearsNowhere(t *testing.T) {
	Each(t, func(t *testing.T, b Backend) {
		kith, ctx := b.Start(t), t.Context()
		author, reader := friends(t, kith)
		release := kith.HoldEvents()
		post := Must(author.Publish(ctx, client.Draft{Media: ids{upload(t, author)}}))(t).ID
		Check(t, reader.Like(ctx, post))
		Check(t, author.DeletePost(ctx, post))
		release()
		kith.Drain(t)

		for _, p := range []Person{author, reader} {
			for _, list := range []client.List[client.Post]{p.Timeline(), p.PostsBy(author.ID), p.Album(author.ID)} {
				Equal(t, "a list of posts", Must(list.All(ctx))(t), nil)
			}
			Equal(t, "many posts", Must(p.Posts(ctx, post))(t), nil)
			Refused(t, Err(p.Post(ctx, post)), "not_found")
			Equal(t, "notifications", Must(p.Notifications().All(ctx))(t), nil)
			Equal(t, "the badge", badge(t, p), client.Badge{})
		}
	})
}

func TestFiveHundredFilteredEntriesDoNotEndTheFeed(t *testing.T) {
	Each(t, func(t *testing.T, b Backend) {
		kith, ctx := b.Start(t), t.Context()
		author, reader := friends(t, kith)
		chatty := kith.Person(t, "chatty")
		Befriend(t, reader, chatty)
		older := publish(t, author, client.Friends)
		atOnce(t, 500, func(ctx context.Context, _ int) error {
			return Err(chatty.Publish(ctx, client.Draft{Text: "me again"}))
		})
		newer := publish(t, author, client.Friends)
		kith.Drain(t)
		Equal(t, "posts on the timeline", len(timeline(t, reader)), 502)

		Check(t, reader.Mute(ctx, chatty.ID))
		Equal(t, "the timeline, one by one", PostIDs(Must(paged(ctx, reader.Timeline(), 1))(t)), ids{newer, older})
		Check(t, author.DeletePost(ctx, newer))
		Equal(t, "the first page", PostIDs(Must(reader.Timeline().Page(ctx, 0, ""))(t).Items), ids{older})
		Equal(t, "the dot, for a post behind them all", badge(t, reader).Dot, true)
	})
}

func TestAPostDeliveredLateLightsTheDotOnce(t *testing.T) {
	for _, delay := range []time.Duration{0, 5 * time.Hour} {
		kith := Embedded(t).Start(t)
		checkLateDelivery(t, kith, func() { kith.StepClock(delay) })
	}
	Each(t, func(t *testing.T, b Backend) { checkLateDelivery(t, b.Start(t), func() {}) })
}

func checkLateDelivery(t *testing.T, kith *Node, wait func()) {
	author, reader := friends(t, kith)
	bag := newMailbag(kith)
	late := publish(t, author, client.Friends)
	delayed := bag.take(t)
	wait()
	// More than the cached head of a timeline overtake it.
	atOnce(t, 130, func(ctx context.Context, _ int) error { return Err(author.Publish(ctx, client.Draft{Text: "on time"})) })
	bag.deliver(t, bag.take(t), 500)
	Check(t, reader.MarkSeen(t.Context()))
	Equal(t, "the dot before the late post", badge(t, reader).Dot, false)

	bag.deliver(t, delayed, 1)
	Equal(t, "the dot after it", badge(t, reader).Dot, true)
	Equal(t, "its place", slices.Index(timeline(t, reader), late), 130)
	Check(t, reader.MarkSeen(t.Context()))
	bag.deliver(t, delayed, 1)
	Equal(t, "the dot after a repeat", badge(t, reader).Dot, false)
}

func TestTheBadgeNeverCountsWhatTheListDoesNotShow(t *testing.T) {
	Each(t, func(t *testing.T, b Backend) {
		kith, ctx := b.Start(t), t.Context()
		author, reader := friends(t, kith)
		pest, leaver := kith.Person(t, "pest"), kith.Person(t, "leaver")
		kept, doomed := publish(t, author, client.Public), publish(t, author, client.Public)
		Check(t, reader.Like(ctx, kept))
		regretted := comment(t, reader, kept, 0)
		comment(t, reader, doomed, 0)
		comment(t, pest, kept, 0)
		comment(t, leaver, kept, 0)
		kith.Drain(t)

		for i, remove := range []func() error{
			func() error { return nil },
			func() error { return reader.Unlike(ctx, kept) },
			func() error { return reader.DeleteComment(ctx, kept, regretted) },
			func() error { return author.DeletePost(ctx, doomed) },
			func() error { return pest.Block(ctx, author.ID) },
			func() error { return leaver.DeleteMe(ctx) },
		} {
			Check(t, remove())
			Equal(t, "notifications listed", len(Must(author.Notifications().All(ctx))(t)), 5-i)
			Equal(t, "the count", badge(t, author).Count, 5-i)
		}
	})
}

func TestLikeUnlikeLikeNotifiesOnce(t *testing.T) {
	Each(t, func(t *testing.T, b Backend) {
		kith, ctx := b.Start(t), t.Context()
		author, reader := friends(t, kith)
		post := publish(t, author, client.Friends)
		Check(t, reader.Like(ctx, post))
		kith.Drain(t)
		Check(t, author.MarkRead(ctx, 0))
		first := Must(author.Notifications().All(ctx))(t)
		Equal(t, "notifications of the first like", len(first), 1)

		for _, toggle := range []func(context.Context, client.ID) error{reader.Unlike, reader.Like} {
			Check(t, toggle(ctx, post))
			kith.Drain(t)
		}
		Equal(t, "notifications", Must(author.Notifications().All(ctx))(t), first)
		Equal(t, "the badge", badge(t, author), client.Badge{})
	})
}

func TestAUserBackAfterTheTimelinesTTLHasACompleteFeed(t *testing.T) {
	EachEmpty(t, func(t *testing.T, b Backend) {
		kith, ctx := b.Start(t), t.Context()
		friend, reader := friends(t, kith)
		followed := kith.Person(t, "followed")
		Check(t, reader.Follow(ctx, followed.ID))
		Check(t, reader.MarkSeen(ctx))
		var want ids
		for range 4 {
			want = append(want, publish(t, friend, client.Friends), publish(t, followed, client.Public), publish(t, reader, client.Private))
			publish(t, followed, client.Friends)
			kith.Drain(t)
			kith.StepClock(9 * model.Day)
		}
		slices.Reverse(want)
		for _, when := range []string{"across the horizon", "wholly past it"} {
			Equal(t, "the timeline "+when, PostIDs(Must(paged(ctx, reader.Timeline(), 2))(t)), want)
			Equal(t, "the dot "+when, badge(t, reader).Dot, true)
			kith.StepClock(20 * model.Day)
		}
		Check(t, reader.MarkSeen(ctx))
		Equal(t, "the dot once seen", badge(t, reader).Dot, false)
	})
}

func TestMakingAPostPublicDoesNotExposeItsEarlierComments(t *testing.T) {
	Each(t, func(t *testing.T, b Backend) {
		kith, ctx := b.Start(t), t.Context()
		author, friend := friends(t, kith)
		stranger := kith.Person(t, "stranger")
		post := publish(t, author, client.Friends)
		Check(t, friend.Like(ctx, post))
		secret := comment(t, friend, post, 0)
		readdress(t, author, post, client.Public)
		answer, open := comment(t, author, post, secret), comment(t, friend, post, 0)
		kith.Drain(t)

		seen := Must(stranger.Post(ctx, post))(t)
		Equal(t, "the counts", [2]int{seen.LikeCount, seen.CommentCount}, [2]int{0, 1})
		Equal(t, "the post's comments", commentIDs(seen.Comments), ids{open})
		Equal(t, "the list of comments", commentIDs(Must(stranger.Comments(post).All(ctx))(t)), ids{open})
		Equal(t, "likes", append(seen.Likes, Must(stranger.Likes(post).All(ctx))(t)...), nil)
		Refused(t, Err(stranger.Comment(ctx, post, "I saw that", secret)), "not_found")
		Equal(t, "what the friend sees", commentIDs(Must(friend.Comments(post).All(ctx))(t)), ids{secret, answer, open})
	})
}
