package outbox

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/store"
)

const (
	leaseTerm  = 8 * time.Second
	renewEvery = 2 * time.Second
)

// A shard is a node number's part of the outbox. Each renewal of its lease opens a new bucket, and
// records the span of buckets that may still hold intents. Its fields are guarded by Outbox.mu.
type shard struct {
	node    int
	tenure  store.Tenure
	buckets map[int64]*bucket
}

type bucket struct {
	// open holds the intents that are in a writer's or the publisher's hands.
	open map[model.ID]struct{}
	// left is the most that any of the others still needs.
	left     remainder
	sweeping bool
}

type remainder int

const (
	nothing remainder = iota
	unpublished
	// stale intents are settled in the store, but their caches could not be invalidated.
	stale
	unsettled
)

func (b *bucket) drained() bool { return len(b.open) == 0 && b.left == nothing && !b.sweeping }

func (s *shard) bucket(n int64) *bucket {
	if s.buckets[n] == nil {
		s.buckets[n] = &bucket{open: map[model.ID]struct{}{}}
	}
	return s.buckets[n]
}

// unfinished forgets the drained buckets and returns the others, in order.
func (s *shard) unfinished() []int64 {
	maps.DeleteFunc(s.buckets, func(_ int64, b *bucket) bool { return b.drained() })
	return slices.Sorted(maps.Keys(s.buckets))
}

func hasWork(l *store.Lease) bool { return l.Version != 0 && l.From <= l.To }

// leases returns the lease of each node number, up to and including some that were never used.
// Numbers are taken from the lowest up, so there are none in use past those.
func (o *Outbox) leases(ctx context.Context) ([]store.Lease, error) {
	const step = 16
	var all []store.Lease
	for len(all) < model.Nodes && (all == nil || all[len(all)-1].Version != 0) {
		keys := make([]store.Lease, step)
		for i := range keys {
			keys[i].Name = "node/" + strconv.Itoa(len(all)+i)
		}
		leases, err := store.Leases.GetMany(ctx, o.db, keys)
		if err != nil {
			return nil, err
		}
		all = append(all, leases...)
	}
	return all, nil
}

func (o *Outbox) heldShards() []*shard {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Clone(o.shards)
}

// exclusively runs f while no other lease is being changed, as renew and inherit require.
func (o *Outbox) exclusively(ctx context.Context, f func(context.Context) error) error {
	select {
	case o.leasing <- struct{}{}:
		defer func() { <-o.leasing }()
		return f(ctx)
	case <-ctx.Done():
		return ctx.Err()
	}
}

// renew extends every lease, and takes a new node number if there is none or it was lost.
func (o *Outbox) renew(ctx context.Context) error {
	for _, s := range o.heldShards() {
		if err := o.extend(ctx, s); err != nil {
			return err
		}
	}
	for o.own == nil {
		if err := o.takeNumber(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (o *Outbox) extend(ctx context.Context, s *shard) error {
	o.mu.Lock()
	lease, now := s.tenure.Lease, max(o.Clock(), o.lastID.Time())
	// Writers go on using the last bucket until this write returns, so it stays in the span.
	lease.From = append(s.unfinished(), lease.To)[0]
	lease.To++
	o.mu.Unlock()

	tenure, held, err := store.Hold(ctx, o.db, lease, now, leaseTerm)
	if err != nil {
		return err
	}
	if !held {
		// An earlier renewal may have landed after it was given up for lost.
		if lease, err = store.Leases.Get(ctx, o.db, store.Lease{Name: lease.Name}); err != nil {
			return err
		}
	}

	o.mu.Lock()
	defer o.mu.Unlock()
	switch {
	case held:
		s.tenure = tenure
	case lease.Holder == o.holder:
		s.tenure.Lease = lease
	default:
		o.Log.Warn("lost the lease on a node number", "node", s.node)
		o.forget(s)
	}
	return nil
}

func (o *Outbox) forget(s *shard) {
	s.tenure = store.Tenure{}
	o.shards = slices.DeleteFunc(o.shards, func(held *shard) bool { return held == s })
	if o.own == s {
		o.own = nil
	}
}

// takeNumber tries for the lowest number whose last holder's ids are all in the past.
func (o *Outbox) takeNumber(ctx context.Context) error {
	leases, err := o.leases(ctx)
	if err != nil {
		return err
	}
	now := o.Clock()
	node := slices.IndexFunc(leases, func(l store.Lease) bool { return l.Free(now) && l.Until.Add(time.Millisecond) < now })
	if node < 0 {
		return errors.New("all " + strconv.Itoa(model.Nodes) + " node numbers are leased to other processes")
	}
	s, err := o.take(ctx, node, leases[node])
	o.mu.Lock()
	defer o.mu.Unlock()
	o.own, o.lastID = s, max(o.lastID, model.FirstID(leases[node].Until.Add(time.Millisecond)))
	return err
}

// take leases a number, and inherits its intents. It returns nil if another process was quicker.
func (o *Outbox) take(ctx context.Context, node int, lease store.Lease) (*shard, error) {
	s := &shard{node: node, buckets: map[int64]*bucket{}}
	for n := lease.From; hasWork(&lease) && n <= lease.To; n++ {
		s.bucket(n).left = unsettled
	}
	lease.Holder = o.holder
	lease.To++
	tenure, held, err := store.Hold(ctx, o.db, lease, o.Clock(), leaseTerm)
	if !held {
		return nil, err
	}
	s.tenure = tenure
	o.mu.Lock()
	defer o.mu.Unlock()
	o.shards = append(o.shards, s)
	return s, nil
}

// inherit takes over the shards that dead processes left work in, and lets go of drained ones.
func (o *Outbox) inherit(ctx context.Context) error {
	leases, err := o.leases(ctx)
	if err != nil {
		return err
	}
	held := o.heldShards()
	for node, lease := range leases {
		i := slices.IndexFunc(held, func(s *shard) bool { return s.node == node })
		switch {
		case i >= 0 && held[i] != o.own && o.drained(held[i]):
			err = o.release(ctx, held[i])
		case i < 0 && hasWork(&lease) && (o.Alone || lease.Free(o.Clock())):
			_, err = o.take(ctx, node, lease)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (o *Outbox) drained(s *shard) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return len(s.unfinished()) == 0
}

func (o *Outbox) release(ctx context.Context, s *shard) error {
	o.mu.Lock()
	lease := s.tenure.Lease
	lease.From = append(s.unfinished(), lease.To+1)[0]
	o.forget(s)
	o.mu.Unlock()
	return store.Release(ctx, o.db, lease, o.Clock())
}
