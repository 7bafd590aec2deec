package repo

import (
	"context"
	"crypto/sha256"
	"encoding/binary"

	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/cache"
	"github.com/kith/kith/repo/store"
)

// A keyKind tells cache entries apart. Processes of two releases share Redis during a rollout, so
// a number is never reused, and an entry's encoding may only grow at its end.
type keyKind int64

const (
	userKey keyKind = iota + 1
	nameKey
	sessionKey
	pairKey
	edgesKey
	hintsKey
	bucketsKey
	followerCountKey
	pulledKey
	postKey
	authoredKey
	inboxKey
	likeKey
	commentKey
	reactionsKey
	notificationsKey
	marksKey
	secondDegreeKey
	presenceKey
	memberKey
	blanksKey
	backdatingKey
)

// The numbers of composite entries are negative.
const rosterKey keyKind = -1

func (k keyKind) of(id model.ID) cache.Key { return cache.Key{Kind: int64(k), A: id} }

func (k keyKind) ofTwo(a, b model.ID) cache.Key { return cache.Key{Kind: int64(k), A: a, B: b} }

// ofHash takes the first 128 bits of a cryptographic hash.
func (k keyKind) ofHash(sum []byte) cache.Key {
	return k.ofTwo(model.ID(binary.BigEndian.Uint64(sum)), model.ID(binary.BigEndian.Uint64(sum[8:])))
}

func (k keyKind) ofText(text string) cache.Key {
	sum := sha256.Sum256([]byte(text))
	return k.ofHash(sum[:])
}

// cachedRows caches the rows of a table one by one. row makes a key into a row with only that set.
func cachedRows[K, R any](table *store.Table[R], key func(K) cache.Key, row func(K) R) *cache.Kind[K, R] {
	return &cache.Kind[K, R]{
		Key: key,
		Load: func(ctx context.Context, db store.Engine, keys []K) ([]R, error) {
			return table.GetMany(ctx, db, model.Map(keys, row))
		},
		Fields: table.Fields,
	}
}

// oneByOne makes a loader of many keys from a loader of one.
func oneByOne[K, V any](load func(context.Context, store.Engine, K) (V, error)) func(context.Context, store.Engine, []K) ([]V, error) {
	return func(ctx context.Context, db store.Engine, keys []K) ([]V, error) {
		return store.Gather(ctx, keys, readsInFlight, func(ctx context.Context, key K) (V, error) { return load(ctx, db, key) })
	}
}

func idList(s *store.Section, ids *[]model.ID) { store.Ints(s, "ids", ids) }
