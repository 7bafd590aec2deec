package client

import (
	"context"
	"net/http"
	"time"
)

// A Request is a pending friend request between the caller and User.
type Request struct {
	User      User      `json:"user"`
	Note      string    `json:"note"`
	CreatedAt time.Time `json:"created_at"`
}

// Request asks a user to be the caller's friend.
func (c *Client) Request(ctx context.Context, user ID, note string) error {
	return send(ctx, c, http.MethodPost, "/v1/me/requests/outgoing", map[string]string{"user_id": user.String(), "note": note})
}

// Incoming lists the requests that the caller has received.
func (c *Client) Incoming() List[Request] { return list[Request](c, "/v1/me/requests/incoming") }

// Outgoing lists the requests that the caller has sent.
func (c *Client) Outgoing() List[Request] { return list[Request](c, "/v1/me/requests/outgoing") }

// Accept accepts a user's request.
func (c *Client) Accept(ctx context.Context, user ID) error {
	return c.act(ctx, http.MethodPost, "/v1/me/requests/incoming/"+user.String()+"/accept")
}

// Decline declines a user's request.
func (c *Client) Decline(ctx context.Context, user ID) error {
	return c.act(ctx, http.MethodDelete, "/v1/me/requests/incoming/"+user.String())
}

// Withdraw withdraws a request to a user.
func (c *Client) Withdraw(ctx context.Context, user ID) error {
	return c.act(ctx, http.MethodDelete, "/v1/me/requests/outgoing/"+user.String())
}

// Friends lists the caller's friends, by id.
func (c *Client) Friends() List[User] { return list[User](c, "/v1/me/friends") }

// Unfriend ends a friendship on both sides.
func (c *Client) Unfriend(ctx context.Context, user ID) error {
	return c.act(ctx, http.MethodDelete, "/v1/me/friends/"+user.String())
}

// Heartbeat keeps the caller online for a while.
func (c *Client) Heartbeat(ctx context.Context) error {
	return c.act(ctx, http.MethodPost, "/v1/me/heartbeat")
}

// OnlineFriends lists the caller's friends who are online, by id.
func (c *Client) OnlineFriends() List[User] { return list[User](c, "/v1/me/friends/online") }
