package httpapi

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/internal/notify"
)

func (s *Server) badgeRoutes() []*route {
	return []*route{
		{pattern: "GET /v1/me/badge", name: "getBadge", summary: "Get the red dot and the counts", endpoint: answers(s.badge)},
		{pattern: "POST /v1/me/timeline/seen", name: "markSeen", summary: "Clear the red dot",
			endpoint: does(func(ctx context.Context, c *call) error { return s.Feed.MarkSeen(ctx, c.me.ID) })},
		{pattern: "GET /v1/me/notifications", name: "listNotifications", summary: "List one's notifications, newest first",
			endpoint: listsOwn(s.Notifier.List, notificationOf), pageLimit: things},
		{pattern: "POST /v1/me/notifications/read", name: "markRead", summary: "Mark notifications as read", endpoint: takes(s.markRead)},
		{pattern: "GET /v1/me/events", name: "streamEvents", summary: "Follow the badge, friends and presence, as server-sent events",
			endpoint: endpoint{handle: s.events, streams: "text/event-stream"}, status: http.StatusOK},
	}
}

// A Badge is what an app shows on its icons.
type Badge struct {
	Dot      bool `json:"dot" doc:"Whether the timeline has a post that came since it was seen."`
	Count    int  `json:"count" doc:"Unread notifications, up to 100."`
	Requests int  `json:"requests" doc:"Pending incoming friend requests."`
}

func (s *Server) badge(ctx context.Context, c *call) (Badge, error) {
	badge, err := s.Notifier.Badge(ctx, c.me.ID)
	return Badge(badge), err
}

// A Notification tells of a like, comment or reply.
type Notification struct {
	ID        model.ID               `json:"id"`
	Kind      model.NotificationKind `json:"kind" enum:"like,comment,reply"`
	Actor     User                   `json:"actor"`
	PostID    model.ID               `json:"post_id"`
	CommentID *model.ID              `json:"comment_id" nullable:"true"`
	Preview   string                 `json:"preview" doc:"The start of the comment, or of the post that was liked."`
	Read      bool                   `json:"read"`
	CreatedAt time.Time              `json:"created_at"`
}

func notificationOf(n notify.Notice) Notification {
	shape := Notification{ID: n.ID, Kind: n.Kind, Actor: userOf(n.From), PostID: n.Post, Preview: n.Preview(), Read: n.Read, CreatedAt: n.ID.Time().UTC()}
	if n.Kind != model.Liked {
		shape.CommentID = new(n.ID)
	}
	return shape
}

type readMark struct {
	UpTo model.ID `json:"up_to,omitempty" doc:"The newest notification to mark. By default, all."`
}

func (s *Server) markRead(ctx context.Context, c *call, in *readMark) error {
	return s.Notifier.MarkRead(ctx, c.me.ID, cmp.Or(in.UpTo, model.MaxID))
}
