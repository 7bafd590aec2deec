package client

import (
	"context"
	"net/http"
	"time"
)

// Like likes a post.
func (c *Client) Like(ctx context.Context, post ID) error {
	return c.act(ctx, http.MethodPut, "/v1/posts/"+post.String()+"/like")
}

// Unlike takes a like back.
func (c *Client) Unlike(ctx context.Context, post ID) error {
	return c.act(ctx, http.MethodDelete, "/v1/posts/"+post.String()+"/like")
}

// Likes lists who likes a post, oldest first.
func (c *Client) Likes(post ID) List[User] { return list[User](c, "/v1/posts/"+post.String()+"/likes") }

// A Comment is a comment on a post.
type Comment struct {
	ID        ID        `json:"id"`
	Author    User      `json:"author"`
	Text      string    `json:"text"`
	ReplyTo   ID        `json:"reply_to"`
	CreatedAt time.Time `json:"created_at"`
}

// Comment comments on a post. replyTo is the comment that it answers, or zero.
func (c *Client) Comment(ctx context.Context, post ID, text string, replyTo ID) (Comment, error) {
	return call[Comment](ctx, c, http.MethodPost, "/v1/posts/"+post.String()+"/comments", struct {
		Text    string `json:"text"`
		ReplyTo ID     `json:"reply_to,omitempty"`
	}{text, replyTo})
}

// Comments lists a post's comments, oldest first.
func (c *Client) Comments(post ID) List[Comment] {
	return list[Comment](c, "/v1/posts/"+post.String()+"/comments")
}

// DeleteComment deletes the caller's own comment, or one on the caller's post.
func (c *Client) DeleteComment(ctx context.Context, post, comment ID) error {
	return c.act(ctx, http.MethodDelete, "/v1/posts/"+post.String()+"/comments/"+comment.String())
}
