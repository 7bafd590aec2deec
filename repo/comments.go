package repo

import (
	"context"

	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/outbox"
	"github.com/kith/kith/repo/store"
)

var comments = store.Conditional("comments", func(c *store.Columns, m *model.Comment) {
	store.Int(c.Partition, "id", &m.ID)
	store.Int(c.Value, "post_id", &m.Post)
	store.Int(c.Value, "bucket", &m.Bucket)
	store.Int(c.Value, "user_id", &m.User)
	threadColumns(c.Value, &m.Reaction)
	store.Ints(c.Value, "thread", &m.Thread)
	store.Bool(c.Value, "deleted", &m.Deleted)
	store.Text(c.Value, "body", &m.Text)
})

func commentRow(id model.ID) model.Comment { return model.Comment{Reaction: model.Reaction{ID: id}} }

var cachedComments = cachedRows(&comments.Table, commentKey.of, commentRow)

// Comments returns each comment.
func (r *Repo) Comments(ctx context.Context, ids []model.ID) ([]*model.Comment, error) {
	return cachedComments.GetMany(ctx, r.cache, ids)
}

// StoredComments is [Repo.Comments] past the caches.
func (r *Repo) StoredComments(ctx context.Context, ids ...model.ID) ([]model.Comment, error) {
	return comments.GetMany(ctx, r.db, model.Map(ids, commentRow))
}

// AddComment stores a new comment on post, in the way of [Repo.AddPost].
func (r *Repo) AddComment(ctx context.Context, post *model.Post, c *model.Comment) error {
	if c.Bucket == 0 {
		if err := r.placeReaction(ctx, model.Comments, post, &c.Reaction); err != nil {
			return err
		}
	}
	c.Version = c.ID.Time()
	e := deriveComment(c)
	e.write(comments.SeedNew(*c, 1))
	return r.commit(ctx, r.commentChange(c.Post, c.ID).event, e, Grants)
}

// DeleteComment empties a comment on the given post, if there is one.
func (r *Repo) DeleteComment(ctx context.Context, post, id model.ID, access Access) error {
	_, err := r.commentChange(post, id).run(ctx, r, access, func(c *model.Comment, _ model.Time) error {
		if c.Post == post {
			c.Deleted, c.Text = true, ""
		}
		return nil
	})
	return err
}

func (r *Repo) commentChange(post, id model.ID) change[model.Comment] {
	return change[model.Comment]{
		table:  comments,
		key:    commentRow(id),
		event:  outbox.Event{Kind: outbox.CommentChanged, Subject: post, Object: id},
		settle: func(ctx context.Context, c *model.Comment) error { return r.apply(ctx, deriveComment(c)) },
	}
}

func deriveComment(c *model.Comment) (e effects) {
	e.write(reactionLists[model.Comments].Set(c.Reaction, !c.Deleted, c.Version))
	e.outdate(append(tallyKeys(c.Post), commentKey.of(c.ID))...)
	return e
}
