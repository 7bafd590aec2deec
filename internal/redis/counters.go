package redis

import (
	"context"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/kith/kith/repo/cache"
)

var _ cache.Counters = (*Client)(nil)

func (c *Client) counter(name string) string { return c.prefix + "n:" + name }

// Count implements [cache.Counters].
func (c *Client) Count(ctx context.Context, name string, by int, window time.Duration) (int, time.Duration, error) {
	var count *redis.IntCmd
	var left *redis.DurationCmd
	err := c.pipelined(ctx, func(pipe redis.Pipeliner) {
		count = pipe.IncrBy(ctx, c.counter(name), int64(by))
		pipe.Do(ctx, "pexpire", c.counter(name), window.Milliseconds(), "nx")
		left = pipe.PTTL(ctx, c.counter(name))
	})
	return int(count.Val()), left.Val(), err
}

// Raise implements [cache.Counters].
func (c *Client) Raise(ctx context.Context, name string, ttl time.Duration) (bool, error) {
	var before *redis.StatusCmd
	err := c.pipelined(ctx, func(pipe redis.Pipeliner) {
		before = pipe.SetArgs(ctx, c.counter(name), 1, redis.SetArgs{TTL: ttl, Get: true})
	})
	return before.Val() != "", err
}

// Raised implements [cache.Counters].
func (c *Client) Raised(ctx context.Context, names []string) ([]bool, error) {
	found := make([]*redis.IntCmd, len(names))
	err := c.pipelined(ctx, func(pipe redis.Pipeliner) {
		for i, name := range names {
			found[i] = pipe.Exists(ctx, c.counter(name))
		}
	})
	raised := make([]bool, len(names))
	for i := range raised {
		raised[i] = found[i].Val() > 0
	}
	return raised, err
}
