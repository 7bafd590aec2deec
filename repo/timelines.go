package repo

import (
	"context"
	"slices"
	"time"

	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/cache"
	"github.com/kith/kith/repo/store"
)

// Stored rows depend on these, which is why they are not settings.
const (
	// timelineSpan is how far back timelines reach. Older posts are merged from their authors.
	timelineSpan = 14 * model.Day
	// timelineKept is a little longer, for clocks that disagree on where the span ends.
	timelineKept = timelineSpan + time.Hour
	// A bucket holds the posts made in so long: 33,000 a day to one user stay under 100,000 rows.
	timelineBucket = 3 * model.Day

	// lateAfter is the age past which a delivered post is also listed as late, since whoever looks
	// for new deliveries does not page back that far.
	lateAfter = time.Hour
)

var timelines = store.Plain("timelines", func(c *store.Columns, ref *model.PostRef) {
	store.Int(c.Partition, "user_id", &ref.Owner)
	store.Int(c.Partition, "bucket", &ref.Bucket)
	store.Int(c.Clustering, "post_id", &ref.Post)
	store.Int(c.Value, "author_id", &ref.Author)
	store.Int(c.Value, "delivered", &ref.Delivered)
})

// lateBucket holds a timeline's late deliveries. They are rare, and expire like the rest.
const lateBucket model.ID = -1

func timelineBucketOf(t model.Time) model.ID { return model.ID(t.Sub(0) / timelineBucket) }

func timelineRef(user, post, author model.ID) model.PostRef {
	return model.PostRef{Owner: user, Bucket: timelineBucketOf(post.Time()), Post: post, Author: author}
}

// Horizon returns the id of the oldest post that timelines are sure to hold.
func (r *Repo) Horizon() model.ID { return model.FirstID(r.Now().Add(-timelineSpan)) }

// firstWins returns a stamp that falls as time passes, so that a repeated delivery keeps the time
// of the first, without a read. A later round beats every write of an earlier one.
func firstWins(round int, now model.Time) model.Time {
	const timeBits, lastRound = 52, 2000
	return model.Time(min(round, lastRound)+1)<<timeBits - now
}

// A Delivery puts a post on a user's timeline.
type Delivery struct {
	User, Post, Author model.ID
	// Round is higher for a delivery that lights the dot again. [Backfill] never lights it.
	Round int
	// Widened is when the post's audience came to include the user, if that is known.
	Widened model.Time
}

// Backfill is the round of a post that was published before its author and the user were tied.
const Backfill = -1

// outdatedAtOnce keeps an invalidation short, since every process hears it ahead of any other.
const outdatedAtOnce = 5000

// Deliver writes to timelines. Delivering the same again changes nothing.
func (r *Repo) Deliver(ctx context.Context, deliveries []Delivery) error {
	now := r.Now()
	writes := make([]store.Write, 0, len(deliveries))
	users := make([]model.ID, len(deliveries))
	for i, d := range deliveries {
		users[i] = d.User
		made := d.Post.Time()
		ref, stamp := timelineRef(d.User, d.Post, d.Author), model.Time(1)
		if d.Round != Backfill {
			ref.Delivered, stamp = now, firstWins(d.Round, now)
		}
		ttl := timelineKept - now.Sub(made)
		if ttl > 0 {
			writes = append(writes, timelines.Put(ref, stamp).Expiring(ttl))
		}
		// A late row may outlive the other only if the first delivery made one too. Otherwise a
		// repeat would light the dot once the row that has the true time is gone.
		if d.Widened.Sub(made) > lateAfter {
			ttl = timelineKept - now.Sub(d.Widened)
		}
		if ttl > 0 && d.Round != Backfill && now.Sub(made) > lateAfter {
			ref.Bucket = lateBucket
			writes = append(writes, timelines.Put(ref, stamp).Expiring(ttl))
		}
	}
	err := r.db.Write(ctx, writes)
	for readers := range slices.Chunk(model.Set(users), outdatedAtOnce) {
		if err == nil {
			err = r.cache.Invalidate(ctx, model.Map(readers, inboxKey.of))
		}
	}
	return err
}

// An inbox is the cached part of a timeline.
type inbox struct {
	head, late []model.PostRef
}

