package outbox_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/kith/kith/internal/kithtest"
	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/cache"
	"github.com/kith/kith/repo/outbox"
	"github.com/kith/kith/repo/store"
	"github.com/kith/kith/repo/store/storefault"
)

func TestMain(m *testing.M) { Main(m) }

// A process is an outbox whose relay records what it is given, by subject.
type process struct {
	*outbox.Outbox
	faults             storefault.Injector
	clockStep          atomic.Int64
	busDown, cacheDown atomic.Bool
	settled, published sync.Map
}

func start(t *testing.T, db store.Engine) *process {
	p := new(process)
	p.Outbox = Must(outbox.Open(t.Context(), p.faults.Wrap(db), outbox.Options{
		Log:   Log(t),
		Clock: func() model.Time { return model.Now().Add(time.Duration(p.clockStep.Load())) },
	}))(t)
	p.Start(func(_ context.Context, intent outbox.Intent) error {
		p.settled.Store(intent.Event.Subject, string(intent.Payload))
		if p.cacheDown.Load() {
			return fmt.Errorf("%w: %w", cache.ErrStale, model.Unavailable)
		}
		return nil
	}, func(_ context.Context, events []outbox.Event) error {
		if p.busDown.Load() {
			return errors.New("the bus is down")
		}
		for _, event := range events {
			p.published.Store(event.Subject, "")
		}
		return nil
	})
	t.Cleanup(func() {
		p.faults.SetDown(false)
		Check(t, p.Close(t.Context()))
	})
	return p
}

func (p *process) intend(t *testing.T, subject model.ID) *outbox.Pending {
	return Must(p.Intend(t.Context(), outbox.Event{Kind: outbox.PostChanged, Subject: subject}, []byte("payload")))(t)
}

func (p *process) drain(t *testing.T) {
	Eventually(t, "the backlog", func() bool { return Must(p.Backlog(t.Context()))(t) == 0 })
}

func contents(m *sync.Map) map[model.ID]string {
	all := map[model.ID]string{}
	for key, value := range m.Range {
		all[key.(model.ID)] = value.(string)
	}
	return all
}

func TestTheRelaySettlesOnlyWhatWritersLeave(t *testing.T) {
	Each(t, func(t *testing.T, b Backend) {
		p := start(t, b.Engine(t))
		slow := p.intend(t, 1)
		p.intend(t, 2).Abandon()
		Eventually(t, "an event", func() bool { return len(contents(&p.published)) > 0 })
		Equal(t, "published", contents(&p.published), map[model.ID]string{2: ""})

		slow.Done()
		p.drain(t)
		Equal(t, "settled", contents(&p.settled), map[model.ID]string{2: "payload"})
		Equal(t, "published", contents(&p.published), map[model.ID]string{1: "", 2: ""})
	})
}

func TestChangesAreSettledWhileTheBusIsDownAndPublishedOnceItIsBack(t *testing.T) {
	Each(t, func(t *testing.T, b Backend) {
		const events = 1200 // several batches
		p := start(t, b.Engine(t))
		p.busDown.Store(true)
		for subject := range model.ID(events - 1) {
			p.intend(t, subject).Done()
		}
		p.intend(t, events).Abandon()
		Eventually(t, "the abandoned change to settle", func() bool { return contents(&p.settled)[events] != "" })
		Equal(t, "that there is a backlog", Must(p.Backlog(t.Context()))(t) > 0, true)

		p.busDown.Store(false)
		p.drain(t)
		Equal(t, "events published", len(contents(&p.published)), events)
	})
}

func TestEveryChangeIsSettledWhileTheCacheIsDown(t *testing.T) {
	Each(t, func(t *testing.T, b Backend) {
		const changes = 50 // more than are settled at once
		p := start(t, b.Engine(t))
		p.cacheDown.Store(true)
		for subject := range model.ID(changes) {
			p.intend(t, subject).Abandon()
		}
		Eventually(t, "all to settle", func() bool { return len(contents(&p.settled)) == changes })
		Equal(t, "events published before their invalidations", len(contents(&p.published)), 0)

		p.cacheDown.Store(false)
		p.drain(t)
		Equal(t, "events published", len(contents(&p.published)), changes)
	})
}

func TestADeadProcessIsSucceededAndNeverRepeatsAnID(t *testing.T) {
	Each(t, func(t *testing.T, b Backend) {
		db := b.Engine(t)
		dead, heir := start(t, db), start(t, db)
		dead.intend(t, 1)
		dead.faults.SetDown(true)
		Equal(t, "the backlog, as another process counts it", Must(heir.Backlog(t.Context()))(t), 1)
		heir.drain(t)
		Equal(t, "settled by the heir", contents(&heir.settled), map[model.ID]string{1: "payload"})

		// It was only paused, and wakes with a clock that has gone back.
		dead.faults.SetDown(false)
		dead.clockStep.Store(int64(-5 * time.Second))
		seen := map[model.ID]bool{}
		for _, p := range []*process{dead, heir, start(t, db), dead} {
			for range 5000 {
				seen[Must(p.NewID(t.Context()))(t)] = true
			}
		}
		Equal(t, "distinct ids", len(seen), 20_000)
	})
}
