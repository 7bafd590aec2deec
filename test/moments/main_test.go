// Package moments tests posts, likes, comments, red dots and media through the public client.
package moments

import (
	"bytes"
	"context"
	"slices"
	"sync"
	"testing"

	"github.com/kith/kith/client"
	. "github.com/kith/kith/internal/kithtest"
	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/outbox"
	"github.com/kith/kith/repo/store"
)

func TestMain(m *testing.M) { Main(m) }

type ids = []client.ID

// photo is as much of a PNG file as tells its format.
var photo = []byte("\x89PNG\r\n\x1a\n and then the pixels")

func upload(t *testing.T, p Person) client.ID {
	t.Helper()
	return Must(p.Upload(t.Context(), "image/png", int64(len(photo)), bytes.NewReader(photo)))(t)
}

func publish(t *testing.T, p Person, kind client.AudienceKind) client.ID {
	t.Helper()
	return Must(p.Publish(t.Context(), client.Draft{Text: "a post", Audience: client.Audience{Kind: kind}}))(t).ID
}

func readdress(t *testing.T, p Person, post client.ID, kind client.AudienceKind) {
	t.Helper()
	Must(p.ChangeAudience(t.Context(), post, client.Audience{Kind: kind}))(t)
}

func comment(t *testing.T, p Person, post, replyTo client.ID) client.ID {
	t.Helper()
	return Must(p.Comment(t.Context(), post, "a comment", replyTo))(t).ID
}

// friends returns two new people who are friends, with nothing left for the workers.
func friends(t *testing.T, kith *Node) (author, reader Person) {
	t.Helper()
	author, reader = kith.Person(t, "author"), kith.Person(t, "reader")
	Befriend(t, author, reader)
	kith.Drain(t)
	return author, reader
}

func timeline(t *testing.T, p Person) ids {
	t.Helper()
	return PostIDs(Must(p.Timeline().All(t.Context()))(t))
}

func badge(t *testing.T, p Person) client.Badge {
	t.Helper()
	return Must(p.Badge(t.Context()))(t)
}

func commentIDs(comments []client.Comment) ids {
	return model.Map(comments, func(c client.Comment) client.ID { return c.ID })
}

// paged reads a whole list in pages of the given size.
func paged[T any](ctx context.Context, list client.List[T], size int) (all []T, err error) {
	for item, err := range list.Items(ctx, size) {
		if err != nil {
			return nil, err
		}
		all = append(all, item)
	}
	return all, nil
}

// atOnce makes n calls, several at a time.
func atOnce(t *testing.T, n int, call func(ctx context.Context, i int) error) {
	t.Helper()
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	Check(t, store.Spread(t.Context(), numbers, 16, call))
}

// A mailbag takes a node's events in place of its worker, for a test to hand over as it likes.
type mailbag struct {
	kith *Node

	mu     sync.Mutex
	events []outbox.Event
	handle outbox.Handler
}

func newMailbag(kith *Node) *mailbag {
	bag := &mailbag{kith: kith}
	kith.Intercept(func(_ context.Context, events []outbox.Event, handle outbox.Handler) error {
		bag.mu.Lock()
		defer bag.mu.Unlock()
		bag.events, bag.handle = append(bag.events, events...), handle
		return nil
	})
	return bag
}

// take returns the events of everything that has been done since the last call.
func (b *mailbag) take(t *testing.T) []outbox.Event {
	t.Helper()
	b.kith.Drain(t)
	b.mu.Lock()
	defer b.mu.Unlock()
	events := b.events
	b.events = nil
	return events
}

func (b *mailbag) deliver(t *testing.T, events []outbox.Event, batchSize int) {
	t.Helper()
	b.mu.Lock()
	handle := b.handle
	b.mu.Unlock()
	for batch := range slices.Chunk(events, batchSize) {
		Check(t, handle(t.Context(), batch))
	}
}
