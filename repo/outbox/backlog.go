package outbox

import (
	"context"
	"errors"
)

// countLimit bounds the rows that one count reads.
const countLimit = 10_000

var errCounted = errors.New("counted enough")

// Backlog counts the unfinished intents of every process. It is zero only if all that were recorded
// before the call have been published. Past 10,000 it stops counting.
func (o *Outbox) Backlog(ctx context.Context) (int, error) {
	leases, err := o.leases(ctx)
	if err != nil {
		return 0, err
	}
	var backlog int
	count := func(batch []Intent) error {
		if backlog += len(batch); backlog >= countLimit {
			return errCounted
		}
		return nil
	}
	own, _ := o.inMemory()
	for node, lease := range leases {
		for n := lease.From; node != own && hasWork(&lease) && n <= lease.To; n++ {
			if err := o.eachBatch(ctx, node, n, count); errors.Is(err, errCounted) {
				return backlog, nil
			} else if err != nil {
				return 0, err
			}
		}
	}
	// This process comes last: finishing another's intent may have begun one here.
	_, held := o.inMemory()
	return backlog + held, nil
}

// inMemory returns this process's node number, and a lower bound on its unfinished intents.
func (o *Outbox) inMemory() (node, unfinished int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.own == nil {
		return -1, 0
	}
	for _, b := range o.own.buckets {
		if !b.drained() {
			unfinished += max(len(b.open), 1)
		}
	}
	return o.own.node, unfinished
}

// queued reports whether any intent is with a writer or on its way to being published.
func (o *Outbox) queued() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, s := range o.shards {
		for _, b := range s.buckets {
			if len(b.open) > 0 {
				return true
			}
		}
	}
	return false
}
