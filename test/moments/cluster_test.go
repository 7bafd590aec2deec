//go:build servers

package moments

import (
	"context"
	"fmt"
	"testing"

	"github.com/kith/kith/client"
	. "github.com/kith/kith/internal/kithtest"
	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/store"
)

func TestEventsReachAClientOnAnotherNode(t *testing.T) {
	b := Servers(t)
	checkLiveEvents(t, b.Serve(t, "api").API, b.Start(t).API)
}

func TestEventsRecoverAfterARedisRestart(t *testing.T) {
	redis := NewRedis(t)
	b := Servers(t).With("KITH_REDIS_ADDRS", redis.Addr)
	kith, other := b.Start(t), b.Serve(t, "api")
	author, reader := friends(t, kith)
	events := listen(t, reader.On(other.API), client.Badge{})

	redis.Save()
	redis.Stop()
	publish(t, author, client.Friends)
	redis.Start()
	events.await(badgeEvent(client.Badge{Dot: true}))
	Check(t, reader.MarkSeen(t.Context()))
	events.await(badgeEvent(client.Badge{}))
	kith.Drain(t)
}

func TestARedisFlushChangesNoAnswer(t *testing.T) {
	redis := NewRedis(t)
	b, ctx := Servers(t).With("KITH_REDIS_ADDRS", redis.Addr), t.Context()
	kith := b.Start(t)
	author, reader := friends(t, kith)
	pest := kith.Person(t, "pest")
	seen := publish(t, author, client.Public)
	Check(t, reader.Like(ctx, seen))
	comment(t, pest, seen, 0)
	kith.Drain(t)
	Check(t, reader.MarkSeen(ctx))
	Check(t, author.MarkRead(ctx, 0))
	Check(t, reader.Block(ctx, pest.ID))
	comment(t, reader, seen, 0)
	publish(t, reader, client.Friends)
	kith.Drain(t)

	answers := func(api API) (all []string) {
		for _, p := range []Person{author.On(api), reader.On(api), pest.On(api)} {
			all = append(all, fmt.Sprintf("%+v", badge(t, p)), describePost(Must(p.Post(ctx, seen))(t)))
			all = append(all, model.Map(Must(p.Timeline().All(ctx))(t), describePost)...)
			all = append(all, model.Map(Must(p.Notifications().All(ctx))(t), describeNotification)...)
		}
		return all
	}
	before := answers(kith.API)
	Equal(t, "the badges", []client.Badge{badge(t, author), badge(t, reader)}, []client.Badge{{Dot: true, Count: 1}, {}})
	redis.Flush()
	Equal(t, "the answers of a warm node", answers(kith.API), before)
	redis.Flush()
	Equal(t, "the answers of a new node", answers(b.Serve(t, "api").API), before)
}

// A revocation gives a reader access to a post, and returns how to take it away.
type revocation struct {
	refusal string
	grant   func(ctx context.Context, s *scene) (revoke func() error, err error)
}

// A scene is two friends who write on one process, and a post that is read on another.
type scene struct {
	admin          *client.Client
	author, reader Person
	post           client.ID
}

var revocations = map[string]revocation{
	"block": {"not_found", func(ctx context.Context, s *scene) (func() error, error) {
		return func() error { return s.author.Block(ctx, s.reader.ID) }, s.author.Unblock(ctx, s.reader.ID)
	}},
	"hide": {"not_found", func(ctx context.Context, s *scene) (func() error, error) {
		return func() error { return s.author.Hide(ctx, s.reader.ID) }, s.author.Unhide(ctx, s.reader.ID)
	}},
	"unfriend": {"not_found", func(ctx context.Context, s *scene) (func() error, error) {
		if err := s.author.Request(ctx, s.reader.ID, ""); err != nil {
			return nil, err
		}
		return func() error { return s.author.Unfriend(ctx, s.reader.ID) }, s.reader.Accept(ctx, s.author.ID)
	}},
	"delete": {"not_found", func(ctx context.Context, s *scene) (func() error, error) {
		post, err := s.author.Publish(ctx, client.Draft{Text: "a post", Audience: client.Audience{Kind: client.Public}})
		s.post = post.ID
		return func() error { return s.author.DeletePost(ctx, post.ID) }, err
	}},
	"logout": {"unauthorized", func(ctx context.Context, s *scene) (func() error, error) {
		login, err := s.admin.CreateSession(ctx, client.NewSession{UserID: s.reader.ID})
		s.reader.Client = s.reader.As(login.Token)
		return func() error { return s.reader.LogOut(ctx) }, err
	}},
}

func TestTheFirstRequestOnAnotherProcessIsAlreadyRefused(t *testing.T) {
	b := Servers(t)
	writing, reading := b.Serve(t, "api"), b.Serve(t, "api")
	var runs []func(context.Context) error
	for name, r := range revocations {
		s := &scene{admin: writing.Admin, author: writing.Person(t, "author"), reader: writing.Person(t, "reader")}
		if s.post = publish(t, s.author, client.Public); name == "unfriend" {
			readdress(t, s.author, s.post, client.Friends)
		}
		runs = append(runs, func(ctx context.Context) error {
			for round := range 200 {
				if err := r.check(ctx, s, reading.API); err != nil {
					return fmt.Errorf("%s, round %d: %w", name, round, err)
				}
			}
			return nil
		})
	}
	atOnce(t, len(runs), func(ctx context.Context, i int) error { return runs[i](ctx) })
	b.Start(t).Drain(t)
}

func (r revocation) check(ctx context.Context, s *scene, reading API) error {
	revoke, err := r.grant(ctx, s)
	if err != nil {
		return err
	}
	read := func() error { return Err(s.reader.On(reading).Post(ctx, s.post)) }
	// A grant may take a moment to be heard of. The read that finds it warms the caches.
	for try := 0; read() != nil; try++ {
		if err := store.Backoff(ctx, try); err != nil || try == 500 {
			return fmt.Errorf("access was never granted: %w", read())
		}
	}
	if err := revoke(); err != nil {
		return err
	}
	if err := read(); client.Code(err) != r.refusal {
		return fmt.Errorf("the first read was not refused with %s: %w", r.refusal, err)
	}
	return nil
}
