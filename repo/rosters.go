package repo

import (
	"context"

	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/cache"
	"github.com/kith/kith/repo/store"
)

// rosterSize is a page of the default length, and one more to show that the list goes on.
const rosterSize = model.DefaultLimit + 1

// A roster is a user's first friends with their profiles. That page is read more than anything else,
// and would otherwise be an entry for each person on it.
var cachedRosters = &cache.Kind[model.ID, []model.Person]{
	Key: rosterKey.of,
	Compose: func(ctx context.Context, c *cache.Cache, user model.ID) ([]model.Person, error) {
		list, err := cachedEdges[model.Friend].Get(ctx, c, user)
		if err != nil {
			return nil, err
		}
		return peopleOn(ctx, c, &list.Edges, 0, rosterSize)
	},
	Fields: func(s *store.Section, roster *[]model.Person) {
		store.Each(s, roster, func(s *store.Section, p *model.Person) {
			store.Int(s, "id", &p.ID)
			store.Int(s, "since", &p.Since)
			store.Text(s, "username", &p.Username)
			store.Text(s, "display_name", &p.DisplayName)
			store.Text(s, "avatar_url", &p.AvatarURL)
			store.Text(s, "bio", &p.Bio)
		})
	},
}

// outdateRosters invalidates those that may show a user. It must follow the invalidation of the user's
// own entry: a friendship that it misses is then settled later still, and its rosters are made anew.
func (r *Repo) outdateRosters(ctx context.Context, user model.ID) error {
	friends, err := r.StoredEdges(ctx, []model.ID{user}, model.Friend)
	if err != nil {
		return err
	}
	return r.cache.Invalidate(ctx, model.Map(friends[0].IDs, rosterKey.of))
}

// Tied returns a page of everyone to whom a user has the tie, by id. Deleted users are among them.
func (r *Repo) Tied(ctx context.Context, user model.ID, tie model.Tie, w model.Window) (model.Page[model.Person], error) {
	people, err := r.tied(ctx, user, tie, w.ID, w.Limit+1)
	return model.Cut(people, w.Limit, func(p model.Person) model.Cursor { return model.At(p.ID) }), err
}

func (r *Repo) tied(ctx context.Context, user model.ID, tie model.Tie, after model.ID, n int) ([]model.Person, error) {
	if tie == model.Friend && after == 0 && n <= rosterSize {
		roster, err := cachedRosters.Get(ctx, r.cache, user)
		if err != nil {
			return nil, err
		}
		return *roster, nil
	}
	edges, err := r.Edges(ctx, user, tie)
	if err != nil {
		return nil, err
	}
	return peopleOn(ctx, r.cache, edges, after, n)
}

// peopleOn returns up to n of the people on a list, past the id after.
func peopleOn(ctx context.Context, c *cache.Cache, list *model.Edges, after model.ID, n int) ([]model.Person, error) {
	ids := model.Above(list.IDs, after)
	since := list.Since[len(list.IDs)-len(ids):]
	people, err := describe(ctx, c, ids[:min(n, len(ids))])
	for i := range people {
		people[i].Since = since[i]
	}
	return people, err
}

// People returns the profile of each user, in one batch.
func (r *Repo) People(ctx context.Context, ids []model.ID) ([]model.Person, error) {
	return describe(ctx, r.cache, ids)
}

func describe(ctx context.Context, c *cache.Cache, ids []model.ID) ([]model.Person, error) {
	users, err := cachedUsers.GetMany(ctx, c, ids)
	people := make([]model.Person, len(users))
	for i, user := range users {
		people[i].ID, people[i].Profile = user.ID, user.Profile
	}
	return people, err
}
