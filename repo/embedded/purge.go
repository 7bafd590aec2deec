package embedded

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/store"
)

// grace is how long a dead row goes on beating older writes, like Cassandra's gc_grace_seconds.
const grace = 10 * model.Day

func (e *Engine) purgeDaily(log *slog.Logger) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		// The first pass comes early, for the sake of processes that never live a day.
		for wait := 10 * time.Minute; store.Sleep(ctx, wait) == nil; wait = model.Day {
			if err := e.purge(ctx); err != nil && ctx.Err() == nil {
				log.Error("purging dead rows", "error", err)
			}
		}
	})
	return func() {
		cancel()
		running.Wait()
	}
}

// purge frees the space of rows that were deleted, or expired, more than the grace period ago.
func (e *Engine) purge(ctx context.Context) error {
	const batch = 256
	cutoff := e.clock().Add(-grace)
	it, err := e.db.NewIter(nil)
	if err != nil {
		return err
	}
	var dead [][]byte
	for more := it.First(); more && err == nil; more = it.Next() {
		if cell(it.Value()).death() < cutoff {
			dead = append(dead, bytes.Clone(it.Key()))
		}
		if err = ctx.Err(); err == nil && len(dead) == batch {
			dead, err = nil, e.drop(dead, cutoff)
		}
	}
	return errors.Join(err, e.drop(dead, cutoff), it.Close())
}

// drop looks at each row again with writers shut out, since it may have been written meanwhile.
func (e *Engine) drop(keys [][]byte, cutoff model.Time) error {
	e.purging.Lock()
	defer e.purging.Unlock()
	for _, key := range keys {
		stored, err := e.get(key)
		if err == nil && stored.death() < cutoff {
			err = e.db.Delete(key, pebble.NoSync)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
