//go:build graphs

// Package moments checks the feed at the size of a celebrity. It asserts answers and the work done
// in the store, and logs times.
package moments

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/kith/kith/client"
	"github.com/kith/kith/internal/app"
	"github.com/kith/kith/internal/importer"
	. "github.com/kith/kith/internal/kithtest"
	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/outbox"
	"github.com/kith/kith/repo/store"
	"github.com/kith/kith/repo/store/storefault"
)

func TestMain(m *testing.M) { Main(m) }

const (
	followers = 300_000
	likes     = 100_000
	// fewReads is what a request may cost the store, whatever the size of the account or the post.
	fewReads = 40
)

var public = client.Draft{Text: "for all", Audience: client.Audience{Kind: client.Public}}

func TestACelebrity(t *testing.T) {
	EachEmpty(t, func(t *testing.T, b Backend) {
		importFollowers(t, b)
		t.Run("pulled", func(t *testing.T) { testPulled(t, b.Start(t)) })
		t.Run("liked", func(t *testing.T) { testLiked(t, b.Start(t)) })
		t.Run("pushed", func(t *testing.T) { testPushed(t, b.With("KITH_PULL_ABOVE", "1000000").Start(t)) })
	})
}

// An author who has been pulled stays so, which is why there are two with the same followers.
const pulledStar, pushedStar = followers + 1, followers + 2

func importFollowers(t *testing.T, b Backend) {
	var edges strings.Builder
	for fan := range followers {
		fmt.Fprintf(&edges, "%d %d\n%d %d\n", fan+1, pulledStar, fan+1, pushedStar)
	}
	list, start := Must(importer.ReadEdgeList(strings.NewReader(edges.String())))(t), time.Now()
	Check(t, app.Import(t.Context(), b.Config(t), app.Environment{Log: Log(t)}, func(target importer.Target) error {
		return Err(list.Load(t.Context(), target, model.Follow))
	}))
	t.Logf("imported %d followers of two accounts in %v", followers, time.Since(start))
}

func logIn(t *testing.T, kith *Node, node int) Person {
	return kith.LogIn(t, client.NewSession{ExternalID: strconv.Itoa(node)})
}

// someFans are spread from the first follower to the last.
func someFans(t *testing.T, kith *Node) (fans []Person) {
	for node := 1; node < followers; node += followers / 50 {
		fans = append(fans, logIn(t, kith, node))
	}
	return append(fans, logIn(t, kith, followers))
}

func newest(t *testing.T, reader Person) []client.ID {
	return PostIDs(Must(reader.Timeline().Page(t.Context(), 1, ""))(t).Items)
}

func countDeliveries(kith *Node) *atomic.Int64 {
	var rows atomic.Int64
	kith.Faults.Inject(func(writes []store.Write) storefault.Fault {
		for _, w := range writes {
			if w.Table.Name == "timelines" {
				rows.Add(1)
			}
		}
		return storefault.None
	})
	return &rows
}

// smallAccount returns a function by which someone posts, and their one friend waits for it.
func smallAccount(t *testing.T, kith *Node) func() {
	author, friend := kith.Person(t, "author"), kith.Person(t, "friend")
	Befriend(t, author, friend)
	kith.Drain(t)
	return func() {
		start := time.Now()
		post := Must(author.Publish(t.Context(), client.Draft{Text: "for friends"}))(t)
		Eventually(t, "the small account's post", func() bool { return slices.Contains(newest(t, friend), post.ID) })
		t.Logf("a small account's post was readable after %v", time.Since(start))
	}
}

func testPulled(t *testing.T, kith *Node) {
	ctx, star, fans, postSmall := t.Context(), logIn(t, kith, pulledStar), someFans(t, kith), smallAccount(t, kith)
	Equal(t, "followers", Must(star.Counts(ctx, star.ID))(t).Followers, followers)
	deliveries, release := countDeliveries(kith), kith.HoldEvents()

	start := time.Now()
	post := Must(star.Publish(ctx, public))(t)
	published, slowest, mostReads := time.Since(start), time.Duration(0), int64(0)
	for _, fan := range fans {
		start, reads := time.Now(), kith.Faults.Reads.Load()
		Equal(t, "the newest post, before any worker has run", newest(t, fan), []client.ID{post.ID})
		slowest, mostReads = max(slowest, time.Since(start)), max(mostReads, kith.Faults.Reads.Load()-reads)
		Equal(t, "the dot", Must(fan.Badge(ctx))(t).Dot, true)
	}
	t.Logf("publishing took %v; the slowest first read of %d followers took %v; at most %d store reads", published, len(fans), slowest, mostReads)
	if mostReads > fewReads {
		t.Errorf("a follower's timeline took %d store reads", mostReads)
	}

	release()
	postSmall()
	kith.Drain(t)
	Equal(t, "timeline rows written for both posts", deliveries.Load(), 1)
}

