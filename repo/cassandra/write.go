package cassandra

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gocql/gocql"

	"github.com/kith/kith/repo/store"
)

const (
	// Cassandra refuses a batch of several partitions at 50 KiB, as it counts them.
	batchBytes = 32 << 10
	batchRows  = 100
	// cellOverhead is what Cassandra adds to each column in that count, with room to spare.
	cellOverhead = 24

	batchesInFlight = 4
	writeTries      = 3
	// slotTerm keeps the batches that a hung node has swallowed from holding every slot.
	slotTerm = time.Second
)

// Write implements [store.Engine]. A batched row costs a third to a tenth of a lone one.
func (e *Engine) Write(ctx context.Context, writes []store.Write) error {
	if err := ctx.Err(); err != nil || len(writes) == 0 {
		return classify(err)
	}
	if len(writes) < batchRows/2 && e.writes.Add(writes...).Wait(ctx) == nil {
		return nil
	}
	// The cause of a failure may be another caller's rows.
	return store.Spread(ctx, batches(writes), batchesInFlight, func(ctx context.Context, batch []store.Write) error {
		// Every write carries its stamp, so repeating it is harmless.
		err := e.send(ctx, batch)
		for try := 1; try < writeTries && errors.Is(err, store.ErrUnknown) && store.Backoff(ctx, try+4) == nil; try++ {
			err = e.send(ctx, batch)
		}
		return err
	})
}

func (e *Engine) writeTogether(writes []store.Write) error {
	ctx, cancel := context.WithTimeout(context.Background(), queryTimeout)
	defer cancel()
	return store.Spread(ctx, batches(writes), batchesInFlight, e.send)
}

// batches splits writes so that the rows of a partition travel together.
func batches(writes []store.Write) [][]store.Write {
	if len(writes) > 1 {
		writes = slices.Clone(writes)
		slices.SortFunc(writes, func(a, b store.Write) int {
			return cmp.Or(bytes.Compare(a.Partition, b.Partition), strings.Compare(a.Table.Name, b.Table.Name))
		})
	}
	var all [][]store.Write
	for len(writes) > 0 {
		n, size := 1, weight(&writes[0])
		for ; n < min(len(writes), batchRows); n++ {
			if size += weight(&writes[n]); size > batchBytes {
				break
			}
		}
		all, writes = append(all, writes[:n]), writes[n:]
	}
	return all
}

// weight counts a value half again, since list elements gain a length on the wire.
func weight(w *store.Write) int {
	return len(w.Partition) + len(w.Clustering) + len(w.Value)*3/2 + cellOverhead*(len(w.Table.Values)+2)
}

func (e *Engine) send(ctx context.Context, writes []store.Write) error {
	if len(writes) == 1 {
		cql, args := e.statement(&writes[0])
		return classifyWrite(e.session.Query(cql, args...).WithContext(ctx).Exec())
	}
	batch := e.session.NewBatch(gocql.UnloggedBatch).WithContext(ctx)
	for i := range writes {
		cql, args := e.statement(&writes[i])
		batch.Query(cql, args...)
	}
	select {
	case e.batchSlots <- struct{}{}:
		release := sync.OnceFunc(func() { <-e.batchSlots })
		defer release()
		defer time.AfterFunc(slotTerm, release).Stop()
		return classifyWrite(e.session.ExecuteBatch(batch))
	case <-ctx.Done():
		return classify(ctx.Err())
	}
}

func (e *Engine) statement(w *store.Write) (string, []any) {
	cql := e.statements[w.Table]
	args := make([]any, 0, len(cql.columns)+2)
	if w.Delete {
		return cql.delete, bindKey(append(args, int64(w.Stamp)), w.Table, w.Key)
	}
	args = bindValue(bindKey(args, w.Table, w.Key), w)
	return cql.put, append(args, int64(w.Stamp), w.TTLSeconds())
}
