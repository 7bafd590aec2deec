package repo

import (
	"context"

	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/store"
)

var notifications = withHeads(newPile(
	store.Plain("notifications", func(c *store.Columns, n *model.Notification) {
		store.Int(c.Partition, "user_id", &n.User)
		store.Int(c.Partition, "bucket", &n.Bucket)
		store.Int(c.Clustering, "id", &n.ID)
		store.Text(c.Value, "kind", &n.Kind)
		store.Int(c.Value, "actor_id", &n.Actor)
		store.Int(c.Value, "post_id", &n.Post)
		store.Int(c.Value, "delivered", &n.Delivered)
	}),
	func(user, bucket, id model.ID) model.Notification {
		return model.Notification{User: user, Bucket: bucket, ID: id}
	},
	func(n *model.Notification) model.ID { return n.ID }), notificationsKey.of)

// Notifications returns up to n of a user's notifications older than before, newest first. They
// stay when their like or comment goes, so the reader must check each.
func (r *Repo) Notifications(ctx context.Context, user, before model.ID, n int) ([]model.Notification, error) {
	lists, err := notifications.below(ctx, r, []model.ID{user}, before, n)
	if err != nil {
		return nil, err
	}
	return lists[0], nil
}

// Notify stores notifications. Storing the same again changes nothing.
func (r *Repo) Notify(ctx context.Context, all []model.Notification) error {
	users := model.Map(all, func(n model.Notification) model.ID { return n.User })
	if err := notifications.preload(ctx, r, users); err != nil {
		return err
	}
	var e effects
	now := r.Now()
	for _, n := range all {
		var err error
		if n.Bucket, err = notifications.place(ctx, r, n.User, n.ID); err != nil {
			return err
		}
		n.Delivered = now
		e.write(notifications.Put(n, firstWins(0, now)))
	}
	e.stale = model.Map(model.Set(users), notificationsKey.of)
	return r.apply(ctx, e)
}

// EraseNotifications deletes a page of a user's notifications, and returns the next cursor.
func (r *Repo) EraseNotifications(ctx context.Context, user model.ID, w model.Window) (model.Cursor, error) {
	page, err := notifications.forward(ctx, r, user, w)
	if err != nil {
		return w.Cursor, err
	}
	e := notifications.erase(page.Items)
	e.outdate(notificationsKey.of(user))
	return page.Next, r.apply(ctx, e)
}
