package importer

import (
	"context"
	"errors"

	"github.com/kith/kith/internal/account"
	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo"
	"github.com/kith/kith/repo/store"
)

// Bulk is the target for a store that has never served.
func Bulk(b *repo.Bulk) Target { return bulk{b} }

type bulk struct{ *repo.Bulk }

func (bulk) workers() int { return 1 }

func (b bulk) user(ctx context.Context, a account.Application) (model.ID, bool, error) {
	if id := b.Holder(model.Name{Kind: model.ExternalID, Value: a.Names[model.ExternalID]}); id != 0 {
		return id, false, nil
	}
	row, err := a.Row("")
	if err != nil {
		return 0, false, err
	}
	id, err := b.AddUser(ctx, row)
	return id, err == nil, err
}

func (b bulk) start(ctx context.Context, from, to model.ID, tie model.Tie, rule repo.Edit[model.Pair]) (bool, error) {
	return b.StartTie(ctx, from, to, tie, rule)
}

// Live is the target for a store that has served, and may be serving now.
func Live(r *repo.Repo, accounts *account.Accounts) Target { return live{r, accounts} }

type live struct {
	repo     *repo.Repo
	accounts *account.Accounts
}

func (live) workers() int { return 32 }

func (l live) user(ctx context.Context, a account.Application) (id model.ID, added bool, err error) {
	err = persist(ctx, func() error {
		user, err := l.accounts.Named(ctx, model.ExternalID, a.Names[model.ExternalID])
		if errors.Is(err, model.NotFound) {
			user, err = l.accounts.SignUp(ctx, a)
			added = err == nil
		}
		if err == nil {
			id = user.ID
		}
		return err
	})
	return id, added, err
}

func (l live) start(ctx context.Context, from, to model.ID, tie model.Tie, rule repo.Edit[model.Pair]) (started bool, err error) {
	err = persist(ctx, func() error {
		_, err := l.repo.EditPair(ctx, from, to, repo.Grants, func(p *model.Pair, now model.Time) error {
			mine, _ := p.From(from)
			started = !mine.Has(tie)
			return rule(p, now)
		})
		return err
	})
	return started, err
}

// persist rides out the timeouts of a busy cluster.
func persist(ctx context.Context, step func() error) error {
	const tries = 5
	err := step()
	for try := 1; try < tries && errors.Is(err, model.Unavailable) && store.Backoff(ctx, 8) == nil; try++ {
		err = step()
	}
	return err
}
