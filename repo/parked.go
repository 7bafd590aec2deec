package repo

import (
	"context"
	"strings"
	"sync/atomic"

	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/outbox"
	"github.com/kith/kith/repo/store"
)

// A parkedEvent kept failing, and was set aside so that those behind it could go on.
type parkedEvent struct {
	Shard int
	ID    model.ID
	Event outbox.Event
	Cause string
}

const (
	parkedShards = 16
	parkedBatch  = 500
)

var parked = store.Plain("parked_events", func(c *store.Columns, p *parkedEvent) {
	store.Int(c.Partition, "shard", &p.Shard)
	store.Int(c.Clustering, "id", &p.ID)
	outbox.EventFields(c.Value, &p.Event)
	store.Text(c.Value, "cause", &p.Cause)
})

// Park sets an event aside.
func (r *Repo) Park(ctx context.Context, event outbox.Event, cause error) error {
	id, err := r.outbox.NewID(ctx)
	if err != nil {
		return err
	}
	row := parkedEvent{id.Slot(parkedShards), id, event, strings.ToValidUTF8(cause.Error(), "?")}
	return r.db.Write(ctx, []store.Write{parked.Put(row, id.Time())})
}

// eachParked visits the events that were parked before the call.
func (r *Repo) eachParked(ctx context.Context, visit func(context.Context, []parkedEvent) error) error {
	newest := model.FirstID(r.Now().Add(store.MaxSkew))
	return store.Spread(ctx, indices(make([]struct{}, parkedShards)), readsInFlight, func(ctx context.Context, shard int) error {
		for from := (parkedEvent{Shard: shard, ID: newest}); ; {
			rows, err := parked.Range(ctx, r.db, from, store.Descending, parkedBatch)
			if err != nil || len(rows) == 0 {
				return err
			}
			if err := visit(ctx, rows); err != nil || len(rows) < parkedBatch {
				return err
			}
			from = rows[len(rows)-1]
		}
	})
}

// CountParked returns the number of parked events.
func (r *Repo) CountParked(ctx context.Context) (int, error) {
	var count atomic.Int64
	err := r.eachParked(ctx, func(_ context.Context, rows []parkedEvent) error {
		count.Add(int64(len(rows)))
		return nil
	})
	return int(count.Load()), err
}

// ReplayParked hands every parked event to the workers again.
func (r *Repo) ReplayParked(ctx context.Context) error {
	return r.eachParked(ctx, func(ctx context.Context, rows []parkedEvent) error {
		for _, row := range rows {
			unpark := effects{writes: []store.Write{parked.Delete(row, store.LastStamp)}}
			if err := r.commit(ctx, row.Event, unpark, Grants); err != nil {
				return err
			}
		}
		return nil
	})
}
