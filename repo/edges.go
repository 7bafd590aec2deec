package repo

import (
	"context"
	"slices"

	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/cache"
	"github.com/kith/kith/repo/store"
)

// A tiedEdge names its tie, for the tables that hold several.
type tiedEdge struct {
	model.Edge
	Tie string
}

func edgeTable(name, other string, more func(*store.Columns, *tiedEdge)) *store.PlainTable[tiedEdge] {
	return store.Plain(name, func(c *store.Columns, e *tiedEdge) {
		store.Int(c.Partition, "user_id", &e.User)
		store.Int(c.Clustering, other, &e.Other)
		store.Int(c.Value, "since", &e.Since)
		if more != nil {
			more(c, e)
		}
	})
}

var (
	friends   = edgeTable("friends", "friend_id", nil)
	following = edgeTable("following", "followed_id", nil)
	requests  = edgeTable("friend_requests", "other_id", func(c *store.Columns, e *tiedEdge) {
		store.Text(c.Partition, "tie", &e.Tie)
		store.Text(c.Value, "note", &e.Note)
		store.Int(c.Value, "expires", &e.Expires)
	})
	restrictions = edgeTable("restrictions", "other_id", func(c *store.Columns, e *tiedEdge) {
		store.Text(c.Partition, "tie", &e.Tie)
	})

	// lists holds the table of each tie. A limit keeps each user's list to one partition.
	lists = [model.Ties]*store.PlainTable[tiedEdge]{friends, following, requests, requests, restrictions, restrictions, restrictions}
)

func listKey(user model.ID, tie model.Tie) tiedEdge {
	return tiedEdge{model.Edge{User: user}, tie.String()}
}

// edgeList is a cached list. Requests also keep when they expire.
type edgeList struct {
	model.Edges
	expires []model.Time
}

var cachedEdges = func() (kinds [model.Ties]*cache.Kind[model.ID, edgeList]) {
	for tie := range model.Ties {
		kinds[tie] = &cache.Kind[model.ID, edgeList]{
			Key: func(user model.ID) cache.Key { return edgesKey.ofTwo(user, model.ID(tie)) },
			Load: func(ctx context.Context, db store.Engine, users []model.ID) ([]edgeList, error) {
				return loadEdges(ctx, db, tie, users)
			},
			Fields: func(s *store.Section, l *edgeList) {
				store.Ints(s, "ids", &l.IDs)
				store.Ints(s, "since", &l.Since)
				store.Ints(s, "expires", &l.expires)
			},
		}
	}
	return kinds
}()

// entriesOfList returns the entries that show a user's list.
func entriesOfList(user model.ID, tie model.Tie) []cache.Key {
	if tie == model.Friend {
		return []cache.Key{cachedEdges[tie].Key(user), rosterKey.of(user)}
	}
	return []cache.Key{cachedEdges[tie].Key(user)}
}

func loadEdges(ctx context.Context, db store.Engine, tie model.Tie, users []model.ID) ([]edgeList, error) {
	partitions, err := lists[tie].Partitions(ctx, db, model.Map(users, func(user model.ID) tiedEdge { return listKey(user, tie) }))
	return model.Map(partitions, func(rows []tiedEdge) (l edgeList) {
		l.IDs, l.Since = make([]model.ID, len(rows)), make([]model.Time, len(rows))
		for i := range rows {
			l.IDs[i], l.Since[i] = rows[i].Other, rows[i].Since
			if rows[i].Expires != 0 {
				l.expires = append(l.expires, rows[i].Expires)
			}
		}
		return l
	}), err
}

// at leaves out the requests that have expired.
func (l *edgeList) at(clock model.Clock) *model.Edges {
	if len(l.expires) == 0 {
		return &l.Edges
	}
	live, now := new(model.Edges), clock()
	for i, expires := range l.expires {
		if now < expires {
			live.IDs, live.Since = append(live.IDs, l.IDs[i]), append(live.Since, l.Since[i])
		}
	}
	return live
}

// Edges returns everyone to whom a user has the tie.
func (r *Repo) Edges(ctx context.Context, user model.ID, tie model.Tie) (*model.Edges, error) {
	list, err := cachedEdges[tie].Get(ctx, r.cache, user)
	if err != nil {
		return nil, err
	}
	return list.at(r.Now), nil
}

// EdgesOf is [Repo.Edges] for each user, in one batch.
func (r *Repo) EdgesOf(ctx context.Context, users []model.ID, tie model.Tie) ([]*model.Edges, error) {
	cached, err := cachedEdges[tie].GetMany(ctx, r.cache, users)
	return model.Map(cached, func(l *edgeList) *model.Edges { return l.at(r.Now) }), err
}

// StoredEdges is [Repo.EdgesOf] past the caches.
func (r *Repo) StoredEdges(ctx context.Context, users []model.ID, tie model.Tie) ([]*model.Edges, error) {
	stored, err := loadEdges(ctx, r.db, tie, users)
	return model.Map(stored, func(l edgeList) *model.Edges { return l.at(r.Now) }), err
}

// EdgeRows returns a page of a list from the store, with the notes of requests.
func (r *Repo) EdgeRows(ctx context.Context, user model.ID, tie model.Tie, w model.Window) (model.Page[model.Edge], error) {
	from := listKey(user, tie)
	from.Other = w.ID
	rows, err := lists[tie].Range(ctx, r.db, from, store.Ascending, w.Limit+1)
	edges := model.Map(rows, func(e tiedEdge) model.Edge { return e.Edge })
	page, now := model.Cut(edges, w.Limit, func(e model.Edge) model.Cursor { return model.Cursor{ID: e.Other} }), r.Now()
	page.Items = slices.DeleteFunc(page.Items, func(e model.Edge) bool { return e.Expires != 0 && e.Expires <= now })
	return page, err
}

// A hint is one set slot of a user's [model.Hints]. It is never cleared, since people share slots.
type hint struct {
	User model.ID
	Slot int
	Set  bool
}

var hints = store.Plain("restriction_hints", func(c *store.Columns, h *hint) {
	store.Int(c.Partition, "user_id", &h.User)
	store.Int(c.Clustering, "slot", &h.Slot)
	store.Bool(c.Value, "is_set", &h.Set)
})

var cachedHints = &cache.Kind[model.ID, []int]{
	Key: hintsKey.of,
	Load: func(ctx context.Context, db store.Engine, users []model.ID) ([][]int, error) {
		partitions, err := hints.Partitions(ctx, db, model.Map(users, func(user model.ID) hint { return hint{User: user} }))
		return model.Map(partitions, func(rows []hint) []int { return model.Map(rows, func(h hint) int { return h.Slot }) }), err
	},
	Fields: func(s *store.Section, slots *[]int) { store.Ints(s, "slots", slots) },
}

// Hints returns the filter of people with whom a user may share a restriction.
func (r *Repo) Hints(ctx context.Context, user model.ID) (model.Hints, error) {
	slots, err := cachedHints.Get(ctx, r.cache, user)
	if err != nil {
		return nil, err
	}
	return *slots, nil
}
