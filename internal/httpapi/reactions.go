package httpapi

import (
	"context"
	"net/http"
	"time"

	"github.com/kith/kith/internal/feed"
	"github.com/kith/kith/internal/model"
)

func (s *Server) reactionRoutes() []*route {
	return []*route{
		{pattern: "PUT /v1/posts/{id}/like", name: "like", summary: "Like a post", endpoint: onID(s.Feed.Like)},
		{pattern: "DELETE /v1/posts/{id}/like", name: "unlike", summary: "Take a like back", endpoint: onID(s.Feed.Unlike)},
		{pattern: "GET /v1/posts/{id}/likes", name: "listLikes", summary: "List who likes a post, oldest first",
			endpoint: listsOfID(s.Feed.Likes, func(l feed.Liker) User { return userOf(l.User) }), pageLimit: people},
		{pattern: "POST /v1/posts/{id}/comments", name: "createComment", summary: "Comment on a post", endpoint: exchanges(s.createComment), status: http.StatusCreated},
		{pattern: "GET /v1/posts/{id}/comments", name: "listComments", summary: "List a post's comments, oldest first",
			endpoint: listsOfID(s.Feed.Comments, commentOf), pageLimit: things},
		{pattern: "DELETE /v1/posts/{id}/comments/{comment}", name: "deleteComment", summary: "Delete one's own comment, or one on one's own post",
			endpoint: does(s.deleteComment), refusals: []model.Code{model.Forbidden}},
	}
}

// A Comment is a comment on a post.
type Comment struct {
	ID        model.ID  `json:"id"`
	Author    User      `json:"author"`
	Text      string    `json:"text"`
	ReplyTo   *model.ID `json:"reply_to" nullable:"true"`
	CreatedAt time.Time `json:"created_at"`
}

func commentOf(c feed.Comment) Comment {
	return Comment{c.ID, userOf(c.Author), c.Text, orNull(c.ReplyTo), c.ID.Time().UTC()}
}

type newComment struct {
	Text    string   `json:"text"`
	ReplyTo model.ID `json:"reply_to,omitempty"`
}

func (s *Server) createComment(ctx context.Context, c *call, in *newComment) (Comment, error) {
	comment, err := s.Feed.Comment(ctx, c.me.User, c.id, in.Text, in.ReplyTo)
	if err != nil {
		return Comment{}, err
	}
	return commentOf(comment), nil
}

func (s *Server) deleteComment(ctx context.Context, c *call) error {
	return s.Feed.DeleteComment(ctx, c.me.ID, c.id, c.subID)
}
