package repo

import (
	"context"

	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/cache"
	"github.com/kith/kith/repo/outbox"
	"github.com/kith/kith/repo/store"
)

type sideColumns struct {
	id, note, expires, bucket string
	since                     [model.Ties]string
}

var pairColumns = model.Map([]string{"low_", "high_"}, func(side string) sideColumns {
	names := sideColumns{id: side + "id", note: side + "note", expires: side + "expires", bucket: side + "bucket"}
	for tie := range model.Ties {
		names.since[tie] = side + tie.String()
	}
	return names
})

var pairs = store.Conditional("pairs", func(c *store.Columns, p *model.Pair) {
	for i := range p.Sides {
		side, names := &p.Sides[i], &pairColumns[i]
		store.Int(c.Partition, names.id, &side.User)
		for tie := range model.Ties {
			store.Int(c.Value, names.since[tie], &side.Since[tie])
		}
		store.Text(c.Value, names.note, &side.Note)
		store.Int(c.Value, names.expires, &side.Expires)
		store.Int(c.Value, names.bucket, &side.FollowerBucket)
	}
	store.Int(c.Value, "accepted_by", &p.AcceptedBy)
}).Sparse()

type twoIDs [2]model.ID

var cachedPairs = cachedRows(&pairs.Table,
	func(ids twoIDs) cache.Key { return pairKey.ofTwo(min(ids[0], ids[1]), max(ids[0], ids[1])) },
	func(ids twoIDs) model.Pair { return model.NewPair(ids[0], ids[1]) })

// Pair returns the pair of two users. It may hold requests that have expired.
func (r *Repo) Pair(ctx context.Context, a, b model.ID) (*model.Pair, error) {
	return cachedPairs.Get(ctx, r.cache, twoIDs{a, b})
}

// Pairs is [Repo.Pair] of a user with each of the others.
func (r *Repo) Pairs(ctx context.Context, user model.ID, others []model.ID) ([]*model.Pair, error) {
	return cachedPairs.GetMany(ctx, r.cache, model.Map(others, func(other model.ID) twoIDs { return twoIDs{user, other} }))
}

// StoredPair returns a pair past the caches.
func (r *Repo) StoredPair(ctx context.Context, a, b model.ID) (model.Pair, error) {
	return pairs.Get(ctx, r.db, model.NewPair(a, b))
}

// EditPair changes how two users stand. It refuses a new tie that would pass either one's limit.
// A new tie must start at the time that edit is given.
func (r *Repo) EditPair(ctx context.Context, actor, other model.ID, access Access, edit Edit[model.Pair]) (model.Pair, error) {
	return r.editPair(ctx, r.pairChange(actor, other), access, edit)
}

// importMark stands in the cursor of an import's events, which they have no other use for.
var importMark = model.Cursor{ID: 1}

// ImportTie is [Repo.EditPair] for a tie that is no news to anyone: see [FromImport].
func (r *Repo) ImportTie(ctx context.Context, t TieImport, access Access) error {
	c := r.pairChange(t.From, t.To)
	c.event.Cursor = importMark
	_, err := r.editPair(ctx, c, access, t.Rule)
	return err
}

// FromImport reports whether the event of a pair comes from [Repo.ImportTie].
func FromImport(e outbox.Event) bool { return e.Cursor == importMark }

func (r *Repo) editPair(ctx context.Context, c change[model.Pair], access Access, edit Edit[model.Pair]) (model.Pair, error) {
	c.reserve = r.reserveTies
	return c.run(ctx, r, access, func(p *model.Pair, now model.Time) error {
		p.Expire(now)
		if err := edit(p, now); err != nil {
			return err
		}
		return placeFollowers(p, func(followed model.ID) (model.ID, error) {
			return followers.place(ctx, r, followed, model.FirstID(now))
		})
	})
}

func placeFollowers(p *model.Pair, bucketOf func(followed model.ID) (model.ID, error)) (err error) {
	for i := range p.Sides {
		if side := &p.Sides[i]; err == nil && side.Has(model.Follow) && side.FollowerBucket == 0 {
			side.FollowerBucket, err = bucketOf(p.Sides[1-i].User)
		}
	}
	return err
}

func (r *Repo) pairChange(actor, other model.ID) change[model.Pair] {
	return change[model.Pair]{
		table:  pairs,
		key:    model.NewPair(actor, other),
		event:  outbox.Event{Kind: outbox.PairChanged, Subject: other, Object: actor},
		settle: func(ctx context.Context, p *model.Pair) error { return r.apply(ctx, derivePair(p, r.Now())) },
	}
}

// derivePair returns every row that follows from a pair.
func derivePair(p *model.Pair, now model.Time) (e effects) {
	e.outdate(cachedPairs.Key(twoIDs{p.Sides[0].User, p.Sides[1].User}))
	for i := range p.Sides {
		mine, theirs := &p.Sides[i], &p.Sides[1-i]
		for tie := range model.Ties {
			if mine.Since[tie] == 0 {
				continue
			}
			edge, stands := edgeOf(mine, theirs, tie), mine.Has(tie)
			write := lists[tie].Set(tiedEdge{edge, tie.String()}, stands, p.Version)
			if edge.Expires != 0 && stands {
				write = write.Expiring(edge.Expires.Sub(now))
			}
			e.write(write)
			e.outdate(entriesOfList(mine.User, tie)...)
		}
		if mine.Since[model.Follow] != 0 {
			follower := model.Edge{User: theirs.User, Bucket: mine.FollowerBucket, Other: mine.User, Since: mine.Since[model.Follow]}
			e.write(followers.Set(follower, mine.Has(model.Follow), p.Version))
			e.outdate(followerCountKey.of(theirs.User))
		}
		if mine.Restricts() || theirs.Restricts() {
			e.write(hints.Put(hint{User: mine.User, Slot: theirs.User.Slot(model.HintSlots), Set: true}, p.Version))
			e.outdate(hintsKey.of(mine.User))
		}
	}
	return e
}

func edgeOf(mine, theirs *model.Side, tie model.Tie) model.Edge {
	edge := model.Edge{User: mine.User, Other: theirs.User, Since: mine.Since[tie]}
	switch tie {
	case model.Request:
		edge.Note, edge.Expires = mine.Note, mine.Expires
	case model.Requested:
		edge.Note, edge.Expires = theirs.Note, theirs.Expires
	}
	return edge
}
