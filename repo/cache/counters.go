package cache

import (
	"context"
	"time"

	"github.com/maypok86/otter/v2"

	"github.com/kith/kith/internal/model"
)

// Counters are named numbers that expire, shared by every process. Any of them may be lost, or
// counted twice.
type Counters interface {
	// Count adds to a counter, which lives for window from its first use. It returns the sum, and
	// how long that has left to live.
	Count(ctx context.Context, name string, by int, window time.Duration) (sum int, left time.Duration, err error)
	// Raise makes a counter exist for ttl from now, and reports whether it did already.
	Raise(ctx context.Context, name string, ttl time.Duration) (was bool, err error)
	// Raised reports which of the counters exist.
	Raised(ctx context.Context, names []string) ([]bool, error)
}

type localCounters struct {
	clock    model.Clock
	counters *otter.Cache[string, counter]
}

type counter struct {
	sum     int
	expires model.Time
}

// LocalCounters returns counters for a process that shares its store with no other.
func LocalCounters(clock model.Clock) Counters {
	return &localCounters{clock, otter.Must(&otter.Options[string, counter]{MaximumSize: 1 << 20})}
}

func (l *localCounters) Count(_ context.Context, name string, by int, window time.Duration) (int, time.Duration, error) {
	now := l.clock()
	c, _ := l.counters.Compute(name, func(c counter, _ bool) (counter, otter.ComputeOp) {
		if c.expires <= now {
			c = counter{expires: now.Add(window)}
		}
		c.sum += by
		return c, otter.WriteOp
	})
	return c.sum, c.expires.Sub(now), nil
}

func (l *localCounters) Raise(_ context.Context, name string, ttl time.Duration) (bool, error) {
	was := l.raised(name)
	l.counters.Set(name, counter{1, l.clock().Add(ttl)})
	return was, nil
}

func (l *localCounters) Raised(_ context.Context, names []string) ([]bool, error) {
	return model.Map(names, l.raised), nil
}

func (l *localCounters) raised(name string) bool {
	c, _ := l.counters.GetIfPresent(name)
	return l.clock() < c.expires
}
