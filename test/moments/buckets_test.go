package moments

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/kith/kith/client"
	"github.com/kith/kith/internal/app"
	"github.com/kith/kith/internal/feed"
	"github.com/kith/kith/internal/importer"
	. "github.com/kith/kith/internal/kithtest"
	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/outbox"
)

func TestListsPageAndCountAcrossBuckets(t *testing.T) {
	Each(t, func(t *testing.T, b Backend) {
		kith, ctx := b.Start(t), t.Context()
		author, friend := friends(t, kith)
		stranger, post := kith.Person(t, "stranger"), publish(t, author, client.Friends)
		writer := Must(kith.App.Repo.User(ctx, model.ID(friend.ID)))(t)

		// Three buckets, together past what is cached of a list. The first is made for friends alone.
		const commentsEach, postsEach, likesEach = 350, 45, 2
		var comments, posts, likers ids
		for range 3 {
			newComments, newPosts := make(ids, commentsEach), make(ids, postsEach)
			atOnce(t, commentsEach, func(ctx context.Context, i int) error {
				c, err := kith.App.Feed.Comment(ctx, writer, model.ID(post), "a comment", 0)
				if err == nil {
					newComments[i] = client.ID(c.ID)
				}
				return err
			})
			atOnce(t, postsEach, func(ctx context.Context, i int) error {
				view, err := kith.App.Feed.Publish(ctx, model.ID(author.ID), feed.Draft{Text: "a post"})
				if err == nil {
					newPosts[i] = client.ID(view.Row().ID)
				}
				return err
			})
			comments, posts = append(comments, newComments...), append(posts, newPosts...)
			readdress(t, author, post, client.Public)
			for range likesEach {
				liker := kith.Person(t, "liker")
				Check(t, liker.Like(ctx, post))
				likers = append(likers, liker.ID)
			}
			Check(t, kith.App.Repo.OpenBuckets(ctx, model.ID(author.ID), model.ID(post)))
		}
		kith.Drain(t)
		slices.Sort(comments)
		posts = newestFirst(slices.Sorted(slices.Values(append(posts, post))))

		for p, want := range map[Person]ids{author: comments, friend: comments, stranger: comments[commentsEach:]} {
			Equal(t, p.Name+"'s comments", commentIDs(Must(paged(ctx, p.Comments(post), 99))(t)), want)
			seen := Must(p.Post(ctx, post))(t)
			Equal(t, p.Name+"'s count", seen.CommentCount, len(want))
			Equal(t, p.Name+"'s first comments", commentIDs(seen.Comments), want[:3])
		}
		Equal(t, "likes", UserIDs(Must(paged(ctx, stranger.Likes(post), 1))(t)), likers)
		Equal(t, "the profile", PostIDs(Must(paged(ctx, friend.PostsBy(author.ID), 44))(t)), posts)
		Equal(t, "the timeline", PostIDs(Must(paged(ctx, friend.Timeline(), 44))(t)), posts)

		notified := where(Must(author.Notifications().All(ctx))(t), func(n client.Notification) bool { return n.Kind == "comment" })
		Equal(t, "notifications", newestFirst(model.Map(notified, func(n client.Notification) client.ID { return n.CommentID })), comments)
		Equal(t, "the count", badge(t, author).Count, 100)
		Check(t, author.MarkRead(ctx, notified[5].ID))
		Equal(t, "the count of what is left", badge(t, author).Count, 5+likesEach)

		Check(t, friend.DeleteComment(ctx, post, comments[len(comments)-1]))
		kith.Drain(t)
		Equal(t, "the count after a deletion", Must(stranger.Post(ctx, post))(t).CommentCount, 2*commentsEach-1)
	})
}

func TestAFanOutResumesFromItsLastChunk(t *testing.T) {
	b := Embedded(t)
	importFollowers(t, b, 2100)
	kith := b.Start(t)
	var chunks atomic.Int64
	kith.Intercept(func(ctx context.Context, events []outbox.Event, handle outbox.Handler) error {
		if events[0].Kind == outbox.ReachFollowers && chunks.Add(1) > 1 {
			return model.Unavailable
		}
		return handle(ctx, events)
	})
	post := publish(t, kith.LogIn(t, client.NewSession{ExternalID: "9999"}), client.Public)
	Eventually(t, "the last chunk to fail", func() bool { return chunks.Load() > 1 })
	Equal(t, "the last follower's timeline so far", timeline(t, kith.LogIn(t, client.NewSession{ExternalID: "2100"})), nil)
	kith.Stop()

	kith = b.Start(t)
	kith.Drain(t)
	for _, fan := range []string{"1", "1000", "1001", "2000", "2001", "2100"} {
		Equal(t, "the timeline of follower "+fan, timeline(t, kith.LogIn(t, client.NewSession{ExternalID: fan})), ids{post})
	}
}

// importFollowers has the nodes from 1 to n follow the node 9999.
func importFollowers(t *testing.T, b Backend, n int) {
	var edges strings.Builder
	for fan := range n {
		fmt.Fprintln(&edges, fan+1, 9999)
	}
	list := Must(importer.ReadEdgeList(strings.NewReader(edges.String())))(t)
	Check(t, app.Import(t.Context(), b.Config(t), app.Environment{Log: Log(t)}, func(target importer.Target) error {
		return Err(list.Load(t.Context(), target, model.Follow))
	}))
}
