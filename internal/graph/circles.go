package graph

import (
	"context"
	"slices"
	"strings"

	"github.com/kith/kith/internal/model"
)

const circleNameLength = 100

// Circles returns a page of a user's circles, oldest first, with the members who are still friends.
func (g *Graph) Circles(ctx context.Context, me model.ID, w model.Window) (model.Page[model.Circle], error) {
	all, err := g.repo.Circles(ctx, me)
	all = slices.DeleteFunc(all, func(c model.Circle) bool { return c.ID <= w.ID })
	page := model.Cut(all, w.Limit, func(c model.Circle) model.Cursor { return model.At(c.ID) })
	if err != nil {
		return page, err
	}
	friends, err := g.repo.Edges(ctx, me, model.Friend)
	for i := 0; i < len(page.Items) && err == nil; i++ {
		page.Items[i].Members = model.Intersect(page.Items[i].Members, friends.IDs)
	}
	return page, err
}

// AddCircle makes a circle, and gives it its id.
func (g *Graph) AddCircle(ctx context.Context, c *model.Circle) (err error) {
	if err := g.checkCircle(ctx, c); err != nil {
		return err
	}
	if c.ID, _, err = g.repo.OperationID(ctx); err != nil {
		return err
	}
	if err := g.repo.AddCircle(ctx, *c); err != nil {
		return err
	}
	// The owner's erasure may have passed while this was being written.
	owner, err := g.repo.Credentials(ctx, c.Owner)
	if err != nil || owner.Exists() {
		return err
	}
	return g.repo.DeleteCircle(ctx, c.Owner, c.ID)
}

// ReplaceCircle changes a circle. Posts that were addressed to it keep the people they had.
func (g *Graph) ReplaceCircle(ctx context.Context, c *model.Circle) error {
	if err := g.checkCircle(ctx, c); err != nil {
		return err
	}
	return g.repo.ReplaceCircle(ctx, *c)
}

// DeleteCircle deletes a circle, if it exists.
func (g *Graph) DeleteCircle(ctx context.Context, me, id model.ID) error {
	return g.repo.DeleteCircle(ctx, me, id)
}

func (g *Graph) checkCircle(ctx context.Context, c *model.Circle) error {
	if strings.TrimSpace(c.Name) == "" {
		return model.Invalid.Errorf("a circle needs a name")
	}
	friends, err := g.repo.Edges(ctx, c.Owner, model.Friend)
	if err != nil {
		return err
	}
	c.Members = model.Set(c.Members)
	for _, member := range c.Members {
		if !friends.Has(member) {
			return model.Invalid.Errorf("a circle holds only friends, and user %d is not your friend", member)
		}
	}
	return model.CheckLength("name", c.Name, circleNameLength)
}

// Members returns everyone in the given circles of a user. It includes former friends, so that a
// post kept from a circle stays kept from them if they become friends again.
func (g *Graph) Members(ctx context.Context, me model.ID, ids []model.ID) (members []model.ID, err error) {
	if len(ids) == 0 {
		return nil, nil
	}
	all, err := g.repo.Circles(ctx, me)
	if err != nil {
		return nil, err
	}
	for _, id := range model.Set(ids) {
		i := slices.IndexFunc(all, func(c model.Circle) bool { return c.ID == id })
		if i < 0 {
			return nil, model.Invalid.Errorf("you have no circle %d", id)
		}
		members = append(members, all[i].Members...)
	}
	return members, nil
}
