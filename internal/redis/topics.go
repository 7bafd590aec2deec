package redis

import (
	"context"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/kith/kith/repo/store"
)

const (
	publicationsQueued = 4096
	publishTries       = 8
)

// Topics is pub/sub on channels that come and go. It uses classic channels, since the driver
// follows a sharded subscription on only one server of a Cluster.
type Topics struct {
	client       *Client
	prefix       string
	publications chan publication
	changed      chan struct{}

	mu     sync.Mutex
	topics map[string]*subscription
	// changes holds the channels to subscribe to, or if false to unsubscribe from.
	changes map[string]bool
}

type publication struct {
	channel string
	payload []byte
}

type subscription struct {
	subscribers int
	// awaited is closed once the subscription is confirmed, or its subscribers stop waiting for that.
	awaited chan struct{}
}

// Topics returns pub/sub that does nothing until [Topics.Run].
func (c *Client) Topics() *Topics {
	return &Topics{
		client: c, prefix: c.prefix + "t:",
		publications: make(chan publication, publicationsQueued), changed: make(chan struct{}, 1),
		topics: map[string]*subscription{}, changes: map[string]bool{},
	}
}

// Publish queues a payload, or drops it if Redis is too far behind.
func (t *Topics) Publish(topic string, payload []byte) {
	select {
	case t.publications <- publication{t.prefix + topic, payload}:
	default:
	}
}

// Subscribe waits until the topic is heard, unless Redis is down.
func (t *Topics) Subscribe(topic string) (unsubscribe func()) {
	t.mu.Lock()
	s := t.topics[topic]
	if s == nil {
		s = &subscription{awaited: make(chan struct{})}
		t.topics[topic] = s
		t.change(topic, true)
	}
	s.subscribers++
	t.mu.Unlock()

	if t.client.listening.Load() {
		select {
		case <-s.awaited:
		case <-time.After(timeout):
		}
	}
	t.endWait(topic)
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		if s.subscribers--; s.subscribers == 0 {
			delete(t.topics, topic)
			t.change(topic, false)
		}
	}
}

// endWait reports whether the topic's subscribers had gone on already.
func (t *Topics) endWait(topic string) (late bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	s := t.topics[topic]
	if s == nil {
		return false
	}
	select {
	case <-s.awaited:
		return true
	default:
		close(s.awaited)
		return false
	}
}

func (t *Topics) change(topic string, wanted bool) {
	t.changes[t.prefix+topic] = wanted
	select {
	case t.changed <- struct{}{}:
	default:
	}
}

// Run publishes and listens until ctx ends. It calls hear with each payload, and with nil once a
// topic is heard again after a break.
func (t *Topics) Run(ctx context.Context, hear func(topic string, payload []byte)) {
	pubsub := t.client.redis.Subscribe(ctx)
	var running sync.WaitGroup
	defer running.Wait()
	running.Go(func() { t.publishAll(ctx) })
	running.Go(func() {
		defer pubsub.Close()
		t.applyChanges(ctx, pubsub)
	})
	for heard := range pubsub.ChannelWithSubscriptions(redis.WithChannelSize(publicationsQueued)) {
		switch heard := heard.(type) {
		case *redis.Message:
			hear(strings.TrimPrefix(heard.Channel, t.prefix), []byte(heard.Payload))
		case *redis.Subscription:
			if topic := strings.TrimPrefix(heard.Channel, t.prefix); heard.Kind == "subscribe" && t.endWait(topic) {
				hear(topic, nil)
			}
		}
	}
}

// applyChanges ignores failures: the driver remembers what is wanted, and asks again on reconnecting.
func (t *Topics) applyChanges(ctx context.Context, pubsub *redis.PubSub) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-t.changed:
		}
		channels := map[bool][]string{}
		t.mu.Lock()
		for channel, wanted := range t.changes {
			channels[wanted] = append(channels[wanted], channel)
		}
		clear(t.changes)
		t.mu.Unlock()
		if len(channels[true]) > 0 && pubsub.Subscribe(ctx, channels[true]...) != nil {
			// The driver may have reconnected before it noted these channels.
			_ = pubsub.Subscribe(ctx, channels[true]...)
		}
		if len(channels[false]) > 0 {
			_ = pubsub.Unsubscribe(ctx, channels[false]...)
		}
	}
}

func (t *Topics) publishAll(ctx context.Context) {
	for {
		var batch []publication
		select {
		case <-ctx.Done():
			return
		case first := <-t.publications:
			batch = append(batch, first)
		}
		for range len(t.publications) {
			batch = append(batch, <-t.publications)
		}
		queue := func(pipe redis.Pipeliner) {
			for _, p := range batch {
				pipe.Publish(ctx, p.channel, p.payload)
			}
		}
		for try := 1; t.client.pipelined(ctx, queue) != nil && try < publishTries; try++ {
			if store.Backoff(ctx, try) != nil {
				return
			}
		}
	}
}
