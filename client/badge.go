package client

import (
	"context"
	"net/http"
	"time"
)

// A Badge is the red dot, the number of unread notifications, and that of incoming requests.
type Badge struct {
	Dot      bool `json:"dot"`
	Count    int  `json:"count"`
	Requests int  `json:"requests"`
}

// Badge returns the caller's badge.
func (c *Client) Badge(ctx context.Context) (Badge, error) { return get[Badge](ctx, c, "/v1/me/badge") }

// MarkSeen clears the red dot.
func (c *Client) MarkSeen(ctx context.Context) error {
	return c.act(ctx, http.MethodPost, "/v1/me/timeline/seen")
}

// A Notification tells of a like, a comment or a reply.
type Notification struct {
	ID        ID        `json:"id"`
	Kind      string    `json:"kind"`
	Actor     User      `json:"actor"`
	PostID    ID        `json:"post_id"`
	CommentID ID        `json:"comment_id"`
	Preview   string    `json:"preview"`
	Read      bool      `json:"read"`
	CreatedAt time.Time `json:"created_at"`
}

// Notifications lists the caller's notifications, newest first.
func (c *Client) Notifications() List[Notification] {
	return list[Notification](c, "/v1/me/notifications")
}

// MarkRead marks notifications as read, up to and including one, or all if upTo is zero.
func (c *Client) MarkRead(ctx context.Context, upTo ID) error {
	return send(ctx, c, http.MethodPost, "/v1/me/notifications/read", struct {
		UpTo ID `json:"up_to,omitempty"`
	}{upTo})
}
