package graph

import (
	"context"

	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo"
)

// Befriending is the rule for starting a friendship that both sides have agreed to.
func Befriending(user model.ID) repo.Edit[model.Pair] {
	return func(p *model.Pair, now model.Time) error {
		if p.Blocked() {
			return errBlocked
		}
		p.EndBoth(model.Request)
		p.Start(user, model.Friend, now)
		return nil
	}
}

// Unfriend ends a friendship on both sides.
func (g *Graph) Unfriend(ctx context.Context, me, other model.ID) error {
	_, err := g.edit(ctx, me, other, repo.Revokes, func(p *model.Pair, _ model.Time) error {
		if mine, _ := p.From(me); !mine.Has(model.Friend) {
			return model.NotFriends.Errorf("you are not friends with user %d", other)
		}
		p.EndBoth(model.Friend, model.Request)
		return nil
	})
	return err
}