var cachedInboxes = &cache.Kind[inboxOf, inbox]{
	Key: func(k inboxOf) cache.Key { return inboxKey.of(k.user) },
	Load: oneByOne(func(ctx context.Context, db store.Engine, k inboxOf) (box inbox, err error) {
		if box.head, err = readTimeline(ctx, db, k, model.MaxID, HeadRows); err == nil {
			box.late, err = readLate(ctx, db, k.user)
		}
		return box, err
	}),
	Fields: func(s *store.Section, box *inbox) {
		for _, refs := range [...]*[]model.PostRef{&box.head, &box.late} {
			store.Each(s, refs, func(s *store.Section, ref *model.PostRef) {
				store.Int(s, "post_id", &ref.Post)
				store.Int(s, "author_id", &ref.Author)
				store.Int(s, "delivered", &ref.Delivered)
			})
		}
	},
}

// inboxOf brings the time along, which says what buckets to read.
type inboxOf struct {
	user model.ID
	now  model.Time
}

func readTimeline(ctx context.Context, db store.Engine, k inboxOf, before model.ID, n int) ([]model.PostRef, error) {
	newest := timelineBucketOf(min(before.Time(), k.now.Add(time.Minute)))
	var refs []model.PostRef
	for b := newest; b >= timelineBucketOf(k.now.Add(-timelineKept)) && len(refs) < n; b-- {
		more, err := timelines.Range(ctx, db, model.PostRef{Owner: k.user, Bucket: b, Post: before}, store.Descending, n-len(refs))
		if err != nil {
			return nil, err
		}
		refs = append(refs, more...)
	}
	return refs, nil
}

// readLate takes each time from the timeline proper where it can: a repeat may be late when the
// first delivery was not.
func readLate(ctx context.Context, db store.Engine, user model.ID) ([]model.PostRef, error) {
	late, err := timelines.Range(ctx, db, model.PostRef{Owner: user, Bucket: lateBucket, Post: model.MaxID}, store.Descending, HeadRows)
	if err != nil {
		return nil, err
	}
	for i := range late {
		late[i].Bucket = timelineBucketOf(late[i].Post.Time())
	}
	return timelines.GetMany(ctx, db, late)
}

// Timeline returns up to n of the references that were delivered to a user, older than before,
// newest first. It is complete only down to the horizon.
func (r *Repo) Timeline(ctx context.Context, user, before model.ID, n int) ([]model.PostRef, error) {
	key := inboxOf{user, r.Now()}
	box, err := cachedInboxes.Get(ctx, r.cache, key)
	if err != nil {
		return nil, err
	}
	return head[model.PostRef](box.head).below(before, n, refID, func(before model.ID, n int) ([]model.PostRef, error) {
		return readTimeline(ctx, r.db, key, before, n)
	})
}

// Arrivals yields what was delivered to a user after the given time, however old the post. It does
// so in batches, the cached ones first, until visit returns false.
func (r *Repo) Arrivals(ctx context.Context, user model.ID, after model.Time, visit func([]model.PostRef) (bool, error)) error {
	key := inboxOf{user, r.Now()}
	box, err := cachedInboxes.Get(ctx, r.cache, key)
	if err != nil {
		return err
	}
	if more, err := visit(DeliveredAfter(after, box.head, box.late)); err != nil || !more {
		return err
	}
	if len(box.head) < HeadRows || box.head[HeadRows-1].Post.Time().Add(lateAfter+time.Millisecond) < after {
		return nil
	}
	older, err := readTimeline(ctx, r.db, key, box.head[HeadRows-1].Post, model.ScanBudget)
	if err == nil {
		_, err = visit(DeliveredAfter(after, older))
	}
	return err
}

// DeliveredAfter picks the references that were delivered after the given time. They are usually
// one run of one list, and then they are not copied: the caller must not change them.
func DeliveredAfter(after model.Time, lists ...[]model.PostRef) (picked []model.PostRef) {
	for _, list := range lists {
		for start, end := 0, 0; start < len(list); start = end + 1 {
			for end = start; end < len(list) && list[end].Delivered > after; {
				end++
			}
			if len(picked) == 0 {
				picked = list[start:end:end]
			} else {
				picked = append(picked, list[start:end]...)
			}
		}
	}
	return picked
}
