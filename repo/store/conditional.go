package store

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/kith/kith/internal/model"
)

// A ConditionalTable is written only on condition of a row's version.
type ConditionalTable[R any] struct {
	Table[R]
	// Rev returns a row's revision.
	Rev    func(*R) *model.Revision
	ttl    time.Duration
	sparse bool
}

// Conditional declares a conditional table, whose rows embed [model.Revision].
func Conditional[R any, P interface {
	*R
	Rev() *model.Revision
}](name string, declare func(*Columns, *R)) *ConditionalTable[R] {
	table := newTable(name, func(c *Columns, row *R) {
		rev := P(row).Rev()
		Int(c.Value, "version", &rev.Version)
		Int(c.Value, "op", &rev.Op)
		Int(c.Value, "prior_op", &rev.PriorOp)
		declare(c, row)
	})
	table.Schema.Conditional = true
	return &ConditionalTable[R]{Table: table, Rev: func(row *R) *model.Revision { return P(row).Rev() }}
}

// Expiring makes each row vanish ttl after its last write.
func (t *ConditionalTable[R]) Expiring(ttl time.Duration) *ConditionalTable[R] {
	t.ttl = ttl
	return t
}

// Sparse has [ConditionalTable.Swap] leave out the columns that stay zero, since Cassandra's price is
// by the cell. No seed may land after a swap. A read that races two swaps may still show a value that
// the first made zero, so whatever decides a rule must never return to zero.
func (t *ConditionalTable[R]) Sparse() *ConditionalTable[R] {
	t.sparse = true
	return t
}

// Seed returns a plain write of a row that has no rival yet. The stamp must be well in the past,
// so that every conditional write beats it.
func (t *ConditionalTable[R]) Seed(row R, stamp model.Time) Write {
	return Write{Table: t.Schema, Record: t.encode(&row, encoding), Stamp: stamp, TTL: t.ttl}
}

// SeedNew is [ConditionalTable.Seed] in the way of [PlainTable.PutNew].
func (t *ConditionalTable[R]) SeedNew(row R, stamp model.Time) Write {
	return t.Seed(row, stamp).over(t.Schema.Zero)
}

// Swap writes next if the stored row is still before, as it was read. The revision of next must come
// from that one's Next. Swap sees a timeout through: its error wraps [ErrUnknown] only if the store
// stays down, or so many writes followed that this one's fate can't be told.
func (t *ConditionalTable[R]) Swap(ctx context.Context, db Engine, before, next R) (bool, error) {
	write, base, op := t.Seed(next, 0), t.Rev(&before), t.Rev(&next).Op
	if t.sparse {
		write = write.over(t.encode(&before, encoding).Value)
	}
	applied, err := db.Swap(ctx, write, base.Version)
	for try := 0; errors.Is(err, ErrUnknown) && try < unknownRetries && Backoff(ctx, try) == nil; try++ {
		// Once a repeat is answered, the first try can no longer land.
		applied, repeatErr := db.Swap(ctx, write, base.Version)
		if applied {
			return true, nil
		}
		if repeatErr != nil {
			continue
		}
		current, readErr := t.Get(ctx, db, t.keyOf(next))
		switch rev := t.Rev(&current); {
		case readErr != nil || rev.Version == base.Version:
		case rev.Op == op || rev.PriorOp == op:
			return true, nil
		case rev.Version != 0 && (rev.Op == base.Op || rev.PriorOp == base.Op):
			return false, nil
		default:
			try = unknownRetries
		}
	}
	if err != nil {
		return false, fmt.Errorf("writing %s: %w", t.Schema.Name, err)
	}
	return applied, nil
}

const unknownRetries = 6

// keyOf strips the revision, so that a missing row does not read as this one.
func (t *ConditionalTable[R]) keyOf(row R) R {
	*t.Rev(&row) = model.Revision{}
	return row
}

// Update reads a row, changes it and writes it back, until no rival intervenes, and returns what
// is then stored. change reports whether there is anything to write. It must be idempotent, since
// after a timeout it may be given the row that it made.
func (t *ConditionalTable[R]) Update(ctx context.Context, db Engine, key R, change func(*R) (bool, error)) (R, error) {
	for try, timeouts := 0, 0; ; try++ {
		row, err := t.Get(ctx, db, key)
		if err != nil {
			return row, err
		}
		if changed, err := change(&row); err != nil || !changed {
			return row, err
		}
		rev := t.Rev(&row)
		base := rev.Version
		rev.Version = max(base+1, model.Now())
		applied, err := db.Swap(ctx, t.Seed(row, 0), base)
		if errors.Is(err, ErrUnknown) && timeouts < unknownRetries {
			timeouts++
		} else if applied || err != nil {
			return row, err
		}
		if err := Backoff(ctx, try); err != nil {
			return row, err
		}
	}
}

// Fence returns the row once it is past the version base, raising the version itself if need be.
// After it, no write that expects base can land.
func (t *ConditionalTable[R]) Fence(ctx context.Context, db Engine, key R, base model.Time) (R, error) {
	return t.Update(ctx, db, key, func(row *R) (bool, error) { return t.Rev(row).Version <= base, nil })
}

// Remove deletes the row if it is still at its version.
func (t *ConditionalTable[R]) Remove(ctx context.Context, db Engine, row R) (bool, error) {
	return db.Swap(ctx, Write{Table: t.Schema, Record: Record{Key: t.Key(&row)}, Delete: true}, t.Rev(&row).Version)
}

// Backoff waits for a random time that doubles with each try, up to a quarter of a second.
func Backoff(ctx context.Context, try int) error {
	return Sleep(ctx, rand.N(time.Millisecond<<min(try+1, 8)))
}

// Sleep waits for d, or until ctx ends.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return ctx.Err()
	}
}
