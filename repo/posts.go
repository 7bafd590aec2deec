package repo

import (
	"context"

	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/cache"
	"github.com/kith/kith/repo/outbox"
	"github.com/kith/kith/repo/store"
)

var posts = store.Conditional("posts", func(c *store.Columns, p *model.Post) {
	store.Int(c.Partition, "id", &p.ID)
	store.Int(c.Value, "author_id", &p.Author)
	store.Bool(c.Value, "deleted", &p.Deleted)
	store.Text(c.Value, "body", &p.Text)
	store.Ints(c.Value, "media_ids", &p.Media)
	store.Texts(c.Value, "media_types", &p.MediaTypes)
	store.Text(c.Value, "audience", &p.Audience.Kind)
	store.Ints(c.Value, "audience_ids", &p.Audience.People)
	store.Int(c.Value, "published", &p.Published)
	store.Text(c.Value, "narrower", &p.Narrower.Kind)
	store.Ints(c.Value, "narrower_ids", &p.Narrower.People)
	store.Int(c.Value, "widenings", &p.Widenings)
	store.Int(c.Value, "bucket", &p.Bucket)
})

var cachedPosts = cachedRows(&posts.Table, postKey.of, func(id model.ID) model.Post { return model.Post{ID: id} })

// A Shelf is one of an author's lists of posts.
type Shelf int

// The shelves: all posts, and those with media.
const (
	AllPosts Shelf = iota
	Album
)

var shelves = [...]headedPile[model.PostRef]{newShelf(AllPosts, "posts_by_author"), newShelf(Album, "album")}

func newShelf(shelf Shelf, name string) headedPile[model.PostRef] {
	p := newPile(
		store.Plain(name, func(c *store.Columns, ref *model.PostRef) {
			store.Int(c.Partition, "author_id", &ref.Author)
			store.Int(c.Partition, "bucket", &ref.Bucket)
			store.Int(c.Clustering, "post_id", &ref.Post)
			store.Int(c.Value, "published", &ref.Delivered)
		}),
		func(author, bucket, id model.ID) model.PostRef {
			return model.PostRef{Author: author, Bucket: bucket, Post: id}
		},
		refID)
	p.directory = "posts_by_author"
	return withHeads(p, func(author model.ID) cache.Key { return authoredKey.ofTwo(author, model.ID(shelf)) })
}

func refID(ref *model.PostRef) model.ID { return ref.Post }

// Post returns a post.
func (r *Repo) Post(ctx context.Context, id model.ID) (*model.Post, error) {
	return cachedPosts.Get(ctx, r.cache, id)
}

// Posts is [Repo.Post] for each id, in one batch.
func (r *Repo) Posts(ctx context.Context, ids []model.ID) ([]*model.Post, error) {
	return cachedPosts.GetMany(ctx, r.cache, ids)
}

// StoredPosts is [Repo.Posts] past the caches.
func (r *Repo) StoredPosts(ctx context.Context, ids ...model.ID) ([]model.Post, error) {
	return posts.GetMany(ctx, r.db, model.Map(ids, func(id model.ID) model.Post { return model.Post{ID: id} }))
}

// Authored returns up to n references from each author's shelf, older than before, newest first.
// Their Delivered is when the post was published.
func (r *Repo) Authored(ctx context.Context, shelf Shelf, authors []model.ID, before model.ID, n int) ([][]model.PostRef, error) {
	return shelves[shelf].below(ctx, r, authors, before, n)
}

// RecentlyAuthored is [Repo.Authored] for as many of the newest posts as are cached.
func (r *Repo) RecentlyAuthored(ctx context.Context, authors []model.ID) ([][]model.PostRef, error) {
	return r.Authored(ctx, AllPosts, authors, model.MaxID, HeadRows)
}

// AddPost stores a new post. It has no rival, so it costs no conditional write.
func (r *Repo) AddPost(ctx context.Context, p *model.Post) (err error) {
	if p.Bucket == 0 {
		if p.Bucket, err = shelves[AllPosts].place(ctx, r, p.Author, p.ID); err != nil {
			return err
		}
	}
	// Every try of one operation agrees on the version, and on the stamps that follow from it.
	p.Version = p.ID.Time()
	e := derivePost(p)
	e.write(posts.SeedNew(*p, 1))
	return r.commit(ctx, r.postChange(p.Author, p.ID).event, e, Grants)
}

// EditPost changes a post's audience.
func (r *Repo) EditPost(ctx context.Context, author, id model.ID, edit Edit[model.Post]) (model.Post, error) {
	return r.postChange(author, id).run(ctx, r, Revokes, edit)
}

// DeletePost empties a post, if it exists.
func (r *Repo) DeletePost(ctx context.Context, author, id model.ID, access Access) error {
	_, err := r.postChange(author, id).run(ctx, r, access, func(p *model.Post, _ model.Time) error {
		if p.Exists() {
			*p = model.Post{Revision: p.Revision, ID: id, Author: p.Author, Deleted: true, Media: p.Media, Bucket: p.Bucket}
		}
		return nil
	})
	return err
}

func (r *Repo) postChange(author, id model.ID) change[model.Post] {
	return change[model.Post]{
		table:  posts,
		key:    model.Post{ID: id},
		event:  outbox.Event{Kind: outbox.PostChanged, Subject: author, Object: id},
		settle: func(ctx context.Context, p *model.Post) error { return r.apply(ctx, derivePost(p)) },
	}
}

func derivePost(p *model.Post) (e effects) {
	if e.outdate(postKey.of(p.ID)); p.Author == 0 {
		return e // its import was undone
	}
	ref := model.PostRef{Author: p.Author, Bucket: p.Bucket, Post: p.ID, Delivered: p.Published}
	for shelf, list := range shelves {
		if Shelf(shelf) == AllPosts || len(p.Media) > 0 {
			e.write(list.Set(ref, !p.Deleted, p.Version))
			e.outdate(list.heads.Key(p.Author))
		}
	}
	return e
}
