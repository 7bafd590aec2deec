//go:build servers

package redis_test

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	driver "github.com/redis/go-redis/v9"

	. "github.com/kith/kith/internal/kithtest"
	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/internal/redis"
	"github.com/kith/kith/internal/remote"
	"github.com/kith/kith/repo/cache"
	"github.com/kith/kith/repo/store"
)

func TestMain(m *testing.M) { Main(m) }

// A source stands where the store would: one number, which every key loads.
type source struct {
	value, loads atomic.Int64
	// hold, if set, runs between reading the value and returning it.
	hold func()
}

func key(id model.ID) cache.Key { return cache.Key{Kind: 1, A: id} }

func (s *source) get(t *testing.T, c *cache.Cache, ids ...model.ID) int64 {
	return s.getIn(t.Context(), t, c, ids...)
}

func (s *source) getIn(ctx context.Context, t *testing.T, c *cache.Cache, ids ...model.ID) int64 {
	kind := cache.Kind[model.ID, int64]{
		Key:    key,
		Fields: func(s *store.Section, v *int64) { store.Int(s, "value", v) },
		Load: func(_ context.Context, _ store.Engine, ids []model.ID) ([]int64, error) {
			values := model.Map(ids, func(model.ID) int64 { return s.value.Load() })
			if s.loads.Add(int64(len(ids))); s.hold != nil {
				s.hold()
			}
			return values, nil
		},
	}
	var sum int64
	for _, value := range Must(kind.GetMany(ctx, c, ids))(t) {
		sum += *value
	}
	return sum
}

func process(t *testing.T, addrs, prefix string) (*cache.Cache, *redis.Client) {
	client := Must(redis.Open(t.Context(), strings.Split(addrs, ","), remote.Access{}, prefix, Log(t)))(t)
	t.Cleanup(func() { Check(t, client.Close()) })
	c := cache.New(nil, client, 1<<20)
	Check(t, client.Listen(c))
	return c, client
}

// awaitShared waits until Redis itself holds a value for every key.
func awaitShared(t *testing.T, s *source, c *cache.Cache, ids ...model.ID) {
	Eventually(t, "Redis to be filled", func() bool {
		c.DropAll()
		before := s.loads.Load()
		s.get(t, c, ids...)
		return s.loads.Load() == before
	})
}

func eachTopology(t *testing.T, test func(t *testing.T, addrs, prefix string)) {
	t.Run("single", func(t *testing.T) { test(t, Stack(t, "KITH_REDIS_ADDRS"), Unique("test")) })
	t.Run("cluster", func(t *testing.T) { test(t, Stack(t, "TEST_REDIS_CLUSTER"), Unique("test")) })
}

func ticket(c *redis.Client, key cache.Key) string {
	slot := &cache.Slot{Key: key}
	c.Get([]*cache.Slot{slot})
	return slot.Ticket
}

func TestACutConnectionDoesNotBringAnInvalidatedTicketBack(t *testing.T) {
	addr, prefix := Stack(t, "KITH_REDIS_ADDRS"), Unique("test")
	proxy := NewProxy(t, addr)
	_, unlucky := process(t, proxy.Addr, prefix)
	_, reader := process(t, addr, prefix)
	keys, claimed := []cache.Key{key(1)}, make(chan struct{})
	proxy.SetDelay(func() time.Duration { return 200 * time.Millisecond })
	go func() {
		defer close(claimed)
		for ticket(unlucky, keys[0]) == "" {
			time.Sleep(time.Millisecond)
		}
	}()
	plain := driver.NewClient(&driver.Options{Addr: addr})
	defer plain.Close()
	Eventually(t, "the ticket", func() bool { return plain.Exists(t.Context(), prefix+":1:1:0").Val() == 1 })

	seen := ticket(reader, keys[0])
	Check(t, reader.Invalidate(t.Context(), keys))
	proxy.SetCut(true)
	proxy.SetDelay(nil)
	proxy.SetCut(false)
	<-claimed
	if ticket(reader, keys[0]) == seen {
		t.Error("the ticket stands again")
	}
}

