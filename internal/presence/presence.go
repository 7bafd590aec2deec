// Package presence knows who is online. It stores nothing: a heartbeat raises a counter that
// expires, so whichever device beat last keeps its user online.
package presence

import (
	"context"
	"time"

	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo"
	"github.com/kith/kith/repo/cache"
)

// Presence is who is online, across all processes.
type Presence struct {
	// TTL is how long a heartbeat lasts.
	TTL      time.Duration
	repo     *repo.Repo
	counters cache.Counters
}

// New returns presence kept in counters.
func New(r *repo.Repo, counters cache.Counters, ttl time.Duration) *Presence {
	return &Presence{ttl, r, counters}
}

func counter(user model.ID) string { return "online:" + user.String() }

// Beat keeps a user online for the next TTL.
func (p *Presence) Beat(ctx context.Context, user model.ID) error {
	was, err := p.counters.Raise(ctx, counter(user), p.TTL)
	if err != nil || was {
		return err
	}
	return p.repo.AnnouncePresence(ctx, user)
}

// Online returns those of the users who are online, in order. It asks once for all of them.
func (p *Presence) Online(ctx context.Context, users []model.ID) ([]model.ID, error) {
	p.repo.WatchPresence(ctx, users)
	raised, err := p.counters.Raised(ctx, model.Map(users, counter))
	if err != nil {
		return nil, err
	}
	var online []model.ID
	for i, user := range users {
		if raised[i] {
			online = append(online, user)
		}
	}
	return online, nil
}

// OnlineFriends returns a user's friends who are online, by id.
func (p *Presence) OnlineFriends(ctx context.Context, user model.ID) ([]model.ID, error) {
	friends, err := p.repo.Edges(ctx, user, model.Friend)
	if err != nil {
		return nil, err
	}
	return p.Online(ctx, friends.IDs)
}
