package outbox

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/store"
)

const (
	// Events that overflow a queue wait in the table instead.
	queueLength = 1 << 14
	batchSize   = 500

	sweepEvery  = 250 * time.Millisecond
	flushPoll   = 5 * time.Millisecond
	stepTimeout = time.Minute
	settlers    = 8
)

// A relay finishes intents and publishes their events.
type relay struct {
	*Outbox
	// settle completes or undoes a change whose writer is gone or slow. It may be run again.
	settle  func(context.Context, Intent) error
	publish Handler
}

// Start runs the relay until the outbox is closed.
func (o *Outbox) Start(settle func(context.Context, Intent) error, publish Handler) {
	ctx, stop := context.WithCancel(context.Background())
	o.stop = stop
	r := relay{o, settle, publish}
	for _, queue := range o.queues {
		o.running.Go(func() { r.drain(ctx, queue) })
	}
	o.every(ctx, renewEvery, "keeping leases", func(ctx context.Context) error {
		return errors.Join(o.exclusively(ctx, o.renew), o.exclusively(ctx, o.inherit))
	})
	o.every(ctx, sweepEvery, "finishing changes", r.sweep)
}

// every repeats a task, and logs the first failure of each run of them.
func (o *Outbox) every(ctx context.Context, pause time.Duration, what string, task func(context.Context) error) {
	o.running.Go(func() {
		for failing := false; ; {
			err := task(ctx)
			if err != nil && !failing && ctx.Err() == nil {
				o.Log.Warn(what+" failed, and will be retried", "error", err)
			}
			if failing = err != nil; store.Sleep(ctx, pause) != nil {
				return
			}
		}
	})
}

// drain publishes what writers have settled, in batches of whatever has queued up meanwhile.
func (r relay) drain(ctx context.Context, queue chan *Pending) {
	for {
		var batch []*Pending
		select {
		case first := <-queue:
			batch = append(batch, first)
		case <-ctx.Done():
			return
		}
		for len(batch) < batchSize && len(queue) > 0 {
			batch = append(batch, <-queue)
		}
		left := nothing
		if r.finish(ctx, model.Map(batch, func(p *Pending) Intent { return p.Intent })) != nil {
			left = unpublished // the sweep tries again, and reports
		}
		for _, p := range batch {
			p.close(left)
		}
	}
}

// finish publishes the events of settled intents, and then deletes those.
func (r relay) finish(ctx context.Context, batch []Intent) error {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	var events []Event
	for _, intent := range batch {
		if intent.Event.Kind != "" {
			events = append(events, intent.Event)
		}
	}
	if len(events) > 0 {
		if err := r.publish(ctx, events); err != nil {
			return err
		}
	}
	return r.db.Write(ctx, model.Map(batch, func(i Intent) store.Write { return intents.Delete(i, finishedStamp) }))
}

// sweep reads back the buckets that have something left. Settling goes on while publishing fails,
// so that an outage of Kafka leaves no change half-done.
func (r relay) sweep(ctx context.Context) error {
	var publishErr, settleErr error
	for _, s := range r.heldShards() {
		r.mu.Lock()
		unfinished := s.unfinished()
		r.mu.Unlock()
		for _, n := range unfinished {
			if err := r.sweepBucket(ctx, s, n, &publishErr); errors.Is(err, model.Unavailable) {
				return err
			} else if err != nil {
				settleErr = err
			}
		}
	}
	return errors.Join(publishErr, settleErr)
}

func (r relay) sweepBucket(ctx context.Context, s *shard, n int64, publishErr *error) error {
	r.mu.Lock()
	b := s.bucket(n)
	needs := b.left
	if needs == nothing || needs == unpublished && *publishErr != nil {
		r.mu.Unlock()
		return nil
	}
	// Whatever a writer holds now, or starts later, is that writer's to finish or abandon.
	inHand, newest := maps.Clone(b.open), model.MaxID
	if s == r.own {
		newest = r.lastID
	}
	b.left, b.sweeping = nothing, true
	r.mu.Unlock()

	left := needs
	defer func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		b.left, b.sweeping = max(b.left, left), false
	}()
	err := r.eachBatch(ctx, s.node, n, func(batch []Intent) error {
		batch = slices.DeleteFunc(batch, func(i Intent) bool {
			_, held := inHand[i.ID]
			return held || i.ID > newest
		})
		if needs == unsettled {
			if err := store.Spread(ctx, batch, settlers, r.settle); err != nil {
				return err
			}
		}
		if *publishErr == nil {
			*publishErr = r.finish(ctx, batch)
		}
		return nil
	})
	if err == nil {
		if left = nothing; *publishErr != nil {
			left = unpublished
		}
	}
	return err
}

func (o *Outbox) eachBatch(ctx context.Context, node int, bucket int64, visit func([]Intent) error) error {
	for from := (Intent{Node: node, Bucket: bucket}); ; {
		batch, err := intents.Range(ctx, o.db, from, store.Ascending, batchSize)
		if err != nil || len(batch) == 0 {
			return err
		}
		last := len(batch) < batchSize
		from.ID = batch[len(batch)-1].ID
		if err := visit(batch); err != nil || last {
			return err
		}
	}
}
