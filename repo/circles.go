package repo

import (
	"cmp"
	"context"

	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/store"
)

type circle struct {
	model.Revision
	model.Circle
}

var circles = store.Conditional("circles", func(c *store.Columns, row *circle) {
	store.Int(c.Partition, "user_id", &row.Owner)
	store.Int(c.Clustering, "id", &row.ID)
	store.Text(c.Value, "name", &row.Name)
	store.Ints(c.Value, "member_ids", &row.Members)
})

func circleRow(owner, id model.ID) circle {
	return circle{Circle: model.Circle{Owner: owner, ID: id}}
}

// Circles returns all of a user's circles, oldest first. They are not cached: only their owner
// reads them, and seldom.
func (r *Repo) Circles(ctx context.Context, owner model.ID) ([]model.Circle, error) {
	rows, err := circles.Partition(ctx, r.db, circleRow(owner, 0))
	return model.Map(rows, func(c circle) model.Circle { return c.Circle }), err
}

// AddCircle stores a new circle. It counts before and after, so racing adds can't pass the limit.
func (r *Repo) AddCircle(ctx context.Context, c model.Circle) error {
	room := func() error {
		all, err := r.Circles(ctx, c.Owner)
		if err == nil && countFunc(all, func(other *model.Circle) bool { return other.ID != c.ID }) >= r.Limits.Circles {
			return model.CircleLimit.Errorf("you have reached the limit of %d circles", r.Limits.Circles)
		}
		return err
	}
	return r.turns.take(ctx, c.Owner, func() error {
		if err := room(); err != nil {
			return err
		}
		if err := r.writeCircle(ctx, c, true); err != nil {
			return err
		}
		if err := room(); err != nil {
			return cmp.Or(r.DeleteCircle(ctx, c.Owner, c.ID), err)
		}
		return nil
	})
}

// ReplaceCircle overwrites a circle that exists.
func (r *Repo) ReplaceCircle(ctx context.Context, c model.Circle) error {
	return r.writeCircle(ctx, c, false)
}

func (r *Repo) writeCircle(ctx context.Context, c model.Circle, create bool) error {
	_, err := circles.Update(ctx, r.db, circleRow(c.Owner, c.ID), func(row *circle) (bool, error) {
		if row.Version == 0 && !create {
			return false, model.NotFound.Errorf("you have no circle %d", c.ID)
		}
		row.Circle = c
		return row.Version == 0 || !create, nil
	})
	return err
}

// DeleteCircle deletes a circle, if it exists.
func (r *Repo) DeleteCircle(ctx context.Context, owner, id model.ID) error {
	for {
		row, err := circles.Get(ctx, r.db, circleRow(owner, id))
		if err != nil || row.Version == 0 {
			return err
		}
		if removed, err := circles.Remove(ctx, r.db, row); removed || err != nil {
			return err
		}
	}
}
