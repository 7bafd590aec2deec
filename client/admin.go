package client

import (
	"context"
	"net/http"
)

// The calls in this file take the server key as the client's token.

// CreateUser makes an account whose contacts count as verified. It needs no password.
func (c *Client) CreateUser(ctx context.Context, user NewUser) (Me, error) {
	return call[Me](ctx, c, http.MethodPost, "/v1/admin/users", user)
}

// A NewSession names a user in exactly one way.
type NewSession struct {
	UserID     ID     `json:"user_id,omitempty"`
	Username   string `json:"username,omitempty"`
	ExternalID string `json:"external_id,omitempty"`
	Device     string `json:"device,omitempty"`
}

// CreateSession logs a user in without a password.
func (c *Client) CreateSession(ctx context.Context, session NewSession) (Login, error) {
	return call[Login](ctx, c, http.MethodPost, "/v1/admin/sessions", session)
}

// Status is how far the workers are behind. Backlog includes Parked.
type Status struct {
	Backlog int `json:"backlog"`
	Parked  int `json:"parked"`
}

// Status has a backlog of zero only once all accepted work is delivered.
func (c *Client) Status(ctx context.Context) (Status, error) {
	return get[Status](ctx, c, "/v1/admin/status")
}

// ReplayParked has the workers try the parked events again.
func (c *Client) ReplayParked(ctx context.Context) error {
	return c.act(ctx, http.MethodPost, "/v1/admin/parked/replay")
}
