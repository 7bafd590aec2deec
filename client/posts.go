package client

import (
	"context"
	"net/http"
	"time"
)

// An AudienceKind says who a post is for.
type AudienceKind string

// The audiences. Only and Except go with users or circles.
const (
	Friends AudienceKind = "friends"
	Public  AudienceKind = "public"
	Only    AudienceKind = "only"
	Except  AudienceKind = "except"
	Private AudienceKind = "private"
)

// An Audience is who may see a post.
type Audience struct {
	Kind    AudienceKind `json:"kind"`
	Users   []ID         `json:"users,omitempty"`
	Circles []ID         `json:"circles,omitempty"`
}

// A Post is a post as the caller sees it.
type Post struct {
	ID           ID        `json:"id"`
	Author       User      `json:"author"`
	Text         string    `json:"text"`
	Media        []Media   `json:"media"`
	CreatedAt    time.Time `json:"created_at"`
	Liked        bool      `json:"liked"`
	LikeCount    int       `json:"like_count"`
	CommentCount int       `json:"comment_count"`
	// Likes and Comments are the first few.
	Likes    []User    `json:"likes"`
	Comments []Comment `json:"comments"`
	// Audience is set for the author alone.
	Audience *Audience `json:"audience"`
}

// A Draft is a post to be made. Without an audience, it is for the caller's friends.
type Draft struct {
	Text     string   `json:"text,omitempty"`
	Media    []ID     `json:"media,omitempty"`
	Audience Audience `json:"audience,omitzero"`
}

// Publish makes a post.
func (c *Client) Publish(ctx context.Context, draft Draft) (Post, error) {
	return call[Post](ctx, c, http.MethodPost, "/v1/posts", draft)
}

// Post returns a post.
func (c *Client) Post(ctx context.Context, id ID) (Post, error) {
	return get[Post](ctx, c, "/v1/posts/"+id.String())
}

// Posts returns those of the posts that the caller sees.
func (c *Client) Posts(ctx context.Context, ids ...ID) ([]Post, error) {
	return items(get[Page[Post]](ctx, c, withIDs("/v1/posts", ids)))
}

// ChangeAudience changes who sees one of the caller's posts.
func (c *Client) ChangeAudience(ctx context.Context, post ID, audience Audience) (Post, error) {
	return call[Post](ctx, c, http.MethodPatch, "/v1/posts/"+post.String(), Draft{Audience: audience})
}

// DeletePost deletes one of the caller's posts.
func (c *Client) DeletePost(ctx context.Context, post ID) error {
	return c.act(ctx, http.MethodDelete, "/v1/posts/"+post.String())
}

// Timeline lists the caller's own posts and those of their friends and follows, newest first.
func (c *Client) Timeline() List[Post] { return list[Post](c, "/v1/me/timeline") }

// PostsBy lists a user's posts, newest first.
func (c *Client) PostsBy(user ID) List[Post] {
	return list[Post](c, "/v1/users/"+user.String()+"/posts")
}

// Album lists a user's posts with media, newest first.
func (c *Client) Album(user ID) List[Post] { return list[Post](c, "/v1/users/"+user.String()+"/album") }
