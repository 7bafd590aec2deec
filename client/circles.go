package client

import (
	"context"
	"net/http"
)

// A Circle is a named group of friends.
type Circle struct {
	ID    ID     `json:"id,omitempty"`
	Name  string `json:"name"`
	Users []ID   `json:"users,omitempty"`
}

// Circles lists the caller's circles.
func (c *Client) Circles() List[Circle] { return list[Circle](c, "/v1/me/circles") }

// CreateCircle makes a circle.
func (c *Client) CreateCircle(ctx context.Context, name string, users ...ID) (Circle, error) {
	return call[Circle](ctx, c, http.MethodPost, "/v1/me/circles", Circle{Name: name, Users: users})
}

// ReplaceCircle changes a circle's name and members.
func (c *Client) ReplaceCircle(ctx context.Context, circle Circle) error {
	return send(ctx, c, http.MethodPut, "/v1/me/circles/"+circle.ID.String(), Circle{Name: circle.Name, Users: circle.Users})
}

// DeleteCircle deletes a circle.
func (c *Client) DeleteCircle(ctx context.Context, circle ID) error {
	return c.act(ctx, http.MethodDelete, "/v1/me/circles/"+circle.String())
}
