package main

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// An operation is one unit of load, of one request or more. No two of a step have the same n.
type operation func(c *connection, n int) error

// A pool is open connections to one server.
type pool []*connection

func dialPool(ctx context.Context, addr string, size int) (p pool, err error) {
	for range size {
		c, err := dial(ctx, addr)
		if err != nil {
			return nil, errors.Join(err, p.close())
		}
		p = append(p, c)
	}
	return p, nil
}

func (p pool) close() error {
	var errs []error
	for _, c := range p {
		errs = append(errs, c.Close())
	}
	return errors.Join(errs...)
}

// A load runs the operations from first onward, for a time or a count, whichever ends first. Zero
// is no bound.
type load struct {
	op           operation
	first, count int
	duration     time.Duration
	// rate, if set, starts operations on a fixed schedule, and times each from when it was due.
	rate float64
	// patient clients take a 503 as they should, and wait for as long as it asks.
	patient bool
}

// A tally is what a load did.
type tally struct {
	operations, shed, bytes int
	elapsed                 time.Duration
	latencies               []time.Duration
}

func (t *tally) perSecond() float64 { return float64(t.operations) / t.elapsed.Seconds() }

func (t *tally) milliseconds(q float64) float64 { return quantile(t.latencies, q).Seconds() * 1000 }

func (p pool) run(ctx context.Context, l load) (total tally, err error) {
	var (
		mu    sync.Mutex
		begun atomic.Int64
	)
	group, ctx := errgroup.WithContext(ctx)
	started := time.Now()
	for _, c := range p {
		group.Go(func() error {
			c.received = 0
			own, err := l.drive(ctx, c, started, &begun)
			mu.Lock()
			defer mu.Unlock()
			total.operations, total.shed, total.bytes = total.operations+own.operations, total.shed+own.shed, total.bytes+c.received
			total.latencies, total.elapsed = append(total.latencies, own.latencies...), max(total.elapsed, own.elapsed)
			return err
		})
	}
	return total, group.Wait()
}

// drive leaves no gap among the operations that it and the other connections take.
func (l load) drive(ctx context.Context, c *connection, started time.Time, begun *atomic.Int64) (t tally, err error) {
	for ctx.Err() == nil && (l.duration == 0 || time.Since(started) < l.duration) {
		n, due := int(begun.Add(1))-1, time.Now()
		if l.count > 0 && n >= l.count {
			break
		}
		if l.rate > 0 {
			due = started.Add(time.Duration(float64(n) / l.rate * float64(time.Second)))
			time.Sleep(time.Until(due))
		}
		switch err := l.op(c, l.first+n); {
		case l.patient && errors.Is(err, errShed):
			t.shed++
			time.Sleep(time.Duration(c.retryAfter) * time.Second)
		case err != nil:
			return t, err
		default:
			t.operations, t.latencies, t.elapsed = t.operations+1, append(t.latencies, time.Since(due)), time.Since(started)
		}
	}
	return t, ctx.Err()
}