func TestAnInvalidationReachesEveryProcess(t *testing.T) {
	eachTopology(t, func(t *testing.T, addrs, prefix string) {
		var s source
		reader, _ := process(t, addrs, prefix)
		writer, _ := process(t, addrs, prefix)
		var ids []model.ID // enough to be on every server of a cluster
		for id := range model.ID(40) {
			ids = append(ids, id)
		}
		for value := range int64(5) {
			s.value.Store(value)
			Check(t, writer.Invalidate(t.Context(), model.Map(ids, key)))
			Check(t, writer.AwaitPeers(t.Context()))
			Equal(t, "the sum", s.get(t, reader, ids...), 40*value)
			awaitShared(t, &s, writer, ids...)
		}
		Eventually(t, "memory to answer", func() bool { return s.get(t, reader, 1) == 4 && reader.Answers.Memory.Load() > 0 })
	})
}

func TestASlowLoadDoesNotOverwriteALaterInvalidation(t *testing.T) {
	eachTopology(t, func(t *testing.T, addrs, prefix string) {
		slow, _ := process(t, addrs, prefix)
		writer, _ := process(t, addrs, prefix)
		var s source
		s.hold = func() {
			s.value.Store(1)
			Check(t, writer.Invalidate(t.Context(), []cache.Key{key(1)}))
			Check(t, writer.AwaitPeers(t.Context()))
		}
		Equal(t, "the slow read, which began before the write", s.get(t, slow, 1), 0)
		s.hold = nil
		awaitShared(t, &s, writer, 2)
		Equal(t, "the next read there", s.get(t, slow, 1), 1)
		Equal(t, "a read elsewhere", s.get(t, writer, 1), 1)
	})
}

// composite is the sum of some of the source's keys.
func (s *source) composite(t *testing.T, c *cache.Cache, parts ...model.ID) int64 {
	kind := cache.Kind[model.ID, int64]{
		Key:    func(model.ID) cache.Key { return compositeKey },
		Fields: func(s *store.Section, v *int64) { store.Int(s, "value", v) },
		Compose: func(ctx context.Context, c *cache.Cache, _ model.ID) (int64, error) {
			return s.getIn(ctx, t, c, parts...), nil
		},
	}
	return *Must(kind.Get(t.Context(), c, 0))(t)
}

var compositeKey = cache.Key{Kind: -1}

func TestACompositeIsNotMadeFromMemoryThatTrails(t *testing.T) {
	addr, prefix := Stack(t, "KITH_REDIS_ADDRS"), Unique("test")
	trailing, _ := process(t, addr, prefix)
	var s source
	awaitShared(t, &s, trailing, 1)

	// The invalidation has deleted the key, and its message is yet to come.
	s.value.Store(1)
	plain := driver.NewClient(&driver.Options{Addr: addr})
	defer plain.Close()
	Equal(t, "keys deleted", plain.Del(t.Context(), prefix+":1:1:0").Val(), 1)
	Equal(t, "the composite", s.composite(t, trailing, 1), 1)
}

func TestACompositeIsInvalidatedWithItsParts(t *testing.T) {
	eachTopology(t, func(t *testing.T, addrs, prefix string) {
		busy, _ := process(t, addrs, prefix)
		writer, _ := process(t, addrs, prefix)
		parts := []model.ID{1, 2, 3, 4, 5, 6} // on several servers of a cluster
		var (
			s       source
			done    atomic.Bool
			reading sync.WaitGroup
		)
		defer reading.Wait()
		defer done.Store(true)
		reading.Go(func() {
			for !done.Load() {
				busy.DropAll()
				s.composite(t, busy, parts...)
			}
		})
		for value := range int64(200) {
			s.value.Store(value)
			Check(t, writer.Invalidate(t.Context(), append([]cache.Key{compositeKey}, model.Map(parts, key)...)))
			Equal(t, "the composite", s.composite(t, writer, parts...), 6*value)
		}
	})
}

