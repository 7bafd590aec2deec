package cache

import (
	"context"
	"errors"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/store"
)

func key(id model.ID) Key { return Key{Kind: 1, A: id} }

// gated loads each key as the next value that it is sent, or fails if that is negative.
func gated(values <-chan int) *Kind[model.ID, int] {
	return &Kind[model.ID, int]{
		Key:    key,
		Fields: func(s *store.Section, v *int) { store.Int(s, "value", v) },
		Load: func(_ context.Context, _ store.Engine, ids []model.ID) ([]int, error) {
			value := <-values
			if value < 0 {
				return nil, errors.New("the store is down")
			}
			return model.Map(ids, func(model.ID) int { return value }), nil
		},
	}
}

func expect(ctx context.Context, t *testing.T, c *Cache, kind *Kind[model.ID, int], want int) {
	if got, err := kind.Get(ctx, c, 1); (err != nil) != (want < 0) || err == nil && *got != want {
		t.Errorf("got %v, %v, want %d", got, err, want)
	}
}

func TestConcurrentMissesShareOneLoadAndAFailureIsNotKept(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		values, c := make(chan int), New(nil, nil, 1<<20)
		for _, value := range []int{-1, 7} {
			var readers sync.WaitGroup
			for range 20 {
				readers.Go(func() { expect(t.Context(), t, c, gated(values), value) })
			}
			synctest.Wait()
			values <- value // a second load would block for ever
			readers.Wait()
		}
		expect(t.Context(), t, c, gated(values), 7)
	})
}

func TestAReadAfterAnInvalidationDoesNotJoinOrKeepAnEarlierLoad(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		old, fresh, c := make(chan int), make(chan int, 1), New(nil, nil, 1<<20)
		go expect(t.Context(), t, c, gated(old), 1)
		synctest.Wait()
		c.Drop([]Key{key(1)})
		fresh <- 2
		expect(t.Context(), t, c, gated(fresh), 2)
		old <- 1
		synctest.Wait()
		expect(t.Context(), t, c, gated(nil), 2)
	})
}

func TestSlowLoadsEndAtTheCallersDeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		slow, c := gated(nil), New(nil, nil, 1<<20)
		slow.Load = func(ctx context.Context, _ store.Engine, _ []model.ID) ([]int, error) {
			return []int{7}, store.Sleep(ctx, 4*time.Second)
		}
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
		defer cancel()
		started := time.Now()
		for _, want := range []int{7, 7, -1} {
			expect(ctx, t, c, slow, want)
			c.DropAll()
		}
		if took := time.Since(started); took != 10*time.Second {
			t.Errorf("the loads took %v", took)
		}
	})
}

func TestAWatchWakesOnlyForWhatItRead(t *testing.T) {
	values, c := make(chan int, 1), New(nil, nil, 1<<20)
	values <- 1
	watch := c.Watch()
	expect(watch.Track(t.Context()), t, c, gated(values), 1)
	woken := func(id model.ID) bool {
		c.Drop([]Key{key(id)})
		select {
		case <-watch.Changed():
			return true
		default:
			return false
		}
	}
	if woken(2) || !woken(1) {
		t.Error("the watch did not wake for exactly its own key")
	}
	if watch.Reset(); woken(1) || len(c.watchers) > 0 {
		t.Error("the watch outlived its reset")
	}
}
