package graph

import (
	"context"
	"errors"

	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo"
)

const noteLength = 500

// Request asks other to be my friend. If they have asked too, both requests stay pending.
func (g *Graph) Request(ctx context.Context, me, other model.ID, note string) (model.Person, error) {
	if err := model.CheckLength("note", note, noteLength); err != nil {
		return model.Person{}, err
	}
	pair, err := g.begin(ctx, me, other, repo.Grants, func(p *model.Pair, now model.Time) error {
		mine, _ := p.From(me)
		switch {
		case p.Blocked():
			return errBlocked
		case mine.Has(model.Friend):
			return model.AlreadyFriends.Errorf("you are already friends with user %d", other)
		case mine.Has(model.Request):
			return model.DuplicateRequest.Errorf("your request to user %d is still pending", other)
		}
		p.Start(me, model.Request, now)
		mine.Note, mine.Expires = note, now.Add(g.repo.Limits.RequestLifetime)
		return g.roomForFriend(ctx, me, other)
	})
	if err != nil {
		return model.Person{}, err
	}
	user, err := g.repo.User(ctx, other)
	if err != nil {
		return model.Person{}, err
	}
	return model.Person{ID: other, Profile: user.Profile, Since: pair.Version, Note: note}, nil
}

// roomForFriend spares people a request that could not be accepted. Accepting checks for real.
func (g *Graph) roomForFriend(ctx context.Context, users ...model.ID) error {
	lists, err := g.repo.EdgesOf(ctx, users, model.Friend)
	for i, friends := range lists {
		if len(friends.IDs) >= g.repo.Limits.Friends {
			return g.repo.Limits.Full(users[i], model.Friend)
		}
	}
	return err
}

// Accept makes me a friend of someone who has asked. Repeating it is harmless.
func (g *Graph) Accept(ctx context.Context, me, other model.ID) error {
	missing := model.RequestNotFound.Errorf("user %d has no pending request to you", other)
	_, err := g.begin(ctx, me, other, repo.Grants, func(p *model.Pair, now model.Time) error {
		mine, _ := p.From(me)
		if !mine.Has(model.Requested) && !mine.Has(model.Friend) {
			return missing
		}
		err := Befriending(me)(p, now)
		if mine.Since[model.Friend] == now {
			p.AcceptedBy = me
		}
		return err
	})
	if errors.Is(err, model.NotFound) {
		return missing
	}
	return err
}

// Decline turns down the request of other, if there is one.
func (g *Graph) Decline(ctx context.Context, me, other model.ID) error {
	return g.end(ctx, me, other, other, repo.Grants, model.Request)
}

// Withdraw takes back my request to other, if there is one.
func (g *Graph) Withdraw(ctx context.Context, me, other model.ID) error {
	return g.end(ctx, me, other, me, repo.Grants, model.Request)
}

// Requests returns a page of a user's pending requests, by id: outgoing for [model.Request], and
// incoming for [model.Requested].
func (g *Graph) Requests(ctx context.Context, user model.ID, tie model.Tie, w model.Window) (model.Page[model.Person], error) {
	edges, err := g.repo.EdgeRows(ctx, user, tie, w)
	if err != nil {
		return model.Page[model.Person]{}, err
	}
	return g.people(ctx, edges)
}
