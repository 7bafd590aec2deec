package repo

import (
	"context"
	"slices"
	"strconv"

	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/store"
)

// While a list has room to spare, a slot takes no conditional write. Each version of the list's
// [slots] has a short queue. A writer joins it and then reads it, so the last of any who race sees
// them all. Whoever changes the row first closes the queue and then reads it, so they see every
// writer who did not see that.
type queued struct {
	// Queue is the list's name and the version of its row.
	Queue string
	// Other is closedQueue, or the person to whom a tie may start. Base is their pair's version.
	Other model.ID
	Base  model.Time
}

var slotQueues = store.Plain("slot_queues", func(c *store.Columns, q *queued) {
	store.Text(c.Partition, "queue", &q.Queue)
	store.Int(c.Clustering, "other_id", &q.Other)
	store.Int(c.Value, "pair_version", &q.Base)
})

const (
	queueLength = 16
	// roomToSpare is also for those who find the queue too long, who would otherwise wait for each other.
	roomToSpare          = 4 * queueLength
	closedQueue model.ID = 0
	// closedFor outlasts any writer who could still join. The relay has fenced a slower one.
	closedFor = model.Day
)

func (s *slots) queue() queued {
	return queued{Queue: s.List + "/" + strconv.FormatInt(int64(s.Version), 10)}
}

// joinQueue reports false if the slot must be taken from the row instead.
func (r *Repo) joinQueue(ctx context.Context, want reservation) (bool, error) {
	s, err := slotTable.Get(ctx, r.db, slotsOf(want.user, want.tie))
	if limit, _ := r.Limits.Of(want.tie); err != nil || s.taken()+roomToSpare > limit {
		return false, err
	}
	own := queued{s.queue().Queue, want.other, want.base}
	if err := r.db.Write(ctx, []store.Write{slotQueues.Put(own, want.base+1)}); err != nil {
		return false, err
	}
	queue, err := slotQueues.Partition(ctx, r.db, own)
	return len(queue) > 0 && len(queue) <= queueLength && queue[0].Other != closedQueue, err
}

// addQueued moves a row's queue into it, and returns what that held.
func (r *Repo) addQueued(ctx context.Context, s *slots) ([]queued, error) {
	queue, err := slotQueues.Partition(ctx, r.db, s.queue())
	queue = slices.DeleteFunc(queue, func(q queued) bool { return q.Other == closedQueue })
	for _, q := range queue {
		s.add(q.Other, q.Base)
	}
	return queue, err
}

// changeSlots is the only way to change a list's row. change is given the row with its queue added.
// If it refuses, a queue is still moved, or writers would go on joining it for ever.
func (r *Repo) changeSlots(ctx context.Context, key slots, change func(*slots) error) error {
	var (
		moved   []queued
		refusal error
	)
	_, err := slotTable.Update(ctx, r.db, key, func(s *slots) (_ bool, err error) {
		if err := r.db.Write(ctx, []store.Write{slotQueues.Put(s.queue(), r.Now()).Expiring(closedFor)}); err != nil {
			return false, err
		}
		if moved, err = r.addQueued(ctx, s); err != nil {
			return false, err
		}
		refusal = change(s)
		return refusal == nil || len(moved) > 0, nil
	})
	if err != nil {
		return err
	}
	// Nobody counts these any more, so a failure only leaves litter.
	_ = r.db.Write(ctx, model.Map(moved, func(q queued) store.Write { return slotQueues.Delete(q, store.LastStamp) }))
	return refusal
}
