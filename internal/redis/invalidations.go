package redis

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/cache"
	"github.com/kith/kith/repo/store"
)

// Invalidations travel on one sharded channel, so one server orders them all. A subscriber's ping
// is answered behind every message published before it, which proves that the subscriber has
// caught up; and messages are lost only with the connection, which the subscriber notices.

const pingInterval = cache.Lease / 4

func (c *Client) channel() string { return c.prefix + "invalidations" }

func keyList(s *store.Section, keys *[]cache.Key) { store.Each(s, keys, cache.KeyFields) }

// Invalidate implements [cache.Shared].
func (c *Client) Invalidate(ctx context.Context, keys []cache.Key) error {
	return c.invalidations.Add(keys...).Wait(ctx)
}

func (c *Client) invalidate(keys []cache.Key) error {
	ctx, cancel := context.WithTimeout(c.ctx, 3*timeout)
	defer cancel()
	announce := func(pipe redis.Pipeliner) { pipe.SPublish(ctx, c.channel(), store.Marshal(&keys, keyList)) }
	if _, clustered := c.redis.(*redis.ClusterClient); !clustered {
		return c.pipelined(ctx, func(pipe redis.Pipeliner) {
			pipe.Del(ctx, model.Map(keys, c.name)...)
			announce(pipe)
		})
	}
	// The keys are on other servers than the channel, and must be gone before anyone reloads them.
	for _, composites := range []bool{false, true} {
		err := c.pipelined(ctx, func(pipe redis.Pipeliner) {
			for _, key := range keys {
				if key.Composite() == composites {
					pipe.Del(ctx, c.name(key))
				}
			}
		})
		if err != nil {
			return err
		}
	}
	return c.pipelined(ctx, announce)
}

// Listen keeps the memory of to in step with every other process, until the client is closed. It
// returns once the first subscription stands, or with the reason why it failed.
func (c *Client) Listen(to *cache.Cache) error {
	first := make(chan error, 1)
	report := func(err error) {
		select {
		case first <- err:
		default:
		}
	}
	c.running.Go(func() {
		for {
			err := c.subscribe(to, func() { report(nil) })
			report(err)
			if c.listening.Swap(false) && c.ctx.Err() == nil {
				c.log.Warn("lost Redis: reading from the store until it is back", "error", err)
			}
			c.reloadTopology()
			if store.Sleep(c.ctx, retryEvery) != nil {
				return
			}
		}
	})
	if err := <-first; err != nil {
		return fmt.Errorf("cannot subscribe to Redis, which must be version 7 or later: %w", err)
	}
	return nil
}

func (c *Client) subscribe(to *cache.Cache, caughtUp func()) error {
	started := time.Now()
	ctx, cancel := context.WithCancel(c.ctx)
	subscription := c.redis.SSubscribe(ctx, c.channel())
	var pinger sync.WaitGroup
	defer pinger.Wait()
	defer cancel()
	pinger.Go(func() {
		defer subscription.Close()
		for subscription.Ping(ctx, strconv.FormatInt(int64(time.Since(started)), 10)) == nil {
			if store.Sleep(ctx, pingInterval) != nil {
				return
			}
		}
	})

	for subscribed := false; ; {
		message, err := subscription.ReceiveTimeout(ctx, 2*timeout)
		if err != nil {
			return err
		}
		switch message := message.(type) {
		case *redis.Subscription:
			// A second one means that the driver reconnected, or the channel moved away.
			if subscribed {
				return errors.New("the subscription was interrupted")
			}
			subscribed = true
			to.DropAll()
		case *redis.Message:
			var keys []cache.Key
			if err := store.Unmarshal([]byte(message.Payload), &keys, keyList); err != nil {
				return err
			}
			to.Drop(keys)
		case *redis.Pong:
			sent, err := strconv.ParseInt(message.Payload, 10, 64)
			if err != nil || !subscribed {
				return errors.New("the subscription was not confirmed")
			}
			to.CaughtUp(started.Add(time.Duration(sent)))
			c.listening.Store(true)
			caughtUp()
		}
	}
}
