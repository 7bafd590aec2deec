package repo

import (
	"context"
	"encoding/binary"
	"slices"

	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/cache"
	"github.com/kith/kith/repo/store"
)

// A SecondDegree is a user's friends of friends at one time.
type SecondDegree struct {
	// Built is zero if there is no set.
	Built model.Time
	// Friends is a digest of the friend list that the set was built from.
	Friends int64
	IDs     []model.ID
}

// A setChunk is a run of the set, as the gaps between its ids.
type setChunk struct {
	User          model.ID
	Chunk, Chunks int
	Built         model.Time
	Friends       int64
	Gaps          []byte
}

var secondDegree = store.Plain("second_degree", func(c *store.Columns, s *setChunk) {
	store.Int(c.Partition, "user_id", &s.User)
	store.Int(c.Clustering, "chunk", &s.Chunk)
	store.Int(c.Value, "chunks", &s.Chunks)
	store.Int(c.Value, "built", &s.Built)
	store.Int(c.Value, "friends_digest", &s.Friends)
	store.Blob(c.Value, "gaps", &s.Gaps)
})

const (
	idsPerChunk = 32_000
	// A set is kept only for users who go on asking.
	secondDegreeTTL = model.Day
)

func packGaps(ids []model.ID) (gaps []byte) {
	var last model.ID
	for _, id := range ids {
		gaps, last = binary.AppendUvarint(gaps, uint64(id-last)), id
	}
	return gaps
}

func appendUnpacked(ids []model.ID, gaps []byte) []model.ID {
	for last := model.ID(0); ; {
		gap, size := binary.Uvarint(gaps)
		if size <= 0 {
			return ids
		}
		last += model.ID(gap)
		ids, gaps = append(ids, last), gaps[size:]
	}
}

var cachedSecondDegree = &cache.Kind[model.ID, SecondDegree]{
	Key: secondDegreeKey.of,
	Load: oneByOne(func(ctx context.Context, db store.Engine, user model.ID) (set SecondDegree, err error) {
		chunks, err := secondDegree.Partition(ctx, db, setChunk{User: user})
		if len(chunks) == 0 || len(chunks) < chunks[0].Chunks {
			return set, err
		}
		set.Built, set.Friends = chunks[0].Built, chunks[0].Friends
		for _, chunk := range chunks[:chunks[0].Chunks] {
			if chunk.Built != set.Built {
				return SecondDegree{}, nil // a build is under way, and will invalidate this
			}
			set.IDs = appendUnpacked(set.IDs, chunk.Gaps)
		}
		return set, nil
	}),
	Fields: func(s *store.Section, set *SecondDegree) {
		store.Int(s, "built", &set.Built)
		store.Int(s, "friends_digest", &set.Friends)
		store.Ints(s, "ids", &set.IDs)
	},
}

// SecondDegree returns the last set that was built for a user.
func (r *Repo) SecondDegree(ctx context.Context, user model.ID) (*SecondDegree, error) {
	return cachedSecondDegree.Get(ctx, r.cache, user)
}

// PutSecondDegree replaces a user's set, whose ids are sorted and not empty.
func (r *Repo) PutSecondDegree(ctx context.Context, user model.ID, set SecondDegree) error {
	runs := slices.Collect(slices.Chunk(set.IDs, idsPerChunk))
	e := effects{stale: []cache.Key{secondDegreeKey.of(user)}}
	for i, run := range runs {
		e.write(secondDegree.Put(setChunk{user, i, len(runs), set.Built, set.Friends, packGaps(run)}, set.Built).Expiring(secondDegreeTTL))
	}
	return r.apply(ctx, e)
}
