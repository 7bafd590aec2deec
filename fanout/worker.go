// Package fanout is what each event sets off: timelines, backfill, notifications, counts,
// webhooks and erasure. Every handler reads the deciding row and is safe to repeat, so events may
// come late, twice and in any order.
package fanout

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/kith/kith/internal/account"
	"github.com/kith/kith/internal/feed"
	"github.com/kith/kith/internal/graph"
	"github.com/kith/kith/internal/media"
	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/internal/notify"
	"github.com/kith/kith/internal/presence"
	"github.com/kith/kith/repo"
	"github.com/kith/kith/repo/cache"
	"github.com/kith/kith/repo/outbox"
	"github.com/kith/kith/repo/store"
)

const (
	// chunk is how many rows one event of a job covers.
	chunk = 1000
	// atOnce bounds the events of one batch that are worked on side by side.
	atOnce = 8

	triesBeforeParking = 3
	// A batch has handleTimeout, and timePerEvent more for each event.
	handleTimeout = 30 * time.Second
	timePerEvent  = 50 * time.Millisecond
)

// A Worker handles events.
type Worker struct {
	Repo     *repo.Repo
	Accounts *account.Accounts
	Graph    *graph.Graph
	Feed     *feed.Feed
	Notifier *notify.Notifier
	Media    *media.Library
	Presence *presence.Presence
	Codes    *account.Codes
	Log      *slog.Logger
	Couriers
}

// Handle is an [outbox.Handler]. An event that keeps failing is parked, so that it holds up no
// others. So Handle fails only while the store or the cache is down, and then nothing could go on.
func (w *Worker) Handle(ctx context.Context, events []outbox.Event) error {
	byKind := map[outbox.Kind][]outbox.Event{}
	for _, event := range events {
		byKind[event.Kind] = append(byKind[event.Kind], event)
	}
	return store.Spread(ctx, slices.Collect(maps.Values(byKind)), len(byKind), w.isolate)
}

// isolate halves a failing batch until it has found the events at fault.
func (w *Worker) isolate(ctx context.Context, events []outbox.Event) error {
	for try := 1; ; try++ {
		err := w.dispatch(ctx, events)
		switch {
		case err == nil || ctx.Err() != nil || errors.Is(err, cache.ErrStale):
			return err
		case errors.Is(err, model.Unavailable) && w.Repo.Ping(ctx) != nil:
			return err
		case len(events) > 1:
			if err := w.isolate(ctx, events[:len(events)/2]); err != nil {
				return err
			}
			return w.isolate(ctx, events[len(events)/2:])
		case try == triesBeforeParking:
			w.Log.Error("parking an event that keeps failing", "kind", events[0].Kind, "subject", events[0].Subject, "error", err)
			return w.Repo.Park(ctx, events[0], err)
		}
		if err := store.Backoff(ctx, 6+try); err != nil {
			return err
		}
	}
}

// dispatch handles events of one kind.
func (w *Worker) dispatch(ctx context.Context, events []outbox.Event) (err error) {
	ctx, cancel := context.WithTimeout(ctx, handleTimeout+time.Duration(len(events))*timePerEvent)
	defer cancel()
	each := func(handle func(context.Context, outbox.Event) error) error {
		if err := w.Repo.CatchUp(ctx); err != nil {
			return err
		}
		return store.Spread(ctx, events, atOnce, handle)
	}
	switch kind := events[0].Kind; kind {
	case outbox.PostChanged:
		return w.postsChanged(ctx, events)
	case outbox.PairChanged:
		return w.pairsChanged(ctx, events)
	case outbox.LikeChanged:
		return w.likesChanged(ctx, events)
	case outbox.CommentChanged:
		return w.commentsChanged(ctx, events)
	case outbox.ReportChanged:
		return w.reportsChanged(ctx, events)
	case outbox.UserChanged:
		return w.usersChanged(ctx, events)
	case outbox.LoggedIn:
		return store.Spread(ctx, model.Set(subjects(events)), atOnce, w.Accounts.Prune)
	case outbox.CodeRequested:
		return store.Spread(ctx, events, atOnce, w.sendCode)
	case outbox.MessagesSent:
		return each(w.hookMessages)
	case outbox.HookFollowers:
		return each(w.hookFollowers)
	case outbox.ReachFollowers:
		return each(w.reachFollowers)
	case outbox.EraseUser:
		return each(w.eraseUser)
	case outbox.ErasePost:
		return each(w.erasePost)
	case outbox.EraseReplies:
		return each(w.eraseReplies)
	case outbox.BuildSecondDegree:
		return each(func(ctx context.Context, job outbox.Event) error { return w.Graph.BuildSecondDegree(ctx, job.Subject) })
	default:
		return fmt.Errorf("this version of Kith has no handler for events of the kind %q", kind)
	}
}

// resume queues the rest of a job behind whatever else is waiting, unless it has reached its end.
func (w *Worker) resume(ctx context.Context, job outbox.Event, next model.Cursor) error {
	if job.Cursor = next; next == (model.Cursor{}) {
		return nil
	}
	return w.Repo.Enqueue(ctx, job)
}

// deleted returns those of the users who no longer exist. Asked after a row of theirs was written,
// it finds every user whose erasure could have missed that row.
func (w *Worker) deleted(ctx context.Context, ids []model.ID) (map[model.ID]bool, error) {
	if err := w.Repo.CatchUp(ctx); err != nil {
		return nil, err
	}
	users, err := w.Repo.Users(ctx, ids)
	gone := map[model.ID]bool{}
	for _, user := range users {
		if user.Deleted() {
			gone[user.ID] = true
		}
	}
	return gone, err
}

func subjects(events []outbox.Event) []model.ID {
	return model.Map(events, func(e outbox.Event) model.ID { return e.Subject })
}

func objects(events []outbox.Event) []model.ID {
	return model.Map(events, func(e outbox.Event) model.ID { return e.Object })
}

// A listBucket is one bucket of one owner's list.
type listBucket struct{ owner, bucket model.ID }

// recount counts each bucket once, however many events touched it.
func recount(ctx context.Context, touched map[listBucket]bool, count func(ctx context.Context, owner, bucket model.ID) error) error {
	return store.Spread(ctx, slices.Collect(maps.Keys(touched)), atOnce, func(ctx context.Context, b listBucket) error {
		return count(ctx, b.owner, b.bucket)
	})
}
