package repo

import (
	"bytes"
	"cmp"
	"context"
	"time"

	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/outbox"
	"github.com/kith/kith/repo/store"
)

// An Edit changes a deciding row or refuses to. It may be called several times, each time with the
// latest row. now is the version that the row will get.
type Edit[R any] func(row *R, now model.Time) error

// A change is a write to one deciding row, on which other rows depend.
type change[R any] struct {
	table *store.ConditionalTable[R]
	key   R
	event outbox.Event
	// settle brings every derived row and cache up to the given row.
	settle func(context.Context, *R) error

	// plan, if set, returns what the relay needs besides the row.
	plan func(before, after *R) plan
	// reserve, if set, takes what the new row needs from other rows, or refuses the change. What
	// it takes is void once the row has passed before's version without using it.
	reserve func(ctx context.Context, before, after *R) error
}

// run takes a change through its four steps: intend, decide, settle, publish.
func (c change[R]) run(ctx context.Context, r *Repo, access Access, edit Edit[R]) (R, error) {
	op, _, err := r.OperationID(ctx)
	if err != nil {
		return c.key, err
	}
	for try := 0; ; try++ {
		before, err := c.table.Get(ctx, r.db, c.key)
		if err != nil {
			return before, err
		}
		base, after := *c.table.Rev(&before), before
		next := base.Next(op, r.Now())
		if base.Op == op || base.PriorOp == op {
			return before, c.repeat(ctx, r, access, &before, nil)
		}
		refusal := edit(&after, next.Version)
		// A revocation is written even if it changes nothing: a grant that timed out may yet land.
		mustWrite := access == Revokes && base.Version != 0
		if refusal != nil || !mustWrite && bytes.Equal(store.Marshal(&before, c.table.Fields), store.Marshal(&after, c.table.Fields)) {
			return before, cmp.Or(c.repeat(ctx, r, access, &before, refusal), refusal)
		}
		*c.table.Rev(&after) = next

		if decided, err := c.attempt(ctx, r, access, &before, &after); decided || err != nil {
			return after, err
		}
		if err := store.Backoff(ctx, try); err != nil {
			return before, err
		}
	}
}

// repeat settles a row that needs no change, since the caller's first try may have died unsettled.
func (c change[R]) repeat(ctx context.Context, r *Repo, access Access, row *R, refusal error) error {
	if c.table.Rev(row).Version == 0 || refusal != nil && access == Grants {
		return nil
	}
	return r.conclude(ctx, access, c.settle(ctx, row))
}

// attempt reports false, without an error, if a rival wrote the row first.
func (c change[R]) attempt(ctx context.Context, r *Repo, access Access, before, after *R) (decided bool, err error) {
	base := *c.table.Rev(before)
	c.event.Base = base.Version
	var p plan
	if c.plan != nil {
		p = c.plan(before, after)
	}
	intent, err := r.intend(ctx, c.event, p)
	if err != nil {
		return false, err
	}

	var refusal error
	if c.reserve != nil {
		refusal = c.reserve(ctx, before, after)
	}
	if refusal == nil {
		if decided, err = c.table.Swap(ctx, r.db, *before, *after); err != nil {
			intent.Abandon()
			return false, err
		}
	}
	if decided {
		return true, r.finish(ctx, intent, access, c.settle(ctx, after))
	}
	// The refusal stands even if undoing fails, since the relay then undoes it.
	_ = r.finish(ctx, intent, Grants, c.undo(ctx, r, base.Version))
	return false, refusal
}

// undo makes sure that a write which expects base can no longer land, and settles whatever stands.
func (c change[R]) undo(ctx context.Context, r *Repo, base model.Time) error {
	row, err := c.table.Fence(ctx, r.db, c.key, base)
	if err != nil {
		return err
	}
	return c.settle(ctx, &row)
}

// patience is how long a writer waits for a rival that holds what it needs, before fencing it.
const patience = 2 * time.Second

// outwait returns the row once it has passed the version base.
func outwait[R any](ctx context.Context, db store.Engine, table *store.ConditionalTable[R], key R, base model.Time) (R, error) {
	for try, start := 0, time.Now(); time.Since(start) < patience; try++ {
		row, err := table.Get(ctx, db, key)
		if err != nil || table.Rev(&row).Version > base {
			return row, err
		}
		if err := store.Backoff(ctx, min(try, 5)); err != nil {
			return row, err
		}
	}
	return table.Fence(ctx, db, key, base)
}
