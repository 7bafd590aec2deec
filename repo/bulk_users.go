package repo

import (
	"context"
	"slices"

	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/store"
)

// Holders is [Repo.StoredHolders].
func (b *Bulk) Holders(ctx context.Context, kind model.NameKind, values []string) ([]model.User, error) {
	if err := learn(ctx, b.db, &users.Table, &b.index.learntUsers, b.index.noteUser); err != nil {
		return nil, err
	}
	holders := make([]model.User, len(values))
	doubtful := slices.DeleteFunc(indices(values), func(i int) bool {
		return values[i] == "" || !mayHold(b.index.stored, model.Name{Kind: kind, Value: values[i]})
	})
	if len(doubtful) == 0 {
		return holders, nil
	}
	if err := b.sync(ctx); err != nil {
		return nil, err
	}
	found, err := storedHolders(ctx, b.db, kind, model.Map(doubtful, func(i int) string { return values[i] }))
	for j := range found {
		holders[doubtful[j]] = found[j]
	}
	return holders, err
}

// A UserImport is a user to store, with the row that they take the place of, if any.
type UserImport struct{ Replaces, User model.User }

// PutUsers stores users who share no name, and sets their ids. It refuses those whose names are taken.
func (b *Bulk) PutUsers(ctx context.Context, all []*UserImport) (refusals []error, err error) {
	refusals = make([]error, len(all))
	for kind := range model.NameKind(len(claims)) {
		holders, err := b.Holders(ctx, kind, model.Map(all, func(u *UserImport) string { return u.User.Names[kind] }))
		if err != nil {
			return nil, err
		}
		for i := range holders {
			if refusals[i] == nil && holders[i].Exists() && holders[i].ID != all[i].Replaces.ID {
				refusals[i] = kind.Taken()
			}
		}
	}
	for i := 0; i < len(all) && err == nil; i++ {
		if refusals[i] == nil {
			err = b.putUser(ctx, &all[i].Replaces, &all[i].User)
		}
	}
	return refusals, err
}

func (b *Bulk) putUser(ctx context.Context, old, u *model.User) (err error) {
	if u.ID = old.ID; u.ID == 0 {
		if u.ID, err = b.ids.NewID(ctx); err != nil {
			return err
		}
	}
	u.Version = b.nextStamp(old.Version)
	for kind, name := range old.Names {
		if name != "" && name != u.Names[kind] {
			release := claims[kind].Seed(claim{Name: name}, u.Version)
			release.Value, release.Delete = nil, true
			b.queue(aheadOfRows, release)
		}
	}
	b.index.noteUser(u)
	b.queue(userRows, seed(b, users, old, u))
	b.queue(derivedRows, seedClaims(u, u.Version)...)
	return b.flushIfFull(ctx)
}

func seedClaims(u *model.User, stamp model.Time) (writes []store.Write) {
	for kind, value := range u.Names {
		if value != "" {
			writes = append(writes, claims[kind].Seed(claim{Revision: u.Revision, Name: value, User: u.ID}, stamp))
		}
	}
	return writes
}
