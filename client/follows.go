package client

import (
	"context"
	"net/http"
)

// Follow follows a user.
func (c *Client) Follow(ctx context.Context, user ID) error {
	return c.act(ctx, http.MethodPut, "/v1/me/following/"+user.String())
}

// Unfollow stops following a user.
func (c *Client) Unfollow(ctx context.Context, user ID) error {
	return c.act(ctx, http.MethodDelete, "/v1/me/following/"+user.String())
}

// RemoveFollower has a user stop following the caller.
func (c *Client) RemoveFollower(ctx context.Context, user ID) error {
	return c.act(ctx, http.MethodDelete, "/v1/me/followers/"+user.String())
}

// Following lists whom a user follows.
func (c *Client) Following(user ID) List[User] {
	return list[User](c, "/v1/users/"+user.String()+"/following")
}

// Followers lists a user's followers.
func (c *Client) Followers(user ID) List[User] {
	return list[User](c, "/v1/users/"+user.String()+"/followers")
}

// Counts are the lengths of a user's two follow lists.
type Counts struct {
	Following int `json:"following"`
	Followers int `json:"followers"`
}

// Counts counts a user's follows and followers.
func (c *Client) Counts(ctx context.Context, user ID) (Counts, error) {
	return get[Counts](ctx, c, "/v1/users/"+user.String()+"/counts")
}
