package moments

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/kith/kith/client"
	. "github.com/kith/kith/internal/kithtest"
	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/store"
	"github.com/kith/kith/repo/store/storefault"
)

func TestPublishingDoesNotWaitForTheWorkers(t *testing.T) {
	Each(t, func(t *testing.T, b Backend) {
		kith := b.Start(t)
		author, reader := friends(t, kith)
		release := kith.HoldEvents()
		post := publish(t, author, client.Friends)
		Equal(t, "the author's timeline", timeline(t, author), ids{post})
		Equal(t, "the reader's timeline so far", timeline(t, reader), nil)
		release()
		kith.Drain(t)
		Equal(t, "the reader's timeline", timeline(t, reader), ids{post})
	})
}

func writesTo(table string, writes []store.Write) bool {
	return slices.ContainsFunc(writes, func(w store.Write) bool { return w.Table.Name == table })
}

// retry makes a call that fails at its write to a table, and then several more at once.
func retry(t *testing.T, kith *Node, table string, fault storefault.Fault, call func() (client.ID, error)) client.ID {
	t.Helper()
	kith.Faults.Inject(func(writes []store.Write) storefault.Fault {
		if writesTo(table, writes) {
			return fault
		}
		return storefault.None
	})
	Refused(t, Err(call()), "unavailable")
	kith.Faults.Inject(nil)

	made := make(ids, 3)
	atOnce(t, len(made), func(_ context.Context, i int) (err error) {
		made[i], err = call()
		return err
	})
	Equal(t, "what the retries made", slices.Compact(made), ids{Must(call())(t)})
	return made[0]
}

func TestRetriesMakeOnePostAndOneComment(t *testing.T) {
	Each(t, func(t *testing.T, b Backend) {
		kith, ctx := b.Start(t), t.Context()
		for _, fault := range []storefault.Fault{storefault.Lost, storefault.Landed} {
			author, reader := friends(t, kith)
			draft := client.Draft{Text: "once", Media: ids{upload(t, author)}}
			post := retry(t, kith, "posts", fault, func() (client.ID, error) {
				post, err := author.Once("post").Publish(ctx, draft)
				return post.ID, err
			})
			made := retry(t, kith, "comments", fault, func() (client.ID, error) {
				comment, err := reader.Once("comment").Comment(ctx, post, "once", 0)
				return comment.ID, err
			})
			kith.Drain(t)
			Equal(t, "the timeline", timeline(t, reader), ids{post})
			Equal(t, "the comments", commentIDs(Must(author.Comments(post).All(ctx))(t)), ids{made})
			Equal(t, "the count", badge(t, author).Count, 1)

			Refused(t, Err(author.Once("post").Publish(ctx, client.Draft{Text: "another"})), "idempotency_key_reused")
			Check(t, author.DeletePost(ctx, post))
			Must(author.Once("post").Publish(ctx, draft))(t)
			Equal(t, "the timeline after a retry of what was deleted", timeline(t, author), nil)
		}
	})
}

func TestACircleBecomesPeopleWhenTheAudienceIsSet(t *testing.T) {
	Each(t, func(t *testing.T, b Backend) {
		kith, ctx := b.Start(t), t.Context()
		author, inside := friends(t, kith)
		outside := kith.Person(t, "outside")
		Befriend(t, author, outside)
		circle := Must(author.CreateCircle(ctx, "family", inside.ID))(t)
		to := func(kind client.AudienceKind) client.Draft {
			return client.Draft{Text: "a post", Audience: client.Audience{Kind: kind, Circles: ids{circle.ID}}}
		}
		only, except := Must(author.Publish(ctx, to(client.Only)))(t), Must(author.Publish(ctx, to(client.Except)))(t)
		circle.Users = ids{outside.ID}
		Check(t, author.ReplaceCircle(ctx, circle))
		kith.Drain(t)
		Equal(t, "who was in it", timeline(t, inside), ids{only.ID})
		Equal(t, "who is in it now", timeline(t, outside), ids{except.ID})
		Refused(t, Err(inside.Publish(ctx, to(client.Except))), "invalid")
	})
}

func TestACursorSaysNothingOfHiddenPosts(t *testing.T) {
	Each(t, func(t *testing.T, b Backend) {
		kith := b.Start(t)
		author, stranger := kith.Person(t, "author"), kith.Person(t, "stranger")
		publish(t, author, client.Private)
		open := publish(t, author, client.Public)
		page := Must(stranger.PostsBy(author.ID).Page(t.Context(), 1, ""))(t)
		Equal(t, "the page", PostIDs(page.Items), ids{open})
		Equal(t, "its cursor", page.Next, "")
	})
}

func TestMalformedPostsAndCommentsAreRefused(t *testing.T) {
	kith, ctx := Embedded(t).With("KITH_LIMITS_REPLY_DEPTH", "1").Start(t), t.Context()
	author := kith.Person(t, "author")
	file := upload(t, author)
	for name, draft := range map[string]client.Draft{
		"blank":           {Text: " \n"},
		"too long":        {Text: strings.Repeat("é", 10_001)},
		"a file twice":    {Media: ids{file, file}},
		"ten files":       {Media: model.Map(make([]int, 10), func(int) client.ID { return upload(t, author) })},
		"unknown kind":    {Text: "a post", Audience: client.Audience{Kind: "everyone"}},
		"friends, listed": {Text: "a post", Audience: client.Audience{Kind: client.Friends, Users: ids{author.ID}}},
	} {
		t.Run(name, func(t *testing.T) { Refused(t, Err(author.Publish(ctx, draft)), "invalid") })
	}
	post := Must(author.Publish(ctx, client.Draft{Text: strings.Repeat("é", 10_000)}))(t).ID
	Refused(t, Err(author.ChangeAudience(ctx, post, client.Audience{})), "invalid")
	Refused(t, Err(author.Comment(ctx, post, " ", 0)), "invalid")
	Refused(t, Err(author.Comment(ctx, post, strings.Repeat("é", 2001), 0)), "invalid")
	reply := comment(t, author, post, comment(t, author, post, 0))
	Refused(t, Err(author.Comment(ctx, post, "too deep", reply)), "invalid")
	Refused(t, Err(author.Comment(ctx, publish(t, author, client.Public), "elsewhere", reply)), "not_found")
}
