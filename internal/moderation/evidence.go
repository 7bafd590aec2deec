package moderation

import (
	"context"

	"github.com/kith/kith/internal/model"
)

// A Target names one thing to report: a user, a post, a comment, or a message by its room and place.
type Target struct {
	User, Post, Comment model.ID
	Room                model.Room
	Seq                 int64
}

var errOneTarget = model.Invalid.Errorf("give exactly one of user_id, post_id, comment_id, and room with seq")

// gather copies the target, through the same rules by which the reporter reads it.
func (r *Reports) gather(ctx context.Context, reporter model.ID, t Target) (e model.Evidence, err error) {
	switch t {
	case Target{}:
		err = errOneTarget
	case Target{User: t.User}:
		e.Kind, e.Author.ID = model.ReportedUser, t.User
	case Target{Post: t.Post}:
		e, err = r.ofPost(ctx, reporter, t.Post)
	case Target{Comment: t.Comment}:
		e, err = r.ofComment(ctx, reporter, t.Comment)
	case Target{Room: t.Room, Seq: t.Seq}:
		e, err = r.ofMessage(ctx, reporter, t.Room, t.Seq)
	default:
		err = errOneTarget
	}
	if err != nil {
		return e, err
	}
	u, err := r.Accounts.User(ctx, e.Author.ID)
	if err == nil {
		e.Author = model.User{ID: u.ID, Profile: u.Profile}
	}
	return e, err
}

func (r *Reports) ofPost(ctx context.Context, reporter, id model.ID) (model.Evidence, error) {
	view, err := r.Feed.Post(ctx, reporter, id)
	if err != nil {
		return model.Evidence{}, err
	}
	p := view.Row()
	return model.Evidence{
		Kind: model.ReportedPost, Author: model.User{ID: p.Author}, Post: id, Written: id.Time(), Text: p.Text, Media: p.Media, MediaTypes: p.MediaTypes,
	}, nil
}

func (r *Reports) ofComment(ctx context.Context, reporter, id model.ID) (model.Evidence, error) {
	c, err := r.Feed.OneComment(ctx, reporter, id)
	if err != nil {
		return model.Evidence{}, err
	}
	return model.Evidence{Kind: model.ReportedComment, Author: model.User{ID: c.User}, Post: c.Post, Comment: id, Written: id.Time(), Text: c.Text}, nil
}

func (r *Reports) ofMessage(ctx context.Context, reporter model.ID, room model.Room, seq int64) (model.Evidence, error) {
	m, err := r.Chat.Message(ctx, reporter, room, seq)
	if err == nil && m.From == model.System {
		err = model.Invalid.Errorf("a system message has no author to report")
	}
	return model.Evidence{Kind: model.ReportedMessage, Author: model.User{ID: m.From}, Room: room, Seq: seq, Written: m.At, Text: m.Text, Data: m.Data}, err
}
