package cache

import (
	"context"

	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/store"
)

// A Kind is one sort of entry: values of type V, named by a K. Values are shared between readers,
// who must not change them.
type Kind[K, V any] struct {
	// Key must give each kind its own Key.Kind.
	Key func(K) Key
	// Load returns a value for every key, an empty one if nothing is stored. It must not read
	// through the cache, or it could store something older than its last invalidation.
	Load func(ctx context.Context, db store.Engine, keys []K) ([]V, error)
	// Compose, in place of Load, makes a value from other entries. Its key must be [Key.Composite],
	// and be invalidated with any of theirs, or after.
	Compose func(ctx context.Context, c *Cache, key K) (V, error)
	// Fields declares a value's encoding. A value from any tier may have only these.
	Fields func(*store.Section, *V)
}

// A reader is what makes the reads of a context other than ordinary.
type reader struct {
	watch *Watch
	// composing reads past memory, which may trail the shared tier by a lease. A composite goes to
	// every process, and no invalidation would follow it.
	composing bool
}

type readerKey struct{}

func (r reader) in(ctx context.Context) context.Context {
	return context.WithValue(ctx, readerKey{}, r)
}

func readerIn(ctx context.Context) reader {
	r, _ := ctx.Value(readerKey{}).(reader)
	return r
}

// Get returns the value of one key.
func (k *Kind[K, V]) Get(ctx context.Context, c *Cache, key K) (*V, error) {
	var value [1]*V
	err := k.get(ctx, c, []K{key}, value[:])
	return value[0], err
}

// GetMany returns the value of each key, with at most one round to each tier.
func (k *Kind[K, V]) GetMany(ctx context.Context, c *Cache, keys []K) ([]*V, error) {
	if len(keys) == 0 {
		return nil, nil
	}
	values := make([]*V, len(keys))
	if err := k.get(ctx, c, keys, values); err != nil {
		return nil, err
	}
	return values, nil
}

func (k *Kind[K, V]) get(ctx context.Context, c *Cache, keys []K, values []*V) error {
	r := readerIn(ctx)
	if r.watch != nil {
		r.watch.Add(model.Map(keys, k.Key))
	}
	trusted, missed := c.trusted() && (!r.composing || c.shared == nil), 0
	for i, key := range keys {
		if trusted {
			values[i] = k.recall(c, k.Key(key))
		}
		if values[i] == nil {
			missed++
		}
	}
	if missed < len(keys) {
		c.Answers.Memory.Add(int64(len(keys) - missed))
	}
	if missed == 0 {
		return nil
	}

	misses := make([]miss[K], 0, missed)
	for i, key := range keys {
		if values[i] == nil {
			misses = append(misses, miss[K]{key: key, at: i, own: flight{slot: Slot{Key: k.Key(key)}, err: errAborted}})
		}
	}
	k.fly(ctx, c, misses, trusted)
	for i := range misses {
		if err := misses[i].flight.wait(ctx); err != nil {
			return err
		}
		values[misses[i].at] = misses[i].flight.value.(*V)
	}
	return nil
}

// recall returns nil if memory does not have the value.
func (k *Kind[K, V]) recall(c *Cache, key Key) *V {
	if o, ok := c.memory.objects.GetIfPresent(key); ok {
		return o.value.(*V)
	}
	encoded, ok := c.memory.packed.get(key)
	if !ok {
		return nil
	}
	value := k.decode(encoded)
	if value != nil && promotes(encoded) {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.memory.promote(key, entry{value, encoded})
	}
	return value
}

// decode returns nil for a value that is corrupt.
func (k *Kind[K, V]) decode(encoded string) *V {
	if value := new(V); store.UnmarshalString(encoded, value, k.Fields) == nil {
		return value
	}
	return nil
}
