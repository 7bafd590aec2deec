package kafka

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/segmentio/kafka-go"
	"golang.org/x/sync/errgroup"

	"github.com/kith/kith/repo/outbox"
	"github.com/kith/kith/repo/store"
)

// handledAtOnce bounds a batch. A worker that is behind delivers posts the faster the more it takes, but
// jobs share no writes.
var handledAtOnce = [outbox.Lanes]int{outbox.Changes: 2000, outbox.Jobs: batchSize}

// Consume passes this process's share of the events to handle, until ctx ends.
func (b *Bus) Consume(ctx context.Context, handle outbox.Handler) error {
	lanes, ctx := errgroup.WithContext(ctx)
	for lane := range outbox.Lanes {
		lanes.Go(func() error { return b.consume(ctx, lane, handle) })
	}
	return lanes.Wait()
}

// consume works one generation of the group at a time, and commits through that one alone. A worker
// that has lost a partition would otherwise move its new owner's offset back.
func (b *Bus) consume(ctx context.Context, lane outbox.Lane, handle outbox.Handler) error {
	topic := b.topic(lane)
	group, err := kafka.NewConsumerGroup(kafka.ConsumerGroupConfig{
		ID:                    topic,
		Brokers:               b.Brokers,
		Dialer:                b.dialer,
		Topics:                []string{topic},
		HeartbeatInterval:     time.Second,
		SessionTimeout:        8 * time.Second, // how long a killed worker stalls its partitions
		RebalanceTimeout:      8 * time.Second,
		JoinGroupBackoff:      250 * time.Millisecond,
		WatchPartitionChanges: true,
		ErrorLogger:           b.driverLog(),
	})
	if err != nil {
		return err
	}
	defer group.Close()
	var generation *kafka.Generation
	for b.persist(ctx, "joining the group", func() (err error) {
		generation, err = group.Next(ctx)
		return err
	}) {
		s := share{b, generation, topic, make(chan kafka.Message, handledAtOnce[lane])}
		for _, assignment := range generation.Assignments[topic] {
			generation.Start(func(ctx context.Context) { s.fetch(ctx, assignment) })
		}
		generation.Start(func(ctx context.Context) { s.work(ctx, handle) })
	}
	return nil
}

func (b *Bus) driverLog() kafka.Logger {
	return kafka.LoggerFunc(func(format string, args ...any) { b.Log.Debug(fmt.Sprintf(format, args...)) })
}

// A share is the partitions of a topic that one generation gave this process.
type share struct {
	*Bus
	generation *kafka.Generation
	topic      string
	fetched    chan kafka.Message
}

// fetch ends the generation if it returns early, and the next one starts from the last commit.
func (s share) fetch(ctx context.Context, assignment kafka.PartitionAssignment) {
	reader := kafka.NewReader(kafka.ReaderConfig{
		Brokers: s.Brokers, Dialer: s.dialer, Topic: s.topic, Partition: assignment.ID,
		MaxWait: 500 * time.Millisecond, ReadBackoffMax: 500 * time.Millisecond, ReadLagInterval: -1, ErrorLogger: s.driverLog(),
	})
	defer reader.Close()
	if reader.SetOffset(assignment.Offset) != nil {
		return
	}
	var message kafka.Message
	for s.persist(ctx, "reading from Kafka", func() (err error) {
		message, err = reader.FetchMessage(ctx)
		return err
	}) {
		select {
		case s.fetched <- message:
		case <-ctx.Done():
		}
	}
}

func (s share) work(ctx context.Context, handle outbox.Handler) {
	for {
		batch := store.Take(ctx, s.fetched, cap(s.fetched))
		if batch == nil {
			return
		}
		events, next := s.decode(batch), map[int]int64{}
		for _, message := range batch {
			next[message.Partition] = message.Offset + 1
		}
		// A later commit would cover this batch too, so nothing moves on until it is handled.
		if s.persist(ctx, "handling events", func() error { return handle(ctx, events) }) {
			s.persist(ctx, "committing offsets", func() error { return s.generation.CommitOffsets(map[string]map[int]int64{s.topic: next}) })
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
		events = append(events, wire.event(message.Headers))
	}
	return events
}
