package embedded

import (
	"errors"
	"log/slog"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/store"
	"github.com/kith/kith/repo/store/storetest"
)

func open(t *testing.T, clock model.Clock) *Engine {
	e, err := Open(t.TempDir(), clock, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := e.Close(); err != nil {
			t.Error(err)
		}
	})
	return e
}

func TestContract(t *testing.T) { storetest.Run(t, open(t, model.Now)) }

func TestDeadRowsOutlastCompactionAndArePurgedAfterTheGracePeriod(t *testing.T) {
	now, ctx := model.Now(), t.Context()
	e := open(t, func() model.Time { return now })
	put := func(name string, stamp model.Time) store.Write {
		return store.Leases.Seed(store.Lease{Name: name}, stamp)
	}
	deletion := put("deleted", 2)
	deletion.Delete = true
	for _, w := range []store.Write{put("kept", 1), put("expired", 1).Expiring(time.Hour), deletion, put("deleted", 1)} {
		if err := errors.Join(e.Write(ctx, []store.Write{w}), e.db.Compact(ctx, []byte{0}, []byte{0xff}, false)); err != nil {
			t.Fatal(err)
		}
	}
	for _, step := range []struct {
		wait         time.Duration
		live, stored int
	}{{0, 2, 3}, {grace - time.Minute, 1, 3}, {2 * time.Minute, 1, 2}, {time.Hour, 1, 1}} {
		now = now.Add(step.wait)
		purgeErr := e.purge(ctx)
		live, _, scanErr := e.Scan(ctx, store.Leases.Schema, nil, 10)
		it, iterErr := e.db.NewIter(&pebble.IterOptions{})
		stored := 0
		for more := it.First(); more; more = it.Next() {
			stored++
		}
		if err := errors.Join(purgeErr, scanErr, iterErr, it.Close()); err != nil || len(live) != step.live || stored != step.stored {
			t.Fatalf("at %+v: %d live and %d stored, with the error %v", step, len(live), stored, err)
		}
	}
}
