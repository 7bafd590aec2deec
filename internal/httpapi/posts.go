package httpapi

import (
	"context"
	"net/http"
	"time"

	"github.com/kith/kith/internal/feed"
	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo"
)

func (s *Server) postRoutes() []*route {
	notYours := []model.Code{model.Forbidden}
	return []*route{
		{pattern: "POST /v1/posts", name: "createPost", summary: "Publish a post", endpoint: exchanges(s.createPost), status: http.StatusCreated},
		{pattern: "GET /v1/posts/{id}", name: "getPost", summary: "Get a post", endpoint: answers(s.getPost)},
		{pattern: "GET /v1/posts", name: "getPosts", summary: "Get those of some posts that one can see", endpoint: answers(s.getPosts), idLimit: things},
		{pattern: "PATCH /v1/posts/{id}", name: "changeAudience", summary: "Change a post's audience", endpoint: exchanges(s.changeAudience), refusals: notYours},
		{pattern: "DELETE /v1/posts/{id}", name: "deletePost", summary: "Delete a post", endpoint: onID(s.Feed.Delete), refusals: notYours},
		{pattern: "GET /v1/me/timeline", name: "getTimeline", summary: "Read one's timeline, newest first", endpoint: answers(s.timeline), pageLimit: things},
		{pattern: "GET /v1/users/{id}/posts", name: "listPosts", summary: "List a user's posts, newest first", endpoint: s.shelf(repo.AllPosts), pageLimit: things},
		{pattern: "GET /v1/users/{id}/album", name: "getAlbum", summary: "List a user's posts with media, newest first", endpoint: s.shelf(repo.Album), pageLimit: things},
	}
}

// A Post is a post as the caller sees it.
type Post struct {
	ID           model.ID  `json:"id"`
	Author       User      `json:"author"`
	Text         string    `json:"text"`
	Media        []Media   `json:"media" nullable:"false"`
	CreatedAt    time.Time `json:"created_at"`
	Liked        bool      `json:"liked"`
	LikeCount    int       `json:"like_count"`
	CommentCount int       `json:"comment_count"`
	Likes        []User    `json:"likes" nullable:"false" doc:"The first few."`
	Comments     []Comment `json:"comments" nullable:"false" doc:"The first few."`
	Audience     *Audience `json:"audience,omitempty" doc:"For the author alone."`
}

// An Audience is who may see a post.
type Audience struct {
	Kind    model.AudienceKind `json:"kind" enum:"friends,public,only,except,private"`
	Users   []model.ID         `json:"users,omitempty" doc:"For only and except."`
	Circles []model.ID         `json:"circles,omitempty" doc:"Turned into users when the audience is set."`
}

func (a *Audience) addressing() feed.Addressing {
	return feed.Addressing{Kind: a.Kind, People: a.Users, Circles: a.Circles}
}

// postOf can't be given a post that the caller may not see: only package access makes what a view holds.
func (s *Server) postOf(c *call) func(feed.View) Post {
	return func(v feed.View) Post {
		row := v.Row()
		post := Post{
			ID: row.ID, Author: userOf(v.Author()), Text: row.Text, Media: make([]Media, len(row.Media)), CreatedAt: row.ID.Time().UTC(),
			Liked: v.Liked, LikeCount: v.LikeCount, CommentCount: v.CommentCount,
			Likes: model.Map(v.Likes, userOf), Comments: model.Map(v.Comments, commentOf),
		}
		for i, id := range row.Media {
			post.Media[i] = Media{id, row.MediaTypes[i], s.absolute(c, v.MediaURLs[i])}
		}
		if v.Own() {
			post.Audience = &Audience{Kind: row.Audience.Kind, Users: row.Audience.People}
		}
		return post
	}
}

func (s *Server) onePost(c *call, view feed.View, err error) (Post, error) {
	if err != nil {
		return Post{}, err
	}
	return s.postOf(c)(view), nil
}

type newPost struct {
	Text     string     `json:"text,omitempty"`
	Media    []model.ID `json:"media,omitempty"`
	Audience Audience   `json:"audience,omitzero" doc:"By default, friends."`
}

func (s *Server) createPost(ctx context.Context, c *call, in *newPost) (Post, error) {
	view, err := s.Feed.Publish(ctx, c.me.ID, feed.Draft{Text: in.Text, Media: in.Media, To: in.Audience.addressing()})
	return s.onePost(c, view, err)
}

func (s *Server) getPost(ctx context.Context, c *call) (Post, error) {
	view, err := s.Feed.Post(ctx, c.me.ID, c.id)
	return s.onePost(c, view, err)
}

func (s *Server) getPosts(ctx context.Context, c *call) (List[Post], error) {
	views, err := s.Feed.Posts(ctx, c.me.ID, c.ids)
	if err != nil {
		return List[Post]{}, err
	}
	return wholeList(views, s.postOf(c)), nil
}

type postPatch struct {
	Audience Audience `json:"audience"`
}

func (s *Server) changeAudience(ctx context.Context, c *call, in *postPatch) (Post, error) {
	view, err := s.Feed.Readdress(ctx, c.me.ID, c.id, in.Audience.addressing())
	return s.onePost(c, view, err)
}

func (s *Server) timeline(ctx context.Context, c *call) (List[Post], error) {
	page, err := s.Feed.Timeline(ctx, c.me.ID, c.window)
	return listOf(c, page, s.postOf(c)), err
}

func (s *Server) shelf(shelf repo.Shelf) endpoint {
	return answers(func(ctx context.Context, c *call) (List[Post], error) {
		author, err := s.Accounts.User(ctx, c.id)
		if err != nil {
			return List[Post]{}, err
		}
		page, err := s.Feed.Profile(ctx, c.me.ID, author, shelf, c.window)
		return listOf(c, page, s.postOf(c)), err
	})
}
