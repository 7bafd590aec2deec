package feed

import (
	"context"
	"slices"

	"github.com/kith/kith/internal/graph"
	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo"
)

// Like has a user like a post that they see. Repeating it is harmless.
func (f *Feed) Like(ctx context.Context, user, id model.ID) error {
	post, _, err := f.open(ctx, user, id)
	if err != nil {
		return err
	}
	return f.repo.Like(ctx, post.Row(), user)
}

// Unlike takes a like back. It does so even if the post can no longer be seen, though it then
// answers as if there were no such post.
func (f *Feed) Unlike(ctx context.Context, user, id model.ID) error {
	if err := f.repo.Unlike(ctx, repo.LikeKey{Post: id, User: user}); err != nil {
		return err
	}
	_, _, err := f.open(ctx, user, id)
	return err
}

// A Liker is a user in a post's list of likes.
type Liker struct {
	*model.User
	position model.Cursor
}

// Likes returns a page of the likes of a post that the viewer sees, oldest first.
func (f *Feed) Likes(ctx context.Context, viewer, id model.ID, w model.Window) (model.Page[Liker], error) {
	post, s, err := f.open(ctx, viewer, id)
	if err != nil {
		return model.Page[Liker]{}, err
	}
	return model.Fill(w, f.reactions(ctx, id, model.Likes), func(likes []model.Reaction) ([]Liker, error) {
		if err := graph.Meet(ctx, s, actorOf, likes); err != nil {
			return nil, err
		}
		likes = slices.DeleteFunc(slices.Clone(likes), func(like model.Reaction) bool { return !post.Shows(like) })
		users, err := f.repo.Users(ctx, model.Map(likes, actorOf))
		var likers []Liker
		for i, user := range users {
			if user.Exists() {
				likers = append(likers, Liker{user, likes[i].Position()})
			}
		}
		return likers, err
	}, func(l Liker) model.Cursor { return l.position })
}

func (f *Feed) reactions(ctx context.Context, post model.ID, kind model.ReactionKind) func(model.Window) (model.Page[model.Reaction], error) {
	return func(w model.Window) (model.Page[model.Reaction], error) { return f.repo.Reactions(ctx, post, kind, w) }
}
