package repo

import (
	"context"
	"errors"
	"fmt"

	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/cache"
	"github.com/kith/kith/repo/outbox"
	"github.com/kith/kith/repo/store"
)

// effects are stamped writes and the cache entries that they outdate. They can be applied any
// number of times, in any order with others.
type effects struct {
	writes []store.Write
	stale  []cache.Key
}

func (e *effects) write(writes ...store.Write) { e.writes = append(e.writes, writes...) }

func (e *effects) outdate(keys ...cache.Key) { e.stale = append(e.stale, keys...) }

// A plan is an intent's payload: what the relay needs besides the event.
type plan struct {
	// forward says to apply the effects. Otherwise the event names a deciding row to fence.
	forward bool
	effects
	// names are those that a change of a user may have claimed or given up.
	names []model.Name
}

func planFields(s *store.Section, p *plan) {
	store.Bool(s, "forward", &p.forward)
	store.Each(s, &p.writes, store.WriteFields)
	store.Each(s, &p.stale, cache.KeyFields)
	nameList(s, &p.names)
}

func (r *Repo) intend(ctx context.Context, event outbox.Event, p plan) (*outbox.Pending, error) {
	return r.outbox.Intend(ctx, event, store.Marshal(&p, planFields))
}

func (r *Repo) apply(ctx context.Context, e effects) error {
	if err := r.db.Write(ctx, e.writes); err != nil {
		return err
	}
	return r.cache.Invalidate(ctx, e.stale)
}

// Access says what a change may do to someone's access.
type Access bool

const (
	// Grants is for a change that other processes may learn of a moment after it returns.
	Grants Access = false
	// Revokes is for a change that returns only once no process can serve what it took away.
	Revokes Access = true
)

// commit makes a change that no rival can invalidate. Its intent carries its effects, so the relay
// rolls it forward.
func (r *Repo) commit(ctx context.Context, event outbox.Event, e effects, access Access) error {
	intent, err := r.intend(ctx, event, plan{forward: true, effects: e})
	if err != nil {
		return err
	}
	return r.finish(ctx, intent, access, r.apply(ctx, e))
}

// finish hands an intent to the relay, given how settling it went.
func (r *Repo) finish(ctx context.Context, intent *outbox.Pending, access Access, settled error) error {
	if settled == nil {
		intent.Done()
	} else {
		intent.Abandon()
	}
	return r.conclude(ctx, access, settled)
}

// conclude is the answer to a change that was decided, given how settling it went.
func (r *Repo) conclude(ctx context.Context, access Access, settled error) error {
	switch {
	case access == Grants && errors.Is(settled, cache.ErrStale):
		return nil
	case access == Revokes && settled == nil:
		return r.cache.AwaitPeers(ctx)
	}
	return settled
}

// Enqueue has the workers take up a job.
func (r *Repo) Enqueue(ctx context.Context, job outbox.Event) error {
	return r.commit(ctx, job, effects{}, Grants)
}

// Settle finishes or undoes the change behind an intent that its writer left.
func (r *Repo) Settle(ctx context.Context, intent outbox.Intent) error {
	var p plan
	if err := store.Unmarshal(intent.Payload, &p, planFields); err != nil {
		return err
	}
	switch event := intent.Event; {
	case p.forward:
		return r.apply(ctx, p.effects)
	case event.Kind == outbox.UserChanged:
		return r.userChange(event.Subject, &userEffect{names: p.names}).undo(ctx, r, event.Base)
	case event.Kind == outbox.PairChanged:
		return r.pairChange(event.Object, event.Subject).undo(ctx, r, event.Base)
	case event.Kind == outbox.PostChanged:
		return r.postChange(event.Subject, event.Object).undo(ctx, r, event.Base)
	case event.Kind == outbox.CommentChanged:
		return r.commentChange(event.Subject, event.Object).undo(ctx, r, event.Base)
	}
	return fmt.Errorf("this version of Kith can't settle an intent of the kind %q", intent.Event.Kind)
}
