package client

import (
	"context"
	"net/http"
	"time"
)

// Credentials log a user in.
type Credentials struct {
	// Login is a username, email or phone.
	Login    string `json:"login"`
	Password string `json:"password"`
	Device   string `json:"device,omitempty"`
}

// A Login is a new session.
type Login struct {
	Token     string    `json:"token"`
	User      Me        `json:"user"`
	ExpiresAt time.Time `json:"expires_at"`
}

// LogIn starts a session.
func (c *Client) LogIn(ctx context.Context, credentials Credentials) (Login, error) {
	return call[Login](ctx, c, http.MethodPost, "/v1/sessions", credentials)
}

// A Session is one device's login.
type Session struct {
	ID        ID        `json:"id"`
	Device    string    `json:"device"`
	Current   bool      `json:"current"`
	CreatedAt time.Time `json:"created_at"`
	ExpiresAt time.Time `json:"expires_at"`
}

// Sessions lists the caller's sessions, newest first.
func (c *Client) Sessions() List[Session] { return list[Session](c, "/v1/sessions") }

// EndSession logs one of the caller's devices out.
func (c *Client) EndSession(ctx context.Context, id ID) error {
	return c.act(ctx, http.MethodDelete, "/v1/sessions/"+id.String())
}

// LogOut ends the caller's session.
func (c *Client) LogOut(ctx context.Context) error {
	return c.act(ctx, http.MethodDelete, "/v1/sessions/current")
}

// LogOutEverywhere ends all of the caller's sessions.
func (c *Client) LogOutEverywhere(ctx context.Context) error {
	return c.act(ctx, http.MethodDelete, "/v1/sessions/all")
}

// ChangePassword also ends the caller's other sessions.
func (c *Client) ChangePassword(ctx context.Context, current, next string) error {
	return send(ctx, c, http.MethodPut, "/v1/me/password", map[string]string{"current_password": current, "new_password": next})
}
