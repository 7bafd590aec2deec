package store

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/kith/kith/internal/model"
)

// MaxSkew is how far apart the clocks of two processes are assumed to be, at most.
const MaxSkew = time.Second

// A Lease gives one process a named job until a set time.
type Lease struct {
	model.Revision
	Name string
	// Holder is empty once the lease is released.
	Holder string
	// Until never moves back.
	Until model.Time
	// From and To are a span of unfinished work, which passes to the next holder.
	From, To int64
}

// Leases holds every lease, by name.
var Leases = Conditional("leases", func(c *Columns, l *Lease) {
	Text(c.Partition, "name", &l.Name)
	Text(c.Value, "holder", &l.Holder)
	Int(c.Value, "held_until", &l.Until)
	Int(c.Value, "work_from", &l.From)
	Int(c.Value, "work_to", &l.To)
})

// Free reports whether the lease was released, or has run out by every clock.
func (l *Lease) Free(now model.Time) bool { return l.Holder == "" || now > l.Until.Add(MaxSkew) }

// A Tenure is a lease in the hands of its holder.
type Tenure struct {
	Lease
	deadline time.Time
}

// Holds reports whether the lease is still held, by the monotonic clock. Ask after a write: if it
// holds, every later holder will see that write.
func (t Tenure) Holds() bool { return time.Now().Before(t.deadline) }

// Hold takes or renews a lease for the given term, and stores its other fields as they are. The
// caller has seen that it is free or its own. Hold reports false if it has changed since.
func Hold(ctx context.Context, db Engine, lease Lease, now model.Time, term time.Duration) (Tenure, bool, error) {
	deadline, before := time.Now().Add(term), lease
	lease.Revision = before.Next(model.ID(rand.Int64()), now)
	lease.Until = max(lease.Until, now.Add(term))
	held, err := Leases.Swap(ctx, db, before, lease)
	return Tenure{lease, deadline}, held, err
}

// Release frees a lease at once, unless it has been lost already.
func Release(ctx context.Context, db Engine, lease Lease, now model.Time) error {
	lease.Holder = ""
	_, _, err := Hold(ctx, db, lease, now, 0)
	return err
}