func TestNothingFromAnOldSnapshotIsBelieved(t *testing.T) {
	server := NewRedis(t)
	c, _ := process(t, server.Addr, "test")
	var s source
	awaitShared(t, &s, c, 1)
	server.Save()
	s.value.Store(1)
	Check(t, c.Invalidate(t.Context(), []cache.Key{key(1)}))

	server.Stop()
	Equal(t, "a read without Redis", s.get(t, c, 1), 1)
	server.Start()
	awaitShared(t, &s, c, 1)
	Equal(t, "a read from the restarted Redis", s.get(t, c, 1), 1)
}

func TestAProcessThatIsCutOffStopsTrustingItsMemory(t *testing.T) {
	proxy, prefix := NewProxy(t, Stack(t, "KITH_REDIS_ADDRS")), Unique("test")
	cutOff, _ := process(t, proxy.Addr, prefix)
	writer, _ := process(t, Stack(t, "KITH_REDIS_ADDRS"), prefix)
	var s source
	s.get(t, cutOff, 1, 2)

	proxy.SetCut(true)
	s.value.Store(1)
	Check(t, writer.Invalidate(t.Context(), []cache.Key{key(1), key(2)}))
	Check(t, writer.AwaitPeers(t.Context()))
	Equal(t, "a read while cut off", s.get(t, cutOff, 1), 1)
	Equal(t, "that its own invalidation fails", errors.Is(cutOff.Invalidate(t.Context(), []cache.Key{key(3)}), cache.ErrStale), true)

	proxy.SetCut(false)
	fromMemory := cutOff.Answers.Memory.Load()
	Eventually(t, "memory to be trusted again", func() bool { return s.get(t, cutOff, 1) == 1 && cutOff.Answers.Memory.Load() > fromMemory })
	Equal(t, "the entry whose invalidation it missed", s.get(t, cutOff, 2), 1)
}

func TestAServerThatHangsIsPassedOverUntilItAnswers(t *testing.T) {
	proxy := NewProxy(t, Stack(t, "KITH_REDIS_ADDRS"))
	c, _ := process(t, proxy.Addr, Unique("test"))
	var s source
	awaitShared(t, &s, c, 1)

	// The second connection is the subscription. It stays well, as one to another node of a Cluster would.
	var connections atomic.Int64
	proxy.SetDelay(func() time.Duration {
		if connections.Add(1) <= 2 {
			return 0
		}
		return 1500 * time.Millisecond
	})
	const reads = 20
	for id := range model.ID(reads) {
		s.get(t, c, 2+id)
	}
	// Each exchange that times out costs a connection.
	Equal(t, "that few reads waited for Redis", connections.Load() < reads/2, true)
	fromMemory := c.Answers.Memory.Load()
	Eventually(t, "memory to answer", func() bool { return s.get(t, c, 1) == 0 && c.Answers.Memory.Load() > fromMemory })

	proxy.SetDelay(nil)
	awaitShared(t, &s, c, 1)
}

func TestCountersAreSharedAndExpire(t *testing.T) {
	eachTopology(t, func(t *testing.T, addrs, prefix string) {
		_, one := process(t, addrs, prefix)
		_, other := process(t, addrs, prefix)
		ctx := t.Context()
		_, _, err := one.Count(ctx, "n", 2, time.Hour)
		Check(t, err)
		sum, left, err := other.Count(ctx, "n", 3, 2*time.Hour)
		Check(t, err)
		Equal(t, "the sum, within the first window", sum == 5 && left > 0 && left <= time.Hour, true)

		Equal(t, "raised before", Must(one.Raise(ctx, "a", time.Hour))(t), false)
		Equal(t, "which are raised", Must(other.Raised(ctx, []string{"b", "a", "c"}))(t), []bool{false, true, false})
		Equal(t, "raised before, the second time", Must(other.Raise(ctx, "a", time.Millisecond))(t), true)
		Eventually(t, "it to expire", func() bool { return !Must(one.Raised(ctx, []string{"a"}))(t)[0] })
	})
}
