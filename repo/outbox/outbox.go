// Package outbox makes every change finish. A writer records its intent before it starts; the
// relay publishes the intent's event when the writer is done, or completes the change if it is not.
//
// Each process leases a node number, which is both its share of the id space and its own shard of
// the outbox table. It knows its unfinished intents from memory, so the table is read only after a
// failure, or by whoever inherits the shard of a dead process.
package outbox

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"sync"

	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/store"
)

// An Intent is the record that a change may be under way.
type Intent struct {
	Node   int
	Bucket int64
	ID     model.ID
	Event  Event
	// Payload is whatever else finishing the change takes. It is not published.
	Payload []byte
}

var intents = store.Plain("outbox", func(c *store.Columns, i *Intent) {
	store.Int(c.Partition, "node", &i.Node)
	store.Int(c.Partition, "bucket", &i.Bucket)
	store.Int(c.Clustering, "id", &i.ID)
	EventFields(c.Value, &i.Event)
	store.Blob(c.Value, "payload", &i.Payload)
	store.Text(c.Value, "trace", &i.Event.Trace)
})

// An intent is written once and deleted once, so its stamps need no clock.
const (
	recordedStamp = 1
	finishedStamp = 2
)

// Options configure an outbox.
type Options struct {
	Clock model.Clock
	Log   *slog.Logger
	// Alone says that no other process can have the store open, so all other leases are dead.
	Alone bool
}

// An Outbox is one process's source of ids and intents.
type Outbox struct {
	Options
	db     store.Engine
	holder string
	queues [Lanes]chan *Pending

	// Lock order: leasing, then mu. Only leasing is held across calls to the store.
	leasing chan struct{}
	mu      sync.Mutex
	own     *shard
	// shards holds own, and those inherited from dead processes.
	shards []*shard
	lastID model.ID

	stop    context.CancelFunc
	running sync.WaitGroup
}

// Open leases a node number. Nothing is published until [Outbox.Start].
func Open(ctx context.Context, db store.Engine, options Options) (*Outbox, error) {
	o := &Outbox{Options: options, db: db, holder: rand.Text(), leasing: make(chan struct{}, 1), stop: func() {}}
	for lane := range o.queues {
		o.queues[lane] = make(chan *Pending, queueLength)
	}
	return o, o.exclusively(ctx, o.renew)
}

// NewID returns an id that no process has made before or will again.
func (o *Outbox) NewID(ctx context.Context) (id model.ID, err error) {
	err = o.withNewID(ctx, func(made model.ID) { id = made })
	return id, err
}

// withNewID calls use under the lock, with an id from the leased range.
func (o *Outbox) withNewID(ctx context.Context, use func(model.ID)) error {
	try := func() bool {
		o.mu.Lock()
		defer o.mu.Unlock()
		if o.own == nil || !o.own.tenure.Holds() {
			return false
		}
		id := o.lastID.Next(o.own.node, o.Clock())
		if id.Time() >= o.own.tenure.Until {
			return false
		}
		o.lastID = id
		use(id)
		return true
	}
	if try() {
		return nil
	}
	return o.exclusively(ctx, func(ctx context.Context) (err error) {
		for err == nil && !try() {
			err = o.renew(ctx)
		}
		return err
	})
}

// A Pending is an intent in its writer's hands, who must call either Done or Abandon.
type Pending struct {
	Intent
	outbox *Outbox
	bucket *bucket
}

// Intend records an intent. Once it has returned, the relay will see the change through.
func (o *Outbox) Intend(ctx context.Context, event Event, payload []byte) (*Pending, error) {
	if trace, traced := ctx.Value(traceKey{}).(Trace); traced {
		event.Trace = trace
	}
	for {
		p := &Pending{Intent: Intent{Event: event, Payload: payload}, outbox: o}
		var own *shard
		err := o.withNewID(ctx, func(id model.ID) {
			own = o.own
			p.Node, p.Bucket, p.ID = own.node, own.tenure.To, id
			p.bucket = own.bucket(p.Bucket)
			p.bucket.open[id] = struct{}{}
		})
		if err != nil {
			return nil, err
		}
		if err := o.db.Write(ctx, []store.Write{intents.PutNew(p.Intent, recordedStamp)}); err != nil {
			p.Abandon()
			return nil, err
		}
		o.mu.Lock()
		held := own.tenure.Holds()
		o.mu.Unlock()
		if held {
			p.Payload = nil
			return p, nil
		}
		// The shard's heir may have read this bucket before the intent reached it.
		p.Abandon()
	}
}

// Done hands over a change that is settled, to have its event published.
func (p *Pending) Done() {
	select {
	case p.outbox.queues[p.Event.Lane()] <- p:
	default:
		p.close(unpublished)
	}
}

// Abandon leaves the rest of the change to the relay.
func (p *Pending) Abandon() { p.close(unsettled) }

func (p *Pending) close(left remainder) {
	p.outbox.mu.Lock()
	defer p.outbox.mu.Unlock()
	delete(p.bucket.open, p.ID)
	p.bucket.left = max(p.bucket.left, left)
}

// Close publishes what it can before ctx ends, and leaves the rest to other processes, or to the
// next one to start.
func (o *Outbox) Close(ctx context.Context) error {
	for o.queued() && store.Sleep(ctx, flushPoll) == nil {
		continue
	}
	o.stop()
	o.running.Wait()

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), renewEvery)
	defer cancel()
	var errs []error
	for _, s := range o.heldShards() {
		errs = append(errs, o.release(ctx, s))
	}
	return errors.Join(errs...)
}
