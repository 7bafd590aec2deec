package repo

import (
	"context"

	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/cache"
)

// Presence is kept in counters and is never cached. Its keys exist only to wake watches.

// WatchPresence has the watch that ctx tracks, if any, woken when one of the users comes online.
func (r *Repo) WatchPresence(ctx context.Context, users []model.ID) {
	cache.Note(ctx, func() []cache.Key { return model.Map(users, presenceKey.of) })
}

// AnnouncePresence wakes whoever watches the user's presence.
func (r *Repo) AnnouncePresence(ctx context.Context, user model.ID) error {
	return r.cache.Invalidate(ctx, []cache.Key{presenceKey.of(user)})
}
