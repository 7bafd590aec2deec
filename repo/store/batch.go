package store

import (
	"context"
	"runtime"
	"sync"
	"time"
)

// Take waits for an item, and returns it with whatever has queued up behind it, limit at most. It
// returns nil once ctx has ended. The queue must have no other reader.
func Take[T any](ctx context.Context, queue <-chan T, limit int) []T {
	select {
	case first := <-queue:
		items := []T{first}
		for len(items) < limit && len(queue) > 0 {
			items = append(items, <-queue)
		}
		return items
	case <-ctx.Done():
		return nil
	}
}

// A Batcher lets concurrent callers share one call to a server, which costs little more than each
// of theirs would. A lone caller goes at once. Those who come while a batch is under way make up
// the next, which leaves when that one is back, when it is full, or after batchPatience.
type Batcher[T any] struct {
	// A batch is full once it has Limit items or more.
	Limit int
	// Send runs on a goroutine of its own, and must bound its own time.
	Send func([]T) error

	mu   sync.Mutex
	last *Batch[T]
}

// batchPatience keeps a server that has stalled from holding up the calls to the others.
const batchPatience = 5 * time.Millisecond

// A Batch is items that are sent together.
type Batch[T any] struct {
	items      []T
	sealed     bool
	full, done chan struct{}
	err        error
}

// Add puts items into a batch that has not left yet.
func (b *Batcher[T]) Add(items ...T) *Batch[T] {
	b.mu.Lock()
	defer b.mu.Unlock()
	batch := b.last
	if batch == nil || batch.sealed {
		batch = &Batch[T]{full: make(chan struct{}), done: make(chan struct{})}
		go b.send(batch, b.last)
		b.last = batch
	}
	if batch.items = append(batch.items, items...); len(batch.items) >= b.Limit {
		batch.sealed = true
		close(batch.full)
	}
	return batch
}

func (b *Batcher[T]) send(batch, previous *Batch[T]) {
	if previous != nil {
		select {
		case <-previous.done:
		case <-batch.full:
		case <-time.After(batchPatience):
		}
	}
	runtime.Gosched() // callers who are ready to run would just miss it
	b.mu.Lock()
	items := batch.items
	batch.items, batch.sealed = nil, true
	b.mu.Unlock()
	batch.err = b.Send(items)
	close(batch.done)
}

// Wait returns the error of the whole batch. If ctx ends first, the batch still has the items.
func (b *Batch[T]) Wait(ctx context.Context) error {
	select {
	case <-b.done:
		return b.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Err is [Batch.Wait] for a caller who can't leave without the items.
func (b *Batch[T]) Err() error {
	<-b.done
	return b.err
}
