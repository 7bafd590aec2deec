package fanout

import (
	"cmp"
	"context"
	"slices"

	"github.com/kith/kith/internal/access"
	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo"
	"github.com/kith/kith/repo/outbox"
	"github.com/kith/kith/repo/store"
)

// These bound the memory of a batch. The more posts share a write, the more rows share a partition,
// and the cheaper each is.
const (
	deliveriesAtOnce = 100_000
	authorsAtOnce    = 100
)

// postsChanged reads the author's lists past the caches. So where a post races a new tie, either
// this sees the tie or the tie's backfill sees the post.
func (w *Worker) postsChanged(ctx context.Context, events []outbox.Event) error {
	posts, err := w.Repo.StoredPosts(ctx, objects(events)...)
	if err != nil {
		return err
	}
	var published []*model.Post
	traces := map[model.ID]outbox.Trace{}
	for i, event := range events {
		switch post := &posts[i]; {
		case post.Deleted:
			if err := w.Repo.Enqueue(ctx, outbox.Event{Kind: outbox.ErasePost, Subject: post.ID, Trace: event.Trace}); err != nil {
				return err
			}
		case post.Published > event.Base, post.Exists() && onlyImported(post):
			if published = append(published, post); event.Trace != "" {
				traces[post.ID] = event.Trace
			}
		}
	}
	due := slices.DeleteFunc(slices.Clone(published), func(p *model.Post) bool { return onlyImported(p) && p.ID < w.Repo.Horizon() })
	if err := w.deliver(ctx, due, traces); err != nil {
		return err
	}

	gone, err := w.deleted(ctx, model.Map(published, authorOf))
	for _, post := range published {
		if err == nil && gone[post.Author] {
			err = w.Repo.DeletePost(ctx, post.Author, post.ID, repo.Grants)
		}
	}
	if err != nil {
		return err
	}
	return w.hookPosts(ctx, events, posts)
}

// onlyImported reports whether a post has never been published, and so is backfill to everyone.
func onlyImported(p *model.Post) bool { return p.Published == 0 }

func authorOf(p *model.Post) model.ID { return p.Author }

// deliver sends posts to their authors' friends and first followers. A job reaches the others.
func (w *Worker) deliver(ctx context.Context, posts []*model.Post, traces map[model.ID]outbox.Trace) error {
	slices.SortStableFunc(posts, func(a, b *model.Post) int { return cmp.Compare(a.Author, b.Author) })
	var batch []repo.Delivery
	for some := range slices.Chunk(posts, authorsAtOnce) {
		readers, err := w.firstReaders(ctx, some)
		if err != nil {
			return err
		}
		for i, post := range some {
			if batch = readers[i].appendTo(batch, post); len(batch) >= deliveriesAtOnce {
				if err := w.Repo.Deliver(ctx, batch); err != nil {
					return err
				}
				batch = batch[:0]
			}
			job := outbox.Event{Kind: outbox.ReachFollowers, Subject: post.Author, Object: post.ID, Trace: traces[post.ID]}
			if err := w.resume(ctx, job, readers[i].followers.Next); err != nil {
				return err
			}
		}
	}
	return w.Repo.Deliver(ctx, batch)
}

type firstReaders struct {
	friends   *model.Edges
	followers model.Page[model.Edge]
}

func (w *Worker) firstReaders(ctx context.Context, posts []*model.Post) ([]firstReaders, error) {
	authors := model.Set(model.Map(posts, authorOf))
	friends, err := w.Repo.StoredEdges(ctx, authors, model.Friend)
	if err != nil {
		return nil, err
	}
	return store.Gather(ctx, posts, atOnce, func(ctx context.Context, post *model.Post) (firstReaders, error) {
		i, _ := slices.BinarySearch(authors, post.Author)
		followers, err := w.followers(ctx, post, model.Cursor{})
		return firstReaders{friends[i], followers}, err
	})
}

func (r firstReaders) appendTo(batch []repo.Delivery, post *model.Post) []repo.Delivery {
	for i, friend := range r.friends.IDs {
		batch = appendDelivery(batch, post, friend, access.Ties{Friend: r.friends.Since[i]})
	}
	return appendFollowers(batch, post, r.followers.Items, r.friends)
}

// followers returns the next chunk of those who are to be sent a post: none, unless it is public
// and was published before its author came to be pulled.
func (w *Worker) followers(ctx context.Context, post *model.Post, from model.Cursor) (page model.Page[model.Edge], err error) {
	if post.Audience.Kind != model.Public {
		return page, nil
	}
	pulled, err := w.Repo.Pulled(ctx)
	if err != nil || pulled.Has(post.Author) && (onlyImported(post) || pulled.SinceOf(post.Author) <= post.Published) {
		return page, err
	}
	return w.Repo.Followers(ctx, post.Author, model.Window{Cursor: from, Limit: chunk})
}

func (w *Worker) reachFollowers(ctx context.Context, job outbox.Event) error {
	posts, err := w.Repo.StoredPosts(ctx, job.Object)
	if err != nil {
		return err
	}
	followers, err := w.followers(ctx, &posts[0], job.Cursor)
	if err != nil {
		return err
	}
	friends, err := w.Repo.Edges(ctx, job.Subject, model.Friend)
	if err != nil {
		return err
	}
	if err := w.Repo.Deliver(ctx, appendFollowers(nil, &posts[0], followers.Items, friends)); err != nil {
		return err
	}
	return w.resume(ctx, job, followers.Next)
}

func appendFollowers(batch []repo.Delivery, post *model.Post, followers []model.Edge, friends *model.Edges) []repo.Delivery {
	for _, follower := range followers {
		batch = appendDelivery(batch, post, follower.Other, access.Ties{Friend: friends.SinceOf(follower.Other), Follow: follower.Since})
	}
	return batch
}

// appendDelivery adds the post for one person, if its audience has them. Blocks, mutes and hiding
// are left to the reader, since they can be lifted.
func appendDelivery(batch []repo.Delivery, post *model.Post, person model.ID, ties access.Ties) []repo.Delivery {
	if !access.Includes(post.Audience, person, ties.Friend != 0) {
		return batch
	}
	d := repo.Delivery{User: person, Post: post.ID, Author: post.Author, Round: repo.Backfill}
	switch {
	case access.Gained(post, person, ties):
		d.Round, d.Widened = post.Widenings, post.Published
	case access.Had(post, person, ties):
		d.Round = 0 // changes nothing, unless the widening overtook the first delivery
	}
	return append(batch, d)
}
