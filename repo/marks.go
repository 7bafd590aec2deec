package repo

import (
	"context"

	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/cache"
	"github.com/kith/kith/repo/outbox"
	"github.com/kith/kith/repo/store"
)

// A mark is one field of [model.Marks]. Its stamp is its position, so it can only move forward.
type mark struct {
	User     model.ID
	Name     string
	Position int64
}

var marks = store.Plain("marks", func(c *store.Columns, m *mark) {
	store.Int(c.Partition, "user_id", &m.User)
	store.Text(c.Clustering, "name", &m.Name)
	store.Int(c.Value, "position", &m.Position)
})

func eachMark(m *model.Marks, visit func(name string, position *int64)) {
	visit("seen_at", (*int64)(&m.SeenAt))
	visit("seen_delivery", (*int64)(&m.SeenDelivery))
	visit("read_up_to", (*int64)(&m.ReadUpTo))
	visit("read_delivery", (*int64)(&m.ReadDelivery))
}

var cachedMarks = &cache.Kind[model.ID, model.Marks]{
	Key: marksKey.of,
	Load: func(ctx context.Context, db store.Engine, users []model.ID) ([]model.Marks, error) {
		partitions, err := marks.Partitions(ctx, db, model.Map(users, func(user model.ID) mark { return mark{User: user} }))
		return model.Map(partitions, func(rows []mark) (m model.Marks) {
			eachMark(&m, func(name string, position *int64) {
				for _, row := range rows {
					if row.Name == name {
						*position = row.Position
					}
				}
			})
			return m
		}), err
	},
	Fields: func(s *store.Section, m *model.Marks) {
		eachMark(m, func(name string, position *int64) { store.Int(s, name, position) })
	},
}

// Marks returns how far a user has read.
func (r *Repo) Marks(ctx context.Context, user model.ID) (*model.Marks, error) {
	return cachedMarks.Get(ctx, r.cache, user)
}

// Advance moves a user's marks up to those that are set in to.
func (r *Repo) Advance(ctx context.Context, user model.ID, to model.Marks) error {
	e := effects{stale: []cache.Key{marksKey.of(user)}}
	eachMark(&to, func(name string, position *int64) {
		if *position > 0 {
			e.write(marks.Put(mark{user, name, *position}, model.Time(*position)))
		}
	})
	return r.commit(ctx, outbox.Event{}, e, Grants)
}

// EraseMarks deletes a user's marks for good.
func (r *Repo) EraseMarks(ctx context.Context, user model.ID) error {
	e := effects{stale: []cache.Key{marksKey.of(user)}}
	eachMark(new(model.Marks), func(name string, _ *int64) {
		e.write(marks.Delete(mark{User: user, Name: name}, store.LastStamp))
	})
	return r.apply(ctx, e)
}
