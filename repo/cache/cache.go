// Package cache reads through process memory, then a shared tier, then the store, and keeps all
// three in step. Once Invalidate and then AwaitPeers have returned, no process serves an old value.
package cache

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/store"
)

// Lease is how long a process trusts its memory after it was last known to have heard every
// invalidation. A write that takes access away waits this long.
const Lease = 100 * time.Millisecond

// ErrStale is wrapped by the error of an invalidation that other processes may not have heard.
var ErrStale = errors.New("caches may be stale")

// A Key names an entry in every tier.
type Key struct {
	Kind int64
	A, B model.ID
}

// Composite reports whether the entry is made from other entries.
func (k Key) Composite() bool { return k.Kind < 0 }

// KeyFields declares a [Key], so that one can be marshalled.
func KeyFields(s *store.Section, k *Key) {
	store.Int(s, "kind", &k.Kind)
	store.Int(s, "a", &k.A)
	store.Int(s, "b", &k.B)
}

// A Slot is the shared tier's answer for one key.
type Slot struct {
	Key   Key
	Hit   bool
	Value string
	// Ticket, on a miss, entitles its holder to fill the slot until the key is next invalidated.
	Ticket string
}

// Shared is the tier that all processes use. It may lose anything at any time.
type Shared interface {
	// Get answers each slot's key, within a second or two. A failure is a miss without a ticket. It
	// may change the list, but keeps no slot.
	Get(slots []*Slot)
	// Fill stores, in the background, the values whose tickets still stand.
	Fill(slots []*Slot)
	// Invalidate deletes the keys, and then has every process's [Cache.Drop] called with them. No
	// composite goes before the other keys, from whose old values it could be made again.
	Invalidate(ctx context.Context, keys []Key) error
}

// A Cache holds entries of every [Kind], within one budget of bytes.
type Cache struct {
	db     store.Engine
	shared Shared
	memory *memory

	started      time.Time
	trustedUntil atomic.Int64 // since started

	// mu is also held to change memory.
	mu       sync.Mutex
	flights  map[Key]*flight
	watchers map[Key]map[*Watch]struct{}

	// Answers counts the keys that each tier has answered.
	Answers struct{ Memory, Shared, Store atomic.Int64 }
}

// New returns a cache in front of db. shared is nil if no other process uses the store.
func New(db store.Engine, shared Shared, size model.Bytes) *Cache {
	return &Cache{
		db:       db,
		shared:   shared,
		memory:   newMemory(size, shared != nil),
		started:  time.Now(),
		flights:  map[Key]*flight{},
		watchers: map[Key]map[*Watch]struct{}{},
	}
}

func (c *Cache) trusted() bool {
	return c.shared == nil || int64(time.Since(c.started)) < c.trustedUntil.Load()
}

// Invalidate forgets the keys everywhere. Call it after writing to the store.
func (c *Cache) Invalidate(ctx context.Context, keys []Key) error {
	if len(keys) == 0 {
		return nil
	}
	// Memory goes last, or it could be refilled from the shared tier's old value.
	defer c.Drop(keys)
	if c.shared != nil {
		if err := c.shared.Invalidate(ctx, keys); err != nil {
			return fmt.Errorf("%w: %w", ErrStale, err)
		}
	}
	return nil
}

// AwaitPeers returns once every process has heard the invalidations made so far, or has stopped
// trusting its memory.
func (c *Cache) AwaitPeers(ctx context.Context) error {
	if c.shared == nil {
		return nil
	}
	return store.Sleep(ctx, Lease)
}

// CatchUp returns once this process can't serve anything that was invalidated before the call.
func (c *Cache) CatchUp(ctx context.Context) error {
	caughtUp := int64(time.Since(c.started) + Lease)
	for c.shared != nil && c.trusted() && c.trustedUntil.Load() < caughtUp {
		if err := store.Sleep(ctx, Lease/50); err != nil {
			return err
		}
	}
	return nil
}

// Drop forgets the keys in this process, and disowns any loads of them that are under way.
func (c *Cache) Drop(keys []Key) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, key := range keys {
		delete(c.flights, key)
		c.memory.drop(key)
		c.wake(key)
	}
}

// DropAll is for a process that may have missed invalidations.
func (c *Cache) DropAll() {
	c.mu.Lock()
	defer c.mu.Unlock()
	clear(c.flights)
	c.memory.dropAll()
	for key := range c.watchers {
		c.wake(key)
	}
}

// CaughtUp records that every invalidation made before the given moment has been dropped.
func (c *Cache) CaughtUp(to time.Time) {
	c.trustedUntil.Store(int64(to.Sub(c.started) + Lease))
}
