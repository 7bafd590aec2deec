package graph

import (
	"context"
	"slices"
	"sync"

	"github.com/kith/kith/internal/model"
)

// List returns a page of everyone to whom a user has the tie, by id.
func (g *Graph) List(ctx context.Context, user model.ID, tie model.Tie, w model.Window) (model.Page[model.Person], error) {
	page, err := g.repo.Tied(ctx, user, tie, w)
	return withoutDeleted(page.Items, page.Next), err
}

// People returns a page of a sorted list of users.
func (g *Graph) People(ctx context.Context, ids []model.ID, w model.Window) (model.Page[model.Person], error) {
	page := model.Cut(model.Above(ids, w.ID), w.Limit, model.At)
	people, err := g.repo.People(ctx, page.Items)
	return withoutDeleted(people, page.Next), err
}

func (g *Graph) people(ctx context.Context, edges model.Page[model.Edge]) (model.Page[model.Person], error) {
	people, err := g.repo.People(ctx, model.Map(edges.Items, func(e model.Edge) model.ID { return e.Other }))
	for i := range people {
		people[i].Since, people[i].Note = edges.Items[i].Since, edges.Items[i].Note
	}
	return withoutDeleted(people, edges.Next), err
}

// withoutDeleted makes a page of people. It does not change their list, which may be cached.
func withoutDeleted(people []model.Person, next model.Cursor) model.Page[model.Person] {
	deleted := func(p model.Person) bool { return !p.Exists() }
	if slices.ContainsFunc(people, deleted) {
		people = slices.DeleteFunc(slices.Clone(people), deleted)
	}
	return model.Page[model.Person]{Items: people, Next: next}
}

// listsOpen reports whether a viewer may read a user's lists. Across a block they come back empty.
func (g *Graph) listsOpen(ctx context.Context, viewer, user model.ID) (bool, error) {
	if err := g.require(ctx, user); err != nil {
		return false, err
	}
	open, err := Unblocked(ctx, g, viewer, []model.ID{user}, func(id model.ID) model.ID { return id })
	return len(open) > 0, err
}

// InCommon returns a page of those to whom both users have the tie, and how many there are.
func (g *Graph) InCommon(ctx context.Context, me, other model.ID, tie model.Tie, w model.Window) (model.Page[model.Person], int, error) {
	if me == other {
		return model.Page[model.Person]{}, 0, errSelf
	}
	if open, err := g.listsOpen(ctx, me, other); !open {
		return model.Page[model.Person]{}, 0, err
	}
	lists, err := g.repo.EdgesOf(ctx, []model.ID{me, other}, tie)
	if err != nil {
		return model.Page[model.Person]{}, 0, err
	}
	common := spareIDs.Get().(*[]model.ID)
	defer spareIDs.Put(common)
	*common = model.IntersectInto(*common, lists[0].IDs, lists[1].IDs)
	page, err := g.People(ctx, *common, w)
	return page, len(*common), err
}

var spareIDs = sync.Pool{New: func() any { return new([]model.ID) }}
