package repo

import (
	"cmp"
	"context"
	"slices"

	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/cache"
	"github.com/kith/kith/repo/store"
)

// HeadRows is how much of a newest-first list is cached. Few readers go further.
const HeadRows = 128

// A head is the newest rows of a list. One that is not full is the whole list.
type head[R any] []R

// below returns up to n rows with ids below before, from the head as far as it reaches and then
// from the store, through older.
func (h head[R]) below(before model.ID, n int, id func(*R) model.ID, older func(before model.ID, n int) ([]R, error)) ([]R, error) {
	i, _ := slices.BinarySearchFunc(h, before-1, func(row R, bound model.ID) int { return cmp.Compare(bound, id(&row)) })
	rows := h[i:]
	if len(rows) >= n || len(h) < HeadRows {
		return slices.Clip(rows[:min(n, len(rows))]), nil
	}
	more, err := older(min(before, id(&h[len(h)-1])), n-len(rows))
	return slices.Concat(rows, more), err
}

// A headedPile is a pile that is read newest first, through a cached head.
type headedPile[R any] struct {
	*pile[R]
	heads *cache.Kind[model.ID, []R]
}

func withHeads[R any](p *pile[R], key func(model.ID) cache.Key) headedPile[R] {
	return headedPile[R]{p, &cache.Kind[model.ID, []R]{
		Key: key,
		Load: func(ctx context.Context, db store.Engine, owners []model.ID) ([][]R, error) {
			return eachPile(ctx, db, p, owners, func(ctx context.Context, owner model.ID, directory []bucket) ([]R, error) {
				return p.newest(ctx, db, startsOf(directory), owner, model.MaxID, HeadRows)
			})
		},
		Fields: func(s *store.Section, rows *[]R) { store.Each(s, rows, p.Fields) },
	}}
}

// eachPile loads the directories of many owners at once, and then something of each one's pile.
func eachPile[R, V any](ctx context.Context, db store.Engine, p *pile[R], owners []model.ID, load func(context.Context, model.ID, []bucket) (V, error)) ([]V, error) {
	directories, err := loadDirectories(ctx, db, model.Map(owners, p.name))
	if err != nil {
		return nil, err
	}
	return store.Gather(ctx, indices(owners), readsInFlight, func(ctx context.Context, i int) (V, error) {
		return load(ctx, owners[i], directories[i])
	})
}

func indices[T any](list []T) []int {
	all := make([]int, len(list))
	for i := range all {
		all[i] = i
	}
	return all
}

// below returns up to n rows of each owner with ids below before, newest first.
func (p headedPile[R]) below(ctx context.Context, r *Repo, owners []model.ID, before model.ID, n int) ([][]R, error) {
	heads, err := p.heads.GetMany(ctx, r.cache, owners)
	if err != nil {
		return nil, err
	}
	lists := make([][]R, len(owners))
	for i, owner := range owners {
		lists[i], err = head[R](*heads[i]).below(before, n, p.id, func(before model.ID, n int) ([]R, error) {
			starts, err := p.starts(ctx, r, owner)
			if err != nil {
				return nil, err
			}
			return p.newest(ctx, r.db, starts, owner, before, n)
		})
		if err != nil {
			return nil, err
		}
	}
	return lists, nil
}
