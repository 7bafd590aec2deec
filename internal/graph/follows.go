package graph

import (
	"context"

	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo"
)

// Following is the rule for starting a follow.
func Following(follower model.ID) repo.Edit[model.Pair] {
	return func(p *model.Pair, now model.Time) error {
		if p.Blocked() {
			return errBlocked
		}
		p.Start(follower, model.Follow, now)
		return nil
	}
}

// Follow has me follow other.
func (g *Graph) Follow(ctx context.Context, me, other model.ID) error {
	_, err := g.begin(ctx, me, other, repo.Grants, Following(me))
	return err
}

// Unfollow has me stop following other.
func (g *Graph) Unfollow(ctx context.Context, me, other model.ID) error {
	return g.end(ctx, me, other, me, repo.Grants, model.Follow)
}

// RemoveFollower has other stop following me.
func (g *Graph) RemoveFollower(ctx context.Context, me, other model.ID) error {
	return g.end(ctx, me, other, other, repo.Revokes, model.Follow)
}

// FollowingOf returns a page of those whom a user follows, by id.
func (g *Graph) FollowingOf(ctx context.Context, viewer, user model.ID, w model.Window) (model.Page[model.Person], error) {
	if open, err := g.listsOpen(ctx, viewer, user); !open {
		return model.Page[model.Person]{}, err
	}
	return g.List(ctx, user, model.Follow, w)
}

// FollowersOf returns a page of a user's followers.
func (g *Graph) FollowersOf(ctx context.Context, viewer, user model.ID, w model.Window) (model.Page[model.Person], error) {
	if open, err := g.listsOpen(ctx, viewer, user); !open {
		return model.Page[model.Person]{}, err
	}
	edges, err := g.repo.Followers(ctx, user, w)
	if err != nil {
		return model.Page[model.Person]{}, err
	}
	return g.people(ctx, edges)
}

// Counts returns the lengths of a user's two follow lists, as the viewer would find them.
func (g *Graph) Counts(ctx context.Context, viewer, user model.ID) (following, followers int, err error) {
	if open, err := g.listsOpen(ctx, viewer, user); !open {
		return 0, 0, err
	}
	edges, err := g.repo.Edges(ctx, user, model.Follow)
	if err != nil {
		return 0, 0, err
	}
	followers, err = g.repo.FollowerCount(ctx, user)
	return len(edges.IDs), followers, err
}
