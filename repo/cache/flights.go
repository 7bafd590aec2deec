package cache

import (
	"context"
	"errors"
	"time"

	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/store"
)

// A flight is a load that other readers of its key can wait for.
type flight struct {
	slot  Slot
	value any
	err   error
	// done is made by the first reader to join, under the cache's lock. Most flights have none.
	done chan struct{}
}

// A miss is the at'th key of a read, and the flight that brings its value: its own, or one that it joined.
type miss[K any] struct {
	key    K
	at     int
	flight *flight
	own    flight
}

func (m *miss[K]) leads() bool { return m.flight == &m.own }

const loadTimeout = 8 * time.Second

var errAborted = errors.New("cache: the load that this read was waiting for panicked")

// wait does not look at ctx unless it has to, since that may cost the request a timer.
func (f *flight) wait(ctx context.Context) error {
	if f.done == nil {
		return f.err
	}
	select {
	case <-f.done:
	default:
		select {
		case <-f.done:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return f.err
}

// fly gives each miss a flight, and finishes those that it had to start. A reader who does not trust
// memory joins no other's, since that may have begun before an invalidation that has yet to arrive.
func (k *Kind[K, V]) fly(ctx context.Context, c *Cache, misses []miss[K], join bool) {
	slots := takeOff(c, misses, join)
	if len(slots) == 0 {
		return
	}
	defer land(c, misses)
	if c.shared != nil {
		c.shared.Get(slots)
	}
	var unanswered []*miss[K]
	for i := range misses {
		if m := &misses[i]; m.leads() && !k.accept(&m.own) {
			unanswered = append(unanswered, m)
		}
	}
	c.Answers.Shared.Add(int64(len(slots) - len(unanswered)))
	if len(unanswered) > 0 {
		k.loadAll(ctx, c, unanswered)
	}
}

// takeOff returns the slots of the flights that it started.
func takeOff[K any](c *Cache, misses []miss[K], join bool) []*Slot {
	slots := make([]*Slot, 0, len(misses))
	c.mu.Lock()
	defer c.mu.Unlock()
	joinable := c.flights
	if !join {
		joinable = make(map[Key]*flight, len(misses))
	}
	for i := range misses {
		m := &misses[i]
		key := m.own.slot.Key
		if m.flight = joinable[key]; m.flight == nil {
			m.flight, slots = &m.own, append(slots, &m.own.slot)
			if c.flights[key] = m.flight; !join {
				joinable[key] = m.flight
			}
		} else if m.flight.done == nil {
			m.flight.done = make(chan struct{})
		}
	}
	return slots
}

// land keeps what a reader's own flights loaded, unless an invalidation disowned them meanwhile.
func land[K any](c *Cache, misses []miss[K]) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for i := range misses {
		f := &misses[i].own
		if key := f.slot.Key; c.flights[key] == f {
			if delete(c.flights, key); f.err == nil {
				c.memory.keep(key, entry{f.value, f.slot.Value})
			}
		}
		if f.done != nil {
			close(f.done)
		}
	}
}

// accept reports whether the shared tier had the flight's value.
func (k *Kind[K, V]) accept(f *flight) bool {
	if !f.slot.Hit {
		return false
	}
	value := k.decode(f.slot.Value)
	if value != nil {
		f.value, f.err = value, nil
	}
	return value != nil
}

// loadAll ends flights with what the store has, and fills the shared tier with it.
func (k *Kind[K, V]) loadAll(ctx context.Context, c *Cache, misses []*miss[K]) {
	// Others may be waiting, so the load outlives its caller's cancellation, though not their deadline.
	patience := loadTimeout
	if deadline, ok := ctx.Deadline(); ok {
		patience = min(patience, time.Until(deadline))
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
	defer cancel()
	loaded, err := k.load(ctx, c, model.Map(misses, func(m *miss[K]) K { return m.key }))
	var fills []*Slot
	for i, m := range misses {
		if m.own.err = err; err != nil {
			continue
		}
		value := loaded[i] // a copy, so that one entry does not pin its whole batch
		m.own.value, m.own.slot.Value = &value, string(store.Marshal(&value, k.Fields))
		if k.Compose != nil {
			m.own.value = k.decode(m.own.slot.Value) // which pins none of its parts
		}
		if m.own.slot.Ticket != "" {
			fills = append(fills, &m.own.slot)
		}
	}
	if len(fills) > 0 {
		c.shared.Fill(fills)
	}
}

func (k *Kind[K, V]) load(ctx context.Context, c *Cache, keys []K) ([]V, error) {
	if k.Compose == nil {
		c.Answers.Store.Add(int64(len(keys)))
		return k.Load(ctx, c.db, keys)
	}
	return store.Gather(reader{composing: true}.in(ctx), keys, 1, func(ctx context.Context, key K) (V, error) { return k.Compose(ctx, c, key) })
}
