package repo

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/store"
	"github.com/kith/kith/repo/store/storefault"
)

const slotOwner model.ID = 1

// process is all of a repo that slots need. Each has its own turns.
func process(db store.Engine, limit int) *Repo {
	return &Repo{Now: model.Now, Limits: &model.Limits{Friends: limit}, db: db, turns: newTurns()}
}

// trySlot gives up where reserve would wait for a rival.
func trySlot(ctx context.Context, db store.Engine, limit int, other model.ID) (bool, error) {
	err := process(db, limit).tryReserving(ctx, reservation{slotOwner, other, model.Friend, 0})
	if _, waits := errors.AsType[undecided](err); waits {
		return false, nil
	}
	return true, err
}

func (t bulkTrial) reserved() []model.ID {
	s, err := slotTable.Get(t.Context(), t.db, slotsOf(slotOwner, model.Friend))
	t.check(err)
	_, err = process(t.db, 0).addQueued(t.Context(), &s)
	t.check(err)
	return s.Reserved
}

func TestRacingProcessesTakeNoMoreSlotsThanThereAre(t *testing.T) {
	const limit = roomToSpare + 2*queueLength + 8
	for _, atOnce := range []int{1, 3, queueLength, 3 * limit} {
		trial := newBulkTrial(t)
		others := model.Map(indices(make([]int, 3*limit)), func(i int) model.ID { return slotOwner + 1 + model.ID(i) })
		took, err := store.Gather(t.Context(), others, atOnce, func(ctx context.Context, other model.ID) (bool, error) {
			return trySlot(ctx, trial.db, limit, other)
		})
		trial.check(err)
		reserved, winners := trial.reserved(), 0
		for i, other := range others {
			if took[i] {
				if winners++; !slices.Contains(reserved, other) {
					t.Errorf("%d at once: the slot of %d is not on record", atOnce, other)
				}
			}
		}
		if winners > limit || atOnce == 1 && winners != limit {
			t.Errorf("%d at once took %d of %d slots", atOnce, winners, limit)
		}
	}
}

func TestAWriterWhoJoinsAClosedQueueGetsNoSlotByIt(t *testing.T) {
	const limit = roomToSpare
	trial := newBulkTrial(t)
	var faults storefault.Injector
	// While its first write is on the way, others take every slot.
	faults.Inject(func([]store.Write) storefault.Fault {
		faults.Inject(nil)
		for other := range model.ID(limit) {
			_, err := trySlot(t.Context(), trial.db, limit, 100+other)
			trial.check(err)
		}
		return storefault.None
	})
	took, err := trySlot(t.Context(), faults.Wrap(trial.db), limit, 2)
	if trial.check(err); took || len(trial.reserved()) != limit {
		t.Errorf("it took a slot: %t, and %d are reserved", took, len(trial.reserved()))
	}
}

func TestAListWithRoomTakesFewConditionalWrites(t *testing.T) {
	trial, versions := newBulkTrial(t), map[model.Time]bool{}
	for other := range model.ID(3 * queueLength) {
		_, err := trySlot(t.Context(), trial.db, 1000, 2+other)
		trial.check(err)
		s, err := slotTable.Get(t.Context(), trial.db, slotsOf(slotOwner, model.Friend))
		trial.check(err)
		versions[s.Version] = true
	}
	if len(versions) != 3 {
		t.Errorf("the row had %d versions", len(versions))
	}
}

func TestRefusedWritersDoNotPileUpInAQueue(t *testing.T) {
	const limit = roomToSpare
	trial, key := newBulkTrial(t), slotsOf(slotOwner, model.Friend)
	// More writers than there are slots have found the first queue too long, all at once.
	for other := range model.ID(limit + 1) {
		trial.check(trial.db.Write(t.Context(), []store.Write{slotQueues.Put(queued{key.queue().Queue, 100 + other, 0}, 1)}))
	}
	for other := range model.ID(50) {
		took, err := trySlot(t.Context(), trial.db, limit, 1000+other)
		if trial.check(err); took {
			t.Fatal("it took a slot past the limit")
		}
	}
	if reserved := len(trial.reserved()); reserved != limit+2 {
		t.Errorf("%d are reserved, where only the first refused writer should have joined", reserved)
	}
}
