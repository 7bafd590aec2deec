package repo

import (
	"context"

	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/cache"
	"github.com/kith/kith/repo/outbox"
	"github.com/kith/kith/repo/store"
)

// likes gives each person's like of a post a partition of its own, so likes never contend. That
// holds one row, or more if first likes raced: then the oldest id names the like, and the highest
// version says whether it stands.
var likes = store.Plain("likes", func(c *store.Columns, l *model.Like) {
	store.Couple(c.Partition, "post_and_user", &l.Post, &l.User)
	store.Int(c.Clustering, "id", &l.ID)
	store.Int(c.Value, "version", &l.Version)
	store.Int(c.Value, "bucket", &l.Bucket)
	store.Bool(c.Value, "restricted", &l.Restricted)
})

// A LikeKey names one person's like of one post.
type LikeKey struct{ Post, User model.ID }

func (k LikeKey) row() model.Like {
	return model.Like{Reaction: model.Reaction{Post: k.Post, User: k.User}}
}

func mergeLikes(key LikeKey, rows []model.Like) model.Like {
	like := key.row()
	for i, row := range rows {
		if i == 0 {
			like = row
		} else if row.Version > like.Version {
			like.Version, like.Restricted = row.Version, row.Restricted
		}
	}
	like.Guarded = like.Restricted
	return like
}

// deriveLike lists the like under its oldest id, and unlists the others.
func deriveLike(key LikeKey, rows []model.Like) (e effects) {
	like := mergeLikes(key, rows)
	e.write(reactionLists[model.Likes].Set(like.Reaction, like.Stands(), like.Version))
	for _, rival := range rows[1:] {
		e.write(reactionLists[model.Likes].Delete(rival.Reaction, store.LastStamp))
	}
	e.outdate(append(tallyKeys(key.Post), cachedLikes.Key(key))...)
	return e
}

var cachedLikes = &cache.Kind[LikeKey, model.Like]{
	Key: func(k LikeKey) cache.Key { return likeKey.ofTwo(k.Post, k.User) },
	Load: func(ctx context.Context, db store.Engine, keys []LikeKey) ([]model.Like, error) {
		partitions, err := likes.Partitions(ctx, db, model.Map(keys, LikeKey.row))
		return model.Map(indices(partitions), func(i int) model.Like { return mergeLikes(keys[i], partitions[i]) }), err
	},
	Fields: likes.Fields,
}

// Likes returns each like.
func (r *Repo) Likes(ctx context.Context, keys []LikeKey) ([]*model.Like, error) {
	return cachedLikes.GetMany(ctx, r.cache, keys)
}

func (r *Repo) standingLikes(ctx context.Context, post model.ID, people []model.ID) (standing []model.Reaction, err error) {
	all, err := r.Likes(ctx, model.Map(people, func(user model.ID) LikeKey { return LikeKey{post, user} }))
	for _, like := range all {
		if like.Stands() {
			standing = append(standing, like.Reaction)
		}
	}
	return standing, err
}

// Like has a user like a post, unless they do already.
func (r *Repo) Like(ctx context.Context, post *model.Post, user model.ID) error {
	return r.setLike(ctx, LikeKey{post.ID, user}, true, func(like *model.Like) (err error) {
		like.Restricted = post.Audience.Kind != model.Public
		if like.ID != 0 {
			return nil
		}
		if like.ID, err = r.outbox.NewID(ctx); err != nil {
			return err
		}
		return r.placeReaction(ctx, model.Likes, post, &like.Reaction)
	})
}

// Unlike takes a like back, if it stands.
func (r *Repo) Unlike(ctx context.Context, key LikeKey) error {
	return r.setLike(ctx, key, false, func(*model.Like) error { return nil })
}

func (r *Repo) setLike(ctx context.Context, key LikeKey, stands bool, edit func(*model.Like) error) error {
	rows, err := likes.Partition(ctx, r.db, key.row())
	if err != nil || len(rows) == 0 && !stands {
		return err
	}
	like := mergeLikes(key, rows)
	if like.Stands() == stands {
		return r.conclude(ctx, Grants, r.apply(ctx, deriveLike(key, rows)))
	}
	if err := edit(&like); err != nil {
		return err
	}
	if like.Version = max(like.Version+1, r.Now()); like.Stands() != stands {
		like.Version++
	}
	e := deriveLike(key, append([]model.Like{like}, rows[min(1, len(rows)):]...))
	e.write(likes.Put(like, like.Version))
	return r.commit(ctx, outbox.Event{Kind: outbox.LikeChanged, Subject: key.Post, Object: key.User}, e, Grants)
}

// ReviewLike returns a like from the store, and every bucket that has listed it. If first likes
// raced, it settles them into one.
func (r *Repo) ReviewLike(ctx context.Context, key LikeKey) (like model.Like, buckets []model.ID, err error) {
	rows, err := likes.Partition(ctx, r.db, key.row())
	if len(rows) > 1 {
		err = r.apply(ctx, deriveLike(key, rows))
	}
	return mergeLikes(key, rows), model.Map(rows, func(l model.Like) model.ID { return l.Bucket }), err
}
