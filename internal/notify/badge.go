package notify

import (
	"context"

	"github.com/kith/kith/internal/model"
)

// maxCount is where counting unread notifications stops.
const maxCount = 100

// A Badge is the red dot, the number of unread notifications, and that of incoming requests.
type Badge struct {
	Dot             bool
	Count, Requests int
}

// Badge returns a user's badge.
func (n *Notifier) Badge(ctx context.Context, user model.ID) (b Badge, err error) {
	s, err := n.graph.Sight(ctx, user)
	if err != nil {
		return b, err
	}
	marks, err := n.repo.Marks(ctx, user)
	if err != nil {
		return b, err
	}
	if b.Dot, err = n.feed.Dot(ctx, s, marks); err != nil {
		return b, err
	}
	err = n.eachUnread(ctx, user, model.MaxID, marks, func(rows []model.Notification) (bool, error) {
		notices, err := n.visible(ctx, s, rows)
		b.Count = min(b.Count+len(notices), maxCount)
		return b.Count < maxCount, err
	})
	if err != nil {
		return b, err
	}
	requests, err := n.repo.Edges(ctx, user, model.Requested)
	if err != nil {
		return b, err
	}
	b.Requests = len(requests.IDs)
	return b, nil
}
