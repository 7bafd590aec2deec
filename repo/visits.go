package repo

import (
	"context"

	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/store"
)

var (
	visits = store.Plain("chat_visits", visitColumns)
	// guests holds the first visit of each guest.
	guests = store.Plain("chat_guests", visitColumns)
)

func visitColumns(c *store.Columns, v *model.Visit) {
	store.Int(c.Partition, "user_id", &v.User)
	store.Int(c.Value, "visited_at", &v.At)
}

// RecordVisits notes that the users are connected to chat now.
func (r *Repo) RecordVisits(ctx context.Context, users ...model.ID) error {
	now := r.Now()
	return r.db.Write(ctx, model.Map(users, func(user model.ID) store.Write { return visits.Put(model.Visit{User: user, At: now}, now) }))
}

// ScanVisits passes everyone's last visit to visit, a batch at a time.
func (r *Repo) ScanVisits(ctx context.Context, visit func([]model.Visit) error) error {
	return visits.Scan(ctx, r.db, visit)
}

// ForgetVisit deletes a visit, unless a later one has replaced it.
func (r *Repo) ForgetVisit(ctx context.Context, v model.Visit) error {
	return r.db.Write(ctx, []store.Write{visits.Delete(v, v.At)})
}

// AddGuest notes that the account about to be made with this id is a guest's.
func (r *Repo) AddGuest(ctx context.Context, user model.ID) error {
	now := r.Now()
	return r.db.Write(ctx, []store.Write{guests.Put(model.Visit{User: user, At: now}, now)})
}

// ScanGuests is [Repo.ScanVisits] for guests alone.
func (r *Repo) ScanGuests(ctx context.Context, visit func([]model.Visit) error) error {
	return guests.Scan(ctx, r.db, func(first []model.Visit) error {
		last, err := visits.GetMany(ctx, r.db, first)
		if err != nil {
			return err
		}
		return visit(last)
	})
}

// EraseVisits deletes for good what is known of a user's visits.
func (r *Repo) EraseVisits(ctx context.Context, user model.ID) error {
	key := model.Visit{User: user}
	return r.db.Write(ctx, []store.Write{visits.Delete(key, store.LastStamp), guests.Delete(key, store.LastStamp)})
}
