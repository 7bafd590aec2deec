// Package graph owns how people stand to each other: friendships and their requests, follows,
// blocks, mutes, hidden lists and circles, and what can be worked out from them.
//
// Each rule is an edit of one [model.Pair], so it is atomic, and imports share it.
package graph

import (
	"context"

	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo"
)

// A Graph is every relationship in a deployment.
type Graph struct{ repo *repo.Repo }

// New returns the graph in r.
func New(r *repo.Repo) *Graph { return &Graph{r} }

var (
	errBlocked = model.Blocked.Errorf("there is a block between you and this user")
	errSelf    = model.SelfRelation.Errorf("that is your own id")
)

// begin edits the pair of a user and another who must exist.
func (g *Graph) begin(ctx context.Context, me, other model.ID, access repo.Access, edit repo.Edit[model.Pair]) (model.Pair, error) {
	if err := g.require(ctx, other); err != nil {
		return model.Pair{}, err
	}
	return g.edit(ctx, me, other, access, edit)
}

func (g *Graph) edit(ctx context.Context, me, other model.ID, access repo.Access, edit repo.Edit[model.Pair]) (model.Pair, error) {
	if me == other {
		return model.Pair{}, errSelf
	}
	return g.repo.EditPair(ctx, me, other, access, edit)
}

// end ends ties from one user of a pair, if they stand.
func (g *Graph) end(ctx context.Context, me, other, from model.ID, access repo.Access, tie model.Tie) error {
	_, err := g.edit(ctx, me, other, access, func(p *model.Pair, _ model.Time) error {
		p.End(from, tie)
		return nil
	})
	return err
}

func (g *Graph) require(ctx context.Context, id model.ID) error {
	user, err := g.repo.User(ctx, id)
	if err == nil && !user.Exists() {
		return model.NotFound.Errorf("there is no user %d", id)
	}
	return err
}

// Sever ends every tie between a deleted user and another.
func (g *Graph) Sever(ctx context.Context, deleted, other model.ID) error {
	_, err := g.edit(ctx, deleted, other, repo.Grants, func(p *model.Pair, _ model.Time) error {
		for tie := range model.Ties {
			p.EndBoth(tie)
		}
		return nil
	})
	return err
}
