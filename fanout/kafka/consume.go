package kafka

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	"github.com/segmentio/kafka-go"

	"github.com/kith/kith/repo/outbox"
	"github.com/kith/kith/repo/store"
)

// Consume passes this process's share of the events to handle, until ctx ends.
func (b *Bus) Consume(ctx context.Context, handle outbox.Handler) {
	var lanes sync.WaitGroup
	for lane := range outbox.Lanes {
		lanes.Go(func() { b.consume(ctx, b.topic(lane), handle) })
	}
	lanes.Wait()
}

func (b *Bus) consume(ctx context.Context, topic string, handle outbox.Handler) {
	reader := kafka.NewReader(kafka.ReaderConfig{
		Brokers:               b.Brokers,
		GroupID:               topic,
		Topic:                 topic,
		QueueCapacity:         2 * batchSize,
		MaxWait:               500 * time.Millisecond,
		ReadBackoffMax:        500 * time.Millisecond,
		HeartbeatInterval:     time.Second,
		SessionTimeout:        8 * time.Second, // how long a killed worker stalls its partitions
		RebalanceTimeout:      8 * time.Second,
		JoinGroupBackoff:      250 * time.Millisecond,
		WatchPartitionChanges: true,
		ErrorLogger:           kafka.LoggerFunc(func(format string, args ...any) { b.Log.Debug(fmt.Sprintf(format, args...)) }),
	})
	defer reader.Close()

	fetched := make(chan kafka.Message, batchSize)
	go func() {
		defer close(fetched)
		for ctx.Err() == nil {
			if message, err := reader.FetchMessage(ctx); err == nil {
				fetched <- message
			} else if store.Sleep(ctx, time.Second) == nil {
				b.Log.Warn("reading from Kafka failed, and will be retried", "topic", topic, "error", err)
			}
		}
	}()
	for first := range fetched {
		batch := []kafka.Message{first}
		for len(batch) < batchSize && len(fetched) > 0 {
			batch = append(batch, <-fetched)
		}
		events := b.decode(batch)
		// A later commit would cover this batch too, so nothing moves on until it is handled.
		if b.persist(ctx, "handling events", func() error { return handle(ctx, events) }) {
			b.persist(ctx, "committing offsets", func() error { return reader.CommitMessages(ctx, batch...) })
		}
	}
}

// persist repeats step until it succeeds, and reports false if ctx ends first.
func (b *Bus) persist(ctx context.Context, what string, step func() error) bool {
	for try := 0; ctx.Err() == nil; try++ {
		err := step()
		if err == nil {
			return true
		}
		if store.Sleep(ctx, 500*time.Millisecond) == nil && try == 0 {
			b.Log.Warn(what+" failed, and will be retried", "error", err)
		}
	}
	return false
}

func (b *Bus) decode(messages []kafka.Message) (events []outbox.Event) {
	for _, message := range messages {
		var wire wireEvent
		if err := json.Unmarshal(message.Value, &wire); err != nil {
			b.Log.Error("skipping a message that is not an event", "topic", message.Topic, "partition", message.Partition, "offset", message.Offset)
			continue
		}
		events = append(events, wire.event())
	}
	return events
}
