package redis

import (
	"context"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/kith/kith/repo/cache"
	"github.com/kith/kith/repo/store"
)

// A key holds either a value or a reader's ticket. A value begins with the replication id of the
// server that took it, and is believed only while the server still has that id: a restart or a
// failover, which may bring back deleted values, changes it.

const (
	tagLength = 12
	ticketTTL = 10 * time.Second
	valueTTL  = time.Hour

	// Few pipelines make for long ones, and Redis spends most of its time on system calls.
	pipelines    = 2
	pipelineKeys = 1000

	// fillScript replaces whatever the reader saw, unless an invalidation has removed that since.
	fillScript = `if redis.call('GET',KEYS[1])==ARGV[1] then redis.call('SET',KEYS[1],ARGV[2],'EX',ARGV[3]) end`
)

// A call asks the pipelines to read some slots or, if nobody waits for it, to fill them.
type call struct {
	slots []cache.Slot
	done  chan struct{}
}

var _ cache.Shared = (*Client)(nil)

func (c *Client) name(key cache.Key) string {
	name := append(make([]byte, 0, 96), c.prefix...)
	name = append(strconv.AppendInt(name, key.Kind, 10), ':')
	name = append(strconv.AppendInt(name, int64(key.A), 36), ':')
	return string(strconv.AppendInt(name, int64(key.B), 36))
}

// Get implements [cache.Shared]. Concurrent calls share a pipeline.
func (c *Client) Get(ctx context.Context, keys []cache.Key) []cache.Slot {
	read := &call{slots: make([]cache.Slot, len(keys)), done: make(chan struct{})}
	for i, key := range keys {
		read.slots[i].Key = key
	}
	if c.submit(read) {
		select {
		case <-read.done:
			return read.slots
		case <-ctx.Done():
		case <-c.ctx.Done():
		}
	}
	return make([]cache.Slot, len(keys))
}

// Fill implements [cache.Shared].
func (c *Client) Fill(slots []cache.Slot) { c.submit(&call{slots: slots}) }

func (c *Client) submit(call *call) bool {
	if !c.listening.Load() {
		return false
	}
	select {
	case c.calls <- call:
		return true
	default:
		return false
	}
}

func (c *Client) runPipelines() {
	for {
		var calls []*call
		select {
		case first := <-c.calls:
			calls = append(calls, first)
		case <-c.ctx.Done():
			return
		}
	gather:
		for keys := len(calls[0].slots); keys < pipelineKeys; {
			select {
			case next := <-c.calls:
				calls, keys = append(calls, next), keys+len(next.slots)
			default:
				break gather
			}
		}
		if c.listening.Load() {
			c.exchange(calls)
		}
		for _, call := range calls {
			if call.done != nil {
				close(call.done)
			}
		}
	}
}

// A serverBatch is one pipeline to one server. It asks for the replication id on the same
// connection as the values, so no restart can come between them.
type serverBatch struct {
	pipe   redis.Pipeliner
	slots  []*cache.Slot
	values []*redis.Cmd
}

func (c *Client) exchange(calls []*call) {
	ctx, cancel := context.WithTimeout(c.ctx, timeout)
	defer cancel()
	ticket := c.ticketPrefix + strconv.FormatUint(c.tickets.Add(1), 36)
	var batches []*serverBatch
	byServer := map[*redis.Client]*serverBatch{}
	for _, call := range calls {
		for i := range call.slots {
			slot := &call.slots[i]
			name := c.name(slot.Key)
			server, err := c.serverOf(ctx, name)
			if err != nil {
				continue
			}
			batch := byServer[server]
			if batch == nil {
				batch = &serverBatch{pipe: server.Pipeline()}
				byServer[server], batches = batch, append(batches, batch)
			}
			if call.done == nil {
				tag, seen := slot.Ticket[:tagLength], slot.Ticket[tagLength:]
				ttl := valueTTL + rand.N(valueTTL/4)
				batch.pipe.Eval(ctx, fillScript, []string{name}, seen, tag+string(slot.Value), int(ttl.Seconds()))
				continue
			}
			batch.slots = append(batch.slots, slot)
			batch.values = append(batch.values, batch.pipe.Do(ctx, "set", name, ticket, "nx", "get", "ex", int(ticketTTL.Seconds())))
		}
	}
	// One server's failure must not cancel the others, so it is not passed on.
	_ = store.Spread(ctx, batches, len(batches), func(ctx context.Context, batch *serverBatch) error {
		if !batch.run(ctx, ticket) {
			c.reloadTopology()
		}
		return nil
	})
}

func (c *Client) serverOf(ctx context.Context, name string) (*redis.Client, error) {
	if cluster, ok := c.redis.(*redis.ClusterClient); ok {
		return cluster.MasterForKey(ctx, name)
	}
	return c.redis.(*redis.Client), nil
}

func (b *serverBatch) run(ctx context.Context, ticket string) (ok bool) {
	info := b.pipe.Info(ctx, "replication")
	_, _ = b.pipe.Exec(ctx) // each command is checked below
	_, id, found := strings.Cut(info.Val(), "master_replid:")
	if !found {
		return false
	}
	tag := id[:tagLength]
	ok = true
	for i, slot := range b.slots {
		switch seen, err := b.values[i].Text(); {
		case failed(err):
			ok = false
		case err != nil:
			slot.Ticket = tag + ticket
		case strings.HasPrefix(seen, tag):
			slot.Hit, slot.Value = true, []byte(seen[tagLength:])
		default:
			slot.Ticket = tag + seen
		}
	}
	return ok
}
