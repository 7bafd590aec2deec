// Package feed owns posts, likes and comments, and the lists that show them. Whatever it returns
// has passed the rule in package access.
package feed

import (
	"context"

	"github.com/kith/kith/internal/access"
	"github.com/kith/kith/internal/graph"
	"github.com/kith/kith/internal/media"
	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo"
)

// A Feed is all the posts of a deployment.
type Feed struct {
	repo  *repo.Repo
	graph *graph.Graph
	media *media.Library
	// pullAbove is the number of followers past which an author's posts are no longer sent to them.
	pullAbove int
}

// New returns the feed in r.
func New(r *repo.Repo, g *graph.Graph, m *media.Library, pullAbove int) *Feed {
	return &Feed{r, g, m, pullAbove}
}

// Visible returns those of the posts that the viewer sees, in order.
func (f *Feed) Visible(ctx context.Context, s *graph.Sight, ids []model.ID) ([]access.Post, error) {
	posts, err := f.repo.Posts(ctx, ids)
	if err != nil {
		return nil, err
	}
	return f.visibleRows(ctx, s, posts)
}

func (f *Feed) visibleRows(ctx context.Context, s *graph.Sight, posts []*model.Post) ([]access.Post, error) {
	ids := model.Map(posts, func(p *model.Post) model.ID { return p.Author })
	authors, err := f.repo.Users(ctx, ids)
	if err != nil {
		return nil, err
	}
	if err := s.Meet(ctx, ids...); err != nil {
		return nil, err
	}
	visible := make([]access.Post, 0, len(posts))
	for i, post := range posts {
		if seen, ok := s.Post(post, authors[i]); ok {
			visible = append(visible, seen)
		}
	}
	return visible, nil
}

// open returns a post that a user sees, and the user's sight.
func (f *Feed) open(ctx context.Context, user, id model.ID) (access.Post, *graph.Sight, error) {
	s, err := f.graph.Sight(ctx, user)
	if err != nil {
		return access.Post{}, nil, err
	}
	visible, err := f.Visible(ctx, s, []model.ID{id})
	if err != nil {
		return access.Post{}, nil, err
	}
	if len(visible) == 0 {
		return access.Post{}, nil, errNoPost(id)
	}
	return visible[0], s, nil
}

func errNoPost(id model.ID) error { return model.NotFound.Errorf("there is no post %d", id) }
