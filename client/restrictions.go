package client

import (
	"context"
	"net/http"
)

// Block ends and refuses every tie with a user, both ways.
func (c *Client) Block(ctx context.Context, user ID) error {
	return c.act(ctx, http.MethodPut, "/v1/me/blocks/"+user.String())
}

// Unblock lifts [Client.Block].
func (c *Client) Unblock(ctx context.Context, user ID) error {
	return c.act(ctx, http.MethodDelete, "/v1/me/blocks/"+user.String())
}

// Blocks lists those to whom [Client.Block] applies.
func (c *Client) Blocks() List[User] { return list[User](c, "/v1/me/blocks") }

// Mute keeps a user's posts off the caller's timeline.
func (c *Client) Mute(ctx context.Context, user ID) error {
	return c.act(ctx, http.MethodPut, "/v1/me/mutes/"+user.String())
}

// Unmute lifts [Client.Mute].
func (c *Client) Unmute(ctx context.Context, user ID) error {
	return c.act(ctx, http.MethodDelete, "/v1/me/mutes/"+user.String())
}

// Mutes lists those to whom [Client.Mute] applies.
func (c *Client) Mutes() List[User] { return list[User](c, "/v1/me/mutes") }

// Hide hides the caller's posts from a user.
func (c *Client) Hide(ctx context.Context, user ID) error {
	return c.act(ctx, http.MethodPut, "/v1/me/hidden/"+user.String())
}

// Unhide lifts [Client.Hide].
func (c *Client) Unhide(ctx context.Context, user ID) error {
	return c.act(ctx, http.MethodDelete, "/v1/me/hidden/"+user.String())
}

// Hidden lists those to whom [Client.Hide] applies.
func (c *Client) Hidden() List[User] { return list[User](c, "/v1/me/hidden") }