func testPushed(t *testing.T, kith *Node) {
	ctx, star, fans, postSmall := t.Context(), logIn(t, kith, pushedStar), someFans(t, kith), smallAccount(t, kith)
	deliveries, smallPosted := countDeliveries(kith), make(chan struct{})
	// The job can't pass half-way until the small post is through, so that can't be queued behind it.
	kith.Intercept(func(ctx context.Context, events []outbox.Event, handle outbox.Handler) error {
		if events[0].Lane() == outbox.Jobs && deliveries.Load() > followers/2 {
			select {
			case <-smallPosted:
			case <-ctx.Done():
			}
		}
		return handle(ctx, events)
	})

	start := time.Now()
	post := Must(star.Publish(ctx, public))(t)
	for reached := int64(followers / 10); reached <= followers; reached += followers / 10 {
		Eventually(t, "the fan-out to move on", func() bool { return deliveries.Load() >= reached })
		if reached == followers/10 {
			postSmall()
			close(smallPosted)
		}
	}
	kith.Drain(t)
	t.Logf("pushing to %d followers took %v", followers, time.Since(start))
	for _, fan := range fans {
		Equal(t, "the newest post", newest(t, fan), []client.ID{post.ID})
	}
}

func testLiked(t *testing.T, kith *Node) {
	ctx, star, reader := t.Context(), logIn(t, kith, pulledStar), logIn(t, kith, followers)
	viral, quiet := Must(star.Publish(ctx, public))(t).ID, Must(star.Publish(ctx, public))(t).ID
	start := time.Now()
	likeByFollowers(t, kith, star, viral, likes-1)
	t.Logf("%d likes were made and worked off in %v", likes, time.Since(start))
	likeByFollowers(t, kith, star, quiet, 9)

	for post, want := range map[client.ID]int{viral: likes, quiet: 10} {
		Check(t, reader.Like(ctx, post))
		kith.Drain(t)
		times, reads := make([]time.Duration, 500), kith.Faults.Reads.Load()
		for i := range times {
			start := time.Now()
			got := Must(reader.Post(ctx, post))(t)
			times[i] = time.Since(start)
			Equal(t, "the count, the likes shown and liked", fmt.Sprint(got.LikeCount, len(got.Likes), got.Liked), fmt.Sprint(want, 5, true))
		}
		first, reads := times[0], kith.Faults.Reads.Load()-reads
		slices.Sort(times)
		t.Logf("%d likes: the first read after a like took %v, the median of %d took %v, with %d store reads in all", want, first, len(times), times[len(times)/2], reads)
		if reads > fewReads {
			t.Errorf("%d reads of a post with %d likes took %d store reads", len(times), want, reads)
		}
	}

	listed := map[client.ID]int{}
	for user, err := range reader.Likes(viral).Items(ctx, 1000) {
		Check(t, err)
		if listed[user.ID]++; listed[user.ID] > 1 {
			t.Fatalf("user %d is listed twice", user.ID)
		}
	}
	Equal(t, "likes listed", len(listed), likes)
	Equal(t, "the author's count", Must(star.Badge(ctx))(t).Count, 100)
}

func likeByFollowers(t *testing.T, kith *Node, star Person, post client.ID, n int) {
	const wave, atOnce = 10_000, 64
	for from := (model.Cursor{}); n > 0; {
		page := Must(kith.App.Repo.Followers(t.Context(), model.ID(star.ID), model.Window{Cursor: from, Limit: min(n, wave)}))(t)
		Check(t, store.Spread(t.Context(), page.Items, atOnce, func(ctx context.Context, fan model.Edge) error {
			return kith.App.Feed.Like(ctx, fan.Other, model.ID(post))
		}))
		kith.Drain(t)
		from, n = page.Next, n-len(page.Items)
	}
}
