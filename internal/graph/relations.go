package graph

import (
	"context"
	"slices"

	"github.com/kith/kith/internal/model"
)

// A Relation is what one user may know of their pair with another.
type Relation struct {
	Other model.ID
	// Mine is the viewer's own side.
	Mine       model.Side
	FollowedBy bool
}

// Relation returns how I stand with another user.
func (g *Graph) Relation(ctx context.Context, me, other model.ID) (Relation, error) {
	if me == other {
		return Relation{}, errSelf
	}
	if err := g.require(ctx, other); err != nil {
		return Relation{}, err
	}
	pair, err := g.repo.Pair(ctx, me, other)
	if err != nil {
		return Relation{}, err
	}
	return g.relation(me, *pair), nil
}

// Relations is [Graph.Relation] for many users at once. It leaves out me, and any who don't exist.
func (g *Graph) Relations(ctx context.Context, me model.ID, others []model.ID) ([]Relation, error) {
	users, err := g.repo.Users(ctx, others)
	if err != nil {
		return nil, err
	}
	users = slices.DeleteFunc(users, func(u *model.User) bool { return !u.Exists() || u.ID == me })
	pairs, err := g.repo.Pairs(ctx, me, model.Map(users, func(u *model.User) model.ID { return u.ID }))
	return model.Map(pairs, func(p *model.Pair) Relation { return g.relation(me, *p) }), err
}

func (g *Graph) relation(me model.ID, pair model.Pair) Relation {
	pair.Expire(g.repo.Now())
	mine, theirs := pair.From(me)
	return Relation{Other: theirs.User, Mine: *mine, FollowedBy: theirs.Has(model.Follow)}
}

// CanMessage reports whether the viewer may send the other a direct message. A block ends a
// friendship, so being friends is all that it takes.
func (r *Relation) CanMessage() bool { return r.Mine.Has(model.Friend) }
