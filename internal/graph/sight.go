package graph

import (
	"context"
	"slices"

	"github.com/kith/kith/internal/access"
	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo"
)

// A Sight is a viewer, for the length of one request.
type Sight struct {
	access.Viewer
	repo *repo.Repo
}

// Sight loads what the visibility rule needs to know of a user.
func (g *Graph) Sight(ctx context.Context, user model.ID) (*Sight, error) {
	s, err := g.Restrictions(ctx, user)
	if err == nil {
		s.Friends, err = g.repo.Edges(ctx, user, model.Friend)
	}
	return s, err
}

// Restrictions is a sight without the friends. It tells who is blocked, and serves for the user's own posts.
func (g *Graph) Restrictions(ctx context.Context, user model.ID) (*Sight, error) {
	hints, err := g.repo.Hints(ctx, user)
	return &Sight{access.Viewer{ID: user, Now: g.repo.Now(), Hints: hints}, g.repo}, err
}

// Meet loads, in one batch, what the rule needs to know of the people behind some items. For most
// viewers that is nothing.
func Meet[T any](ctx context.Context, s *Sight, person func(T) model.ID, lists ...[]T) error {
	if len(s.Hints) == 0 {
		return nil
	}
	var unmet []model.ID
	for _, list := range lists {
		for _, item := range list {
			if id := person(item); s.Unmet(id) {
				unmet = append(unmet, id)
			}
		}
	}
	unmet = model.Set(unmet)
	pairs, err := s.repo.Pairs(ctx, s.ID, unmet)
	if s.Pairs == nil {
		s.Pairs = make(map[model.ID]*model.Pair, len(pairs))
	}
	for i, pair := range pairs {
		s.Pairs[unmet[i]] = pair
	}
	return err
}

// Meet is the function of that name, for bare ids.
func (s *Sight) Meet(ctx context.Context, people ...model.ID) error {
	return Meet(ctx, s, func(id model.ID) model.ID { return id }, people)
}

// Unblocked drops the items whose person shares a block with the viewer.
func Unblocked[T any](ctx context.Context, g *Graph, viewer model.ID, items []T, person func(T) model.ID) ([]T, error) {
	s, err := g.Restrictions(ctx, viewer)
	if err == nil {
		err = Meet(ctx, s, person, items)
	}
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(items, func(item T) bool { return s.Blocked(person(item)) }), nil
}
