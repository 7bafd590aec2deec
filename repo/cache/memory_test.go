package cache

import (
	"context"
	"math/rand/v2"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/maypok86/otter/v2"

	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/store"
)

func TestPackedMemoryHasTheLatestValueOrNone(t *testing.T) {
	random, p, latest := rand.New(rand.NewPCG(1, 0)), newPacked(1<<18), map[Key]string{}
	hits := 0
	for step := range 300_000 {
		k := Key{Kind: random.Int64N(3) - 1, A: model.ID(random.IntN(1000)), B: model.ID(random.IntN(2))}
		switch lot := random.IntN(50_000); {
		case lot == 0:
			p.clear()
			clear(latest)
		case lot < 5000:
			p.remove(k)
			delete(latest, k)
		case lot < 20_000:
			latest[k] = strings.Repeat(strconv.Itoa(step), random.IntN(30))
			p.put(k, latest[k], false)
			fallthrough
		default:
			got, ok := p.get(k)
			if want, stored := latest[k]; ok && (!stored || got != want) || !ok && lot < 20_000 {
				t.Fatalf("step %d: got %q, %t, want %q, %t", step, got, ok, want, stored)
			}
			if ok && lot >= 20_000 {
				hits++
			}
		}
	}
	if hits < 20_000 {
		t.Errorf("only %d reads found a value", hits)
	}
}

func TestPackedMemoryKeepsWhatIsRead(t *testing.T) {
	p, value := newPacked(1<<20), strings.Repeat("x", 200)
	p.put(key(0), "popular", false)
	p.put(key(1), "unread", false)
	for id := range model.ID(50_000) {
		p.put(key(2+id), value, false)
		p.get(key(0))
	}
	_, popular := p.get(key(0))
	if _, unread := p.get(key(1)); !popular || unread {
		t.Errorf("it has the popular value: %t, and the unread one: %t", popular, unread)
	}
}

func TestAFullMemoryTakesBackWhatWasInvalidated(t *testing.T) {
	p := newPacked(1 << 20)
	for id := range model.ID(50_000) {
		p.put(key(id), "filler, to make the log go round", false)
	}
	p.remove(key(49_999))
	p.put(key(49_999), "again", true)
	p.put(key(50_000), "new", true)
	if back, taken := p.holds(key(49_999), "again"), p.holds(key(50_000), "new"); !back || taken {
		t.Errorf("it took the key that it had: %t, and a new one: %t", back, taken)
	}
}

// numbered loads each key as its number in values.
func numbered(values []atomic.Int64) *Kind[model.ID, int64] {
	return &Kind[model.ID, int64]{
		Key:    key,
		Fields: func(s *store.Section, v *int64) { store.Int(s, "value", v) },
		Load: func(_ context.Context, _ store.Engine, ids []model.ID) ([]int64, error) {
			return model.Map(ids, func(id model.ID) int64 { return values[id].Load() }), nil
		},
	}
}

func heapInUse() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestMemoryStaysWithinItsSize(t *testing.T) {
	const size = 4 << 20
	values := make([]atomic.Int64, 200_000)
	before, kind, c := heapInUse(), numbered(values), New(nil, nil, size)
	for id := range model.ID(len(values)) {
		if _, err := kind.GetMany(t.Context(), c, []model.ID{id, id / 2}); err != nil {
			t.Fatal(err)
		}
	}
	c.memory.objects.(*otter.Cache[Key, object]).CleanUp()
	if took := heapInUse() - before; took > size || took < size*2/3 {
		t.Errorf("it takes %d bytes of %d", took, size)
	}
	runtime.KeepAlive(c)
	runtime.KeepAlive(values)
}

// A reader may be making a packed entry an object just as it is dropped.
func TestADroppedEntryIsGoneInEitherForm(t *testing.T) {
	values := make([]atomic.Int64, 5000)
	kind, c := numbered(values), New(nil, nil, 1<<20)
	read := func(id model.ID) int64 {
		value, _ := kind.Get(t.Context(), c, id)
		return *value
	}
	for id := range model.ID(len(values)) {
		read(id)
	}
	var (
		readers sync.WaitGroup
		done    atomic.Bool
	)
	defer readers.Wait()
	defer done.Store(true)
	for range 3 {
		readers.Go(func() {
			for !done.Load() {
				read(1)
				runtime.Gosched()
			}
		})
	}
	for want := int64(1); want < 20_000; want++ {
		values[1].Store(want)
		if c.Drop([]Key{key(1)}); read(1) != want {
			t.Fatalf("after %d was stored, it read %d", want, read(1))
		}
	}

	stale := entry{new(int64(-1)), "stale"}
	c.mu.Lock()
	c.memory.promote(key(1), stale)
	c.mu.Unlock()
	if got := read(1); got < 0 {
		t.Error("an entry that was no longer packed became an object")
	}
}
