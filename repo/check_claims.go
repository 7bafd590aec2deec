package repo

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kith/kith/internal/model"
)

// checkNames holds every name that a user has against its claim, and every claim against its user.
func checkNames(ctx context.Context, c *checker) error {
	err := scan(ctx, c, &users.Table, func(rows []model.User) error {
		for kind, table := range claims {
			holders := slices.DeleteFunc(slices.Clone(rows), func(u model.User) bool { return u.Names[kind] == "" })
			found, err := table.GetMany(ctx, c.db, model.Map(holders, func(u model.User) claim { return claim{Name: u.Names[kind]} }))
			if err != nil {
				return err
			}
			for i, u := range holders {
				if found[i].User != u.ID {
					c.suspect(c.probeName(model.Name{Kind: model.NameKind(kind), Value: u.Names[kind]}, u.ID))
				}
			}
		}
		return nil
	})
	for kind := 0; kind < len(claims) && err == nil; kind++ {
		err = scan(ctx, c, &claims[kind].Table, func(rows []claim) error {
			holders, err := users.GetMany(ctx, c.db, model.Map(rows, func(row claim) model.User { return model.User{ID: row.User} }))
			for i, u := range holders {
				if u.Names[kind] != rows[i].Name {
					c.suspect(c.probeName(model.Name{Kind: model.NameKind(kind), Value: rows[i].Name}, u.ID))
				}
			}
			return err
		})
	}
	return err
}

func (c *checker) probeName(name model.Name, id model.ID) probe {
	table := claims[name.Kind]
	return func(ctx context.Context) (*finding, error) {
		stored, err := table.Get(ctx, c.db, claim{Name: name.Value})
		if err != nil {
			return nil, err
		}
		user, err := c.Credentials(ctx, id)
		holds, claimed := user.Names[name.Kind] == name.Value, stored.User == id && stored.Version != 0
		if err != nil || holds == claimed {
			return nil, err
		}
		// Settling the user frees the name if they have lost it, whether before or during a repair.
		settle := func(ctx context.Context, base model.Time) error {
			return c.userChange(id, &userEffect{names: []model.Name{name}}).undo(ctx, c.Repo, base)
		}
		f := &finding{evidence: fmt.Sprint(stored, user.Version), decider: partitionOf(&users.Table, user)}
		f.Row = spell(&table.Table, stored)
		if claimed {
			f.Flaw, f.Detail = Orphaned, fmt.Sprintf("user %d does not have the name", id)
			f.mend = func(ctx context.Context) error { return settle(ctx, stored.Base) }
			return f, nil
		}
		if f.Flaw, f.Detail = Missing, fmt.Sprintf("user %d has the name", id); stored.User != 0 {
			f.Flaw, f.Detail = Wrong, fmt.Sprintf("it names user %d, and %s", stored.User, f.Detail)
		}
		f.mend = func(ctx context.Context) error {
			before := user
			before.Version, before.Names[name.Kind] = user.Version-1, ""
			// If two users have the name, it is not for a repair to choose between them.
			if err := c.claimNames(ctx, &before, &user); err != nil && !errors.Is(err, errors.Unwrap(name.Kind.Taken())) {
				return err
			}
			return settle(ctx, 0)
		}
		return f, nil
	}
}

// checkMedia holds each post against its claims on files. An unclaimed file would be swept away.
func checkMedia(ctx context.Context, c *checker) error {
	return scanEach(ctx, c, &posts.Table, func(p *model.Post) {
		for i := 0; i < len(p.Media) && p.Exists(); i++ {
			c.suspect(c.probeFile(p.ID, i))
		}
	})
}

func (c *checker) probeFile(id model.ID, i int) probe {
	return func(ctx context.Context) (*finding, error) {
		post, err := posts.Get(ctx, c.db, model.Post{ID: id})
		if err != nil || !post.Exists() {
			return nil, err
		}
		file, err := media.Get(ctx, c.db, model.Media{ID: post.Media[i]})
		if err != nil || file.Post == id && file.Owner == post.Author {
			return nil, err
		}
		f := &finding{evidence: fmt.Sprint(file, post.Version), decider: partitionOf(&posts.Table, post)}
		f.Flaw, f.Row, f.Detail = Wrong, spell(&media.Table, file), fmt.Sprintf("post %d by user %d has the file", id, post.Author)
		if file.Version == 0 {
			f.Flaw = Missing
		}
		f.mend = func(ctx context.Context) error {
			_, err := c.EditMedia(ctx, file.ID, func(m *model.Media) (bool, error) {
				m.Owner, m.Post, m.ContentType = post.Author, id, post.MediaTypes[i]
				return m.Version == file.Version, nil
			})
			return err
		}
		return f, nil
	}
}
