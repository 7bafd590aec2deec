package repo

import (
	"context"
	"slices"
	"strings"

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

const parkedShards = 16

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

func (r *Repo) allParked(ctx context.Context) ([]parkedEvent, error) {
	keys := make([]parkedEvent, parkedShards)
	for shard := range keys {
		keys[shard].Shard = shard
	}
	shards, err := parked.Partitions(ctx, r.db, keys)
	return slices.Concat(shards...), err
}

// CountParked returns the number of parked events.
func (r *Repo) CountParked(ctx context.Context) (int, error) {
	all, err := r.allParked(ctx)
	return len(all), err
}

// ReplayParked hands every parked event to the workers again.
func (r *Repo) ReplayParked(ctx context.Context) error {
	all, err := r.allParked(ctx)
	if err != nil {
		return err
	}
	return store.Spread(ctx, all, readsInFlight, func(ctx context.Context, row parkedEvent) error {
		return r.commit(ctx, row.Event, effects{writes: []store.Write{parked.Delete(row, store.LastStamp)}}, Grants)
	})
}
