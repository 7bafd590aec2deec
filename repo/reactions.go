package repo

import (
	"context"
	"slices"

	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/cache"
	"github.com/kith/kith/repo/store"
)

// reactionLists holds each post's likes and its comments, oldest first.
var reactionLists = [...]*pile[model.Reaction]{
	model.Likes:    newReactionList("likes_by_post"),
	model.Comments: newReactionList("comments_by_post"),
}

func newReactionList(name string) *pile[model.Reaction] {
	return newPile(
		store.Plain(name, func(c *store.Columns, r *model.Reaction) {
			store.Int(c.Partition, "post_id", &r.Post)
			store.Int(c.Partition, "bucket", &r.Bucket)
			store.Int(c.Clustering, "id", &r.ID)
			store.Int(c.Value, "user_id", &r.User)
			threadColumns(c.Value, r)
		}),
		func(post, bucket, id model.ID) model.Reaction {
			return model.Reaction{Post: post, Bucket: bucket, ID: id}
		},
		func(r *model.Reaction) model.ID { return r.ID })
}

func threadColumns(s *store.Section, r *model.Reaction) {
	store.Int(s, "reply_to", &r.ReplyTo)
	store.Bool(s, "restricted", &r.Restricted)
	store.Bool(s, "guarded", &r.Guarded)
}

func isGuarded(r *model.Reaction) bool { return r.Guarded }

// Tallies are a post's likes and comments, by [model.ReactionKind].
type Tallies = [2]model.Tally

// A public post's count is the same for nearly everyone, so a sample serves. On any other post
// each viewer counts different rows, so it takes them all.
var sampledTallies, wholeTallies = newTallies(sampleRows), newTallies(maxSampleRows)

func newTallies(want int) *cache.Kind[model.ID, Tallies] {
	return &cache.Kind[model.ID, Tallies]{
		Key: func(post model.ID) cache.Key { return reactionsKey.ofTwo(post, model.ID(want)) },
		Load: func(ctx context.Context, db store.Engine, posts []model.ID) ([]Tallies, error) {
			all := make([]Tallies, len(posts))
			return all, store.Spread(ctx, []model.ReactionKind{model.Likes, model.Comments}, 2, func(ctx context.Context, kind model.ReactionKind) error {
				list := reactionLists[kind]
				samples, err := eachPile(ctx, db, list, posts, func(ctx context.Context, post model.ID, directory []bucket) (sample[model.Reaction], error) {
					return list.sample(ctx, db, post, directory, want, isGuarded)
				})
				for i, s := range samples {
					all[i][kind] = tallyOf(kind, s)
				}
				return err
			})
		},
		Fields: func(s *store.Section, tallies *Tallies) {
			for kind := range tallies {
				t := &tallies[kind]
				store.Each(s, &t.First, reactionLists[kind].Fields)
				store.Bool(s, "partial", &t.Partial)
				store.Int(s, "open", &t.Open)
				store.Each(s, &t.Guarded, reactionLists[kind].Fields)
			}
		},
	}
}

// tallyOf leaves out what the workers are about to remove: the second of two racing likes by one
// person, and replies to deleted comments.
func tallyOf(kind model.ReactionKind, s sample[model.Reaction]) model.Tally {
	t := model.Tally{Partial: s.partial, Open: s.open}
	seen := make(map[model.ID]bool, len(s.rows))
	t.First = slices.DeleteFunc(s.rows, func(r model.Reaction) bool {
		name := r.ID
		if kind == model.Likes {
			name = r.User
		}
		if seen[name] || r.ReplyTo != 0 && !seen[r.ReplyTo] {
			return true
		}
		if seen[name] = true; t.Partial && r.Guarded {
			t.Guarded = append(t.Guarded, r)
		}
		return false
	})
	return t
}

func tallyKeys(post model.ID) []cache.Key {
	return []cache.Key{sampledTallies.Key(post), wholeTallies.Key(post)}
}

// Tallies returns the likes and comments of each post.
func (r *Repo) Tallies(ctx context.Context, posts []*model.Post) ([]*Tallies, error) {
	all, err := sampledTallies.GetMany(ctx, r.cache, model.Map(posts, func(p *model.Post) model.ID { return p.ID }))
	for i := 0; i < len(all) && err == nil; i++ {
		if t := all[i]; (t[model.Likes].Partial || t[model.Comments].Partial) && posts[i].Audience.Kind != model.Public {
			all[i], err = wholeTallies.Get(ctx, r.cache, posts[i].ID)
		}
	}
	return all, err
}

// Reactions returns a page of a post's likes or comments, oldest first.
func (r *Repo) Reactions(ctx context.Context, post model.ID, kind model.ReactionKind, w model.Window) (model.Page[model.Reaction], error) {
	tallies, err := sampledTallies.Get(ctx, r.cache, post)
	if err != nil {
		return model.Page[model.Reaction]{}, err
	}
	rest := tallies[kind].First
	for len(rest) > 0 && !w.Precedes(rest[0].Position()) {
		rest = rest[1:]
	}
	if tallies[kind].Partial && len(rest) <= w.Limit {
		return reactionLists[kind].forward(ctx, r, post, w)
	}
	return model.Cut(rest, w.Limit, model.Reaction.Position), nil
}

// StoredCommentList is a page of a post's comments from the store, replies to deleted ones too.
func (r *Repo) StoredCommentList(ctx context.Context, post model.ID, w model.Window) (model.Page[model.Reaction], error) {
	return reactionLists[model.Comments].forward(ctx, r, post, w)
}

// likesByKey is how many likes can be looked up one by one for the price of the longest scan.
const likesByKey = maxSampleRows / 100

// ReactionsBy returns the likes and comments on a post by any of a sorted list of people. On a post
// with more than 50,000 of either, it may find only those among the latest 50,000.
func (r *Repo) ReactionsBy(ctx context.Context, post model.ID, people []model.ID) (found []model.Reaction, err error) {
	if len(people) == 0 {
		return nil, nil
	}
	tallies, err := sampledTallies.Get(ctx, r.cache, post)
	if err != nil {
		return nil, err
	}
	for kind, tally := range tallies {
		rows := tally.First
		switch {
		case tally.Partial && model.ReactionKind(kind) == model.Likes && len(people) <= likesByKey:
			rows, err = r.standingLikes(ctx, post, people)
		case tally.Partial:
			rows, err = reactionLists[kind].latest(ctx, r, post, maxSampleRows)
		}
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			if _, named := slices.BinarySearch(people, row.User); named {
				found = append(found, row)
			}
		}
	}
	return found, nil
}

// RecountReactions counts one bucket of a post's likes or comments again.
func (r *Repo) RecountReactions(ctx context.Context, post model.ID, kind model.ReactionKind, bucket model.ID) error {
	counted, err := reactionLists[kind].recount(ctx, r, post, bucket, isGuarded)
	if err != nil || !counted {
		return err
	}
	return r.cache.Invalidate(ctx, tallyKeys(post))
}

// placeReaction picks a new reaction's bucket. It also makes room among the author's notifications
// now, since a worker that is behind would open their buckets too late for the ids that it holds.
func (r *Repo) placeReaction(ctx context.Context, kind model.ReactionKind, post *model.Post, reaction *model.Reaction) (err error) {
	if reaction.Bucket, err = reactionLists[kind].place(ctx, r, post.ID, reaction.ID); err != nil {
		return err
	}
	return notifications.grow(ctx, r, post.Author)
}
