package redis

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/kith/kith/internal/model"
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

	// fillScript replaces whatever the reader saw, unless an invalidation has removed that since.
	fillScript = `for i,key in ipairs(KEYS) do
	if redis.call('GET',key)==ARGV[2*i] then redis.call('SET',key,ARGV[2*i+1],'EX',ARGV[1]) end
end`
)

var _ cache.Shared = (*Client)(nil)

func (c *Client) name(key cache.Key) string {
	name := append(make([]byte, 0, 96), c.prefix...)
	name = append(strconv.AppendInt(name, key.Kind, 16), ':')
	name = append(strconv.AppendInt(name, int64(key.A), 32), ':')
	return string(strconv.AppendInt(name, int64(key.B), 32))
}

// Get implements [cache.Shared]. Only the keys that hold nothing take a second exchange, for a ticket.
func (c *Client) Get(unanswered []*cache.Slot) {
	for _, batcher := range [...]*store.Batcher[*cache.Slot]{&c.reads, &c.claims} {
		if len(unanswered) == 0 || !c.listening.Load() || batcher.Add(unanswered...).Err() != nil {
			break
		}
		unanswered = slices.DeleteFunc(unanswered, func(slot *cache.Slot) bool { return slot.Hit || slot.Ticket != "" })
	}
}

// Fill implements [cache.Shared].
func (c *Client) Fill(slots []*cache.Slot) {
	if c.listening.Load() {
		c.fills.Add(slots...)
	}
}

// A group is slots that one command can take: any on a single server, but only one in a Cluster.
type group struct {
	slots []*cache.Slot
	names []string
}

// A step adds the commands for a group to a pipeline. What it returns takes in their answers, given
// the server's tag.
type step func(context.Context, redis.Pipeliner, group) func(tag string)

// batcher runs a step for all its callers at once, in one pipeline to each server.
func (c *Client) batcher(s step) store.Batcher[*cache.Slot] {
	return store.Batcher[*cache.Slot]{Limit: pipelineKeys, Send: func(slots []*cache.Slot) error {
		ctx, cancel := context.WithTimeout(c.ctx, timeout)
		defer cancel()
		byServer := c.groupByServer(ctx, slots)
		return store.Spread(ctx, slices.Collect(maps.Keys(byServer)), len(byServer), func(ctx context.Context, server *redis.Client) error {
			if _, failing := c.failing.Load(server); !failing && exchange(ctx, server, byServer[server], s) != nil {
				c.passOver(server)
			}
			return nil // its slots stay unanswered, and the other servers' are none the worse
		})
	}}
}

// passOver leaves a server out of every batch until it answers again. One that hangs would otherwise
// hold each of them up for the whole timeout, with all the callers whose keys are elsewhere.
func (c *Client) passOver(server *redis.Client) {
	if _, already := c.failing.LoadOrStore(server, struct{}{}); already {
		return
	}
	go func() {
		defer c.failing.Delete(server)
		for {
			c.reloadTopology()
			// The driver closes the client of a server that has left the Cluster.
			if err := server.Ping(c.ctx).Err(); err == nil || errors.Is(err, redis.ErrClosed) || store.Sleep(c.ctx, retryEvery) != nil {
				return
			}
		}
	}()
}

func (c *Client) groupByServer(ctx context.Context, slots []*cache.Slot) map[*redis.Client][]group {
	names := model.Map(slots, func(slot *cache.Slot) string { return c.name(slot.Key) })
	cluster, clustered := c.redis.(*redis.ClusterClient)
	if !clustered {
		return map[*redis.Client][]group{c.redis.(*redis.Client): {{slots, names}}}
	}
	byServer := map[*redis.Client][]group{}
	for i, name := range names {
		if server, err := cluster.MasterForKey(ctx, name); err == nil {
			byServer[server] = append(byServer[server], group{slots[i : i+1], names[i : i+1]})
		}
	}
	return byServer
}

// exchange asks for the replication id on the same connection as the values, so no restart can come
// between them.
func exchange(ctx context.Context, server *redis.Client, groups []group, s step) error {
	pipe := server.Pipeline()
	answers := model.Map(groups, func(g group) func(string) { return s(ctx, pipe, g) })
	info := pipe.Info(ctx, "replication")
	err := run(ctx, pipe)
	if _, id, found := strings.Cut(info.Val(), "master_replid:"); found {
		for _, takeIn := range answers {
			takeIn(id[:tagLength])
		}
	}
	return err
}

func read(ctx context.Context, pipe redis.Pipeliner, g group) func(string) {
	values := pipe.MGet(ctx, g.names...)
	return func(tag string) {
		for i, value := range values.Val() {
			if seen, ok := value.(string); ok {
				answer(g.slots[i], tag, seen)
			}
		}
	}
}

// sentOnce is a command that the driver does not repeat on a new connection. A claim that had landed
// would bring its ticket back after an invalidation, for any reader who saw it to fill with an old value.
type sentOnce struct{ *redis.Cmd }

func (sentOnce) NoRetry() bool { return true }

func (c *Client) claim(ctx context.Context, pipe redis.Pipeliner, g group) func(string) {
	ticket := c.ticketPrefix + strconv.FormatUint(c.tickets.Add(1), 36)
	before := model.Map(g.names, func(name string) *redis.Cmd {
		set := redis.NewCmd(ctx, "set", name, ticket, "nx", "get", "ex", int(ticketTTL.Seconds()))
		_ = pipe.Process(ctx, sentOnce{set}) // it only queues
		return set
	})
	return func(tag string) {
		for i, slot := range g.slots {
			if seen, err := before[i].Text(); !failed(err) {
				answer(slot, tag, cmp.Or(seen, ticket))
			}
		}
	}
}

// answer takes anything but a value of this server's for a ticket.
func answer(slot *cache.Slot, tag, seen string) {
	if value, hit := strings.CutPrefix(seen, tag); hit {
		slot.Hit, slot.Value = true, value
	} else {
		slot.Ticket = tag + seen
	}
}

func fill(ctx context.Context, pipe redis.Pipeliner, g group) func(string) {
	args := []any{int((valueTTL + rand.N(valueTTL/4)).Seconds())}
	for _, slot := range g.slots {
		tag, seen := slot.Ticket[:tagLength], slot.Ticket[tagLength:]
		args = append(args, seen, tag+slot.Value)
	}
	pipe.Eval(ctx, fillScript, g.names, args...)
	return func(string) {}
}
