package graph

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/store"
)

// Candidates are found through a sample of one's own list. Their counts are then made exact.
const (
	friendsSampled   = 300
	followsSampled   = 50
	followersSampled = 1000
	maxSuggestions   = 200
)

// A Suggestion is someone with whom a user has Mutual friends, or follows, in common.
type Suggestion struct {
	*model.User
	Mutual int
}

// position sorts the most mutual first, and then by id.
func (s Suggestion) position() model.Cursor {
	return model.Cursor{Group: model.MaxID - model.ID(s.Mutual), ID: s.ID}
}

// Suggestions returns a page of people whom I might befriend or, if tie is [model.Follow], follow.
func (g *Graph) Suggestions(ctx context.Context, me model.ID, tie model.Tie, w model.Window) (page model.Page[Suggestion], err error) {
	mine, err := g.repo.Edges(ctx, me, tie)
	if err != nil {
		return page, err
	}
	votes, err := g.votes(ctx, mine.IDs, tie)
	if err != nil {
		return page, err
	}
	maps.DeleteFunc(votes, func(id model.ID, _ int) bool { return id == me || mine.Has(id) })
	ids := slices.SortedFunc(maps.Keys(votes), func(a, b model.ID) int { return cmp.Or(votes[b]-votes[a], cmp.Compare(a, b)) })
	ids, err = Unblocked(ctx, g, me, ids[:min(len(ids), maxSuggestions)], func(id model.ID) model.ID { return id })
	if err != nil {
		return page, err
	}

	users, err := g.repo.Users(ctx, ids)
	if err != nil {
		return page, err
	}
	theirs, err := g.repo.EdgesOf(ctx, ids, tie)
	if err != nil {
		return page, err
	}
	var all []Suggestion
	for i, user := range users {
		s := Suggestion{user, len(model.Intersect(mine.IDs, theirs[i].IDs))}
		if user.Exists() && s.Mutual > 0 && w.Precedes(s.position()) {
			all = append(all, s)
		}
	}
	slices.SortFunc(all, func(a, b Suggestion) int { return cmp.Or(b.Mutual-a.Mutual, cmp.Compare(a.ID, b.ID)) })
	return model.Cut(all, w.Limit, Suggestion.position), nil
}

// votes counts, for each person, how many of a sample of the list they have the tie to.
func (g *Graph) votes(ctx context.Context, list []model.ID, tie model.Tie) (map[model.ID]int, error) {
	votes := map[model.ID]int{}
	if tie == model.Friend {
		lists, err := g.repo.EdgesOf(ctx, spread(list, friendsSampled), tie)
		for _, friends := range lists {
			for _, id := range friends.IDs {
				votes[id]++
			}
		}
		return votes, err
	}
	pages, err := store.Gather(ctx, spread(list, followsSampled), 8, func(ctx context.Context, followed model.ID) (model.Page[model.Edge], error) {
		return g.repo.Followers(ctx, followed, model.Window{Limit: followersSampled})
	})
	for _, page := range pages {
		for _, follower := range page.Items {
			votes[follower.Other]++
		}
	}
	return votes, err
}

// spread picks up to n evenly spaced ids.
func spread(ids []model.ID, n int) []model.ID {
	picked := make([]model.ID, min(n, len(ids)))
	for i := range picked {
		picked[i] = ids[i*len(ids)/len(picked)]
	}
	return picked
}
