package repo

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/outbox"
	"github.com/kith/kith/repo/store"
)

// BulkOptions configure a bulk load.
type BulkOptions struct {
	outbox.Options
	Limits *model.Limits
	// PullAbove is the number of followers past which an author's posts are not sent to them.
	PullAbove int
	// Includes says whether an audience takes a person in.
	Includes func(audience model.Audience, person model.ID, friend bool) bool
}

// A Bulk load writes users, pairs and posts plainly and in batches, without intents, reservations
// or events. That is safe only because nothing else uses the store: it has never served, it is
// marked until the load ends, and a lease keeps other loads out.
//
// Its memory is fixed. What it does not remember, it reads back from the store.
type Bulk struct {
	BulkOptions
	db    store.Engine
	ids   *outbox.Outbox
	lease *store.Keeper

	resumed bool
	index   bulkIndex
	shelver Shelver
	// undelivered is set once a timeline may lack a post.
	undelivered bool

	stamp    model.Time
	pending  [bulkSteps][]store.Write
	writing  sync.WaitGroup
	writeErr error
}

// A batch is written in steps, so that a kill leaves nothing that a resumed load can't trace.
const (
	aheadOfRows = iota
	userRows
	// rowsOfUsers are pairs and posts.
	rowsOfUsers
	derivedRows
	bulkSteps
)

const (
	bulkBatch = 4000
	// Stamps lie this far back, so that every conditional write beats them, on any clock.
	bulkLag = time.Hour
)

// ErrExists is the refusal to import what is there already.
var ErrExists = errors.New("it is in the store already")

// BeginBulk starts a load, or resumes one that was cut short. It returns [ErrServed] if it is too
// late for that. The caller must Close the load, after a successful Finish or without one.
func BeginBulk(ctx context.Context, db store.Engine, options BulkOptions) (_ *Bulk, err error) {
	b := &Bulk{BulkOptions: options, db: db, index: newBulkIndex()}
	if b.lease, err = store.Keep(ctx, db, "import", b.Clock, b.Alone); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, b.Close(ctx))
		}
	}()
	_, err = enterPhase(ctx, db, b.Clock(), loading, func(from Phase) error {
		b.resumed = from == loading
		return refuseIfServed(from)
	})
	if err != nil {
		return nil, err
	}
	if b.ids, err = outbox.Open(ctx, db, b.Options); err == nil && b.resumed {
		err = b.rederive(ctx)
	}
	return b, err
}

// rederive writes all that follows from the rows of a load that was cut short.
func (b *Bulk) rederive(ctx context.Context) error {
	b.undelivered = true
	// A claim may have been deleted for a change of name that was then lost, so it gets a new stamp.
	if err := deriveAll(ctx, b, &users.Table, func(u *model.User) []store.Write { return seedClaims(u, b.nextStamp(u.Version)) }); err != nil {
		return err
	}
	if err := deriveAll(ctx, b, &posts.Table, func(p *model.Post) []store.Write { return derivePost(p).writes }); err != nil {
		return err
	}
	if err := deriveAll(ctx, b, &pairs.Table, func(p *model.Pair) []store.Write { return derivePair(p, b.Clock()).writes }); err != nil {
		return err
	}
	return b.recount(ctx)
}

func deriveAll[R any](ctx context.Context, b *Bulk, table *store.Table[R], derive func(*R) []store.Write) error {
	return table.Scan(ctx, b.db, func(rows []R) error {
		for i := range rows {
			b.queue(derivedRows, derive(&rows[i])...)
		}
		return b.sync(ctx)
	})
}

// nextStamp returns the version for a row that has had the given one.
func (b *Bulk) nextStamp(past model.Time) model.Time {
	b.stamp = max(b.stamp+1, past+1, b.Clock().Add(-bulkLag))
	return b.stamp
}

// seed writes every column of a row that may have been written before, since a kill can lose a write,
// or leave it on one replica for a repair to bring back.
func seed[R any](b *Bulk, table *store.ConditionalTable[R], before, after *R) store.Write {
	if table.Rev(before).Version == 0 && !b.resumed {
		return table.SeedNew(*after, table.Rev(after).Version)
	}
	return table.Seed(*after, table.Rev(after).Version)
}

func (b *Bulk) queue(step int, writes ...store.Write) {
	b.pending[step] = append(b.pending[step], writes...)
}

func (b *Bulk) flushIfFull(ctx context.Context) error {
	if len(b.pending[userRows])+len(b.pending[rowsOfUsers]) < bulkBatch {
		return nil
	}
	return b.flush(ctx)
}

// flush writes what is pending in the background, while the next batch is read.
func (b *Bulk) flush(ctx context.Context) error {
	if b.writing.Wait(); b.writeErr != nil {
		return b.writeErr
	}
	steps := b.pending
	clear(b.pending[:])
	b.writing.Go(func() {
		for i := 0; i < len(steps) && b.writeErr == nil; i++ {
			b.writeErr = b.write(ctx, steps[i])
		}
	})
	return nil
}

// sync must come before any read of the store.
func (b *Bulk) sync(ctx context.Context) error {
	if err := b.flush(ctx); err != nil {
		return err
	}
	b.writing.Wait()
	return b.writeErr
}

func (b *Bulk) write(ctx context.Context, writes []store.Write) error {
	if !b.lease.Holds() {
		return errors.New("the import stalled and lost its lock on the store: run it again")
	}
	return b.db.Write(ctx, writes)
}

// Finish writes the counts and the timelines, and lets services and other loads in.
func (b *Bulk) Finish(ctx context.Context) error {
	if err := b.saveCounts(ctx); err != nil {
		return err
	}
	if b.undelivered {
		if err := b.deliver(ctx); err != nil {
			return err
		}
	}
	_, err := enterPhase(ctx, b.db, b.Clock(), fresh, refuseIfServed)
	if errors.Is(err, ErrServed) {
		return nil // the write timed out but landed, and a service has started since
	}
	return err
}

// Close ends the load. Unless it was finished, the store stays marked until a load is.
func (b *Bulk) Close(ctx context.Context) error {
	b.writing.Wait()
	ctx = context.WithoutCancel(ctx)
	var err error
	if b.ids != nil {
		err = b.ids.Close(ctx)
	}
	return errors.Join(err, b.lease.Release(ctx))
}
