package repo

import (
	"context"

	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/store"
)

const (
	// sampleRows is how much of a pile is counted from its rows whenever it is loaded. Past that,
	// the count comes from the directory, which the workers keep.
	sampleRows = 1000
	// maxSampleRows bounds a sample that has to reach further, to take in every guarded row.
	maxSampleRows = 50_000
	// wholeBucket is more rows than any bucket has.
	wholeBucket = 1 << 30
)

// A sample is the first rows of a pile, and a count of all those that are not guarded.
type sample[R any] struct {
	rows    []R
	partial bool
	open    int
}

// sample reads at least want rows, and on to the last bucket that has any guarded ones.
func (p *pile[R]) sample(ctx context.Context, db store.Engine, owner model.ID, directory []bucket, want int, guarded func(*R) bool) (s sample[R], err error) {
	lastGuarded := -1
	for i, b := range directory {
		if b.Guarded > 0 {
			lastGuarded = i
		}
	}
	for i, b := range directory {
		if s.partial {
			s.open += b.Open
			continue
		}
		room := max(want-len(s.rows), 0)
		if i <= lastGuarded {
			room = maxSampleRows - len(s.rows)
		}
		rows, err := p.Range(ctx, db, p.at(owner, b.Start, 0), store.Ascending, room+1)
		if err != nil {
			return s, err
		}
		open := len(rows) - countFunc(rows, guarded)
		if s.partial = len(rows) > room; s.partial {
			rows, open = rows[:room], max(open, b.Open)
		}
		s.rows, s.open = append(s.rows, rows...), s.open+open
	}
	return s, nil
}

func countFunc[R any](rows []R, counts func(*R) bool) (n int) {
	for i := range rows {
		if counts(&rows[i]) {
			n++
		}
	}
	return n
}

// recount brings a bucket's counts up to date, and reports whether it has any. It reads the version
// before the rows, so of two racing counts, the one that stands is never the older.
func (p *pile[R]) recount(ctx context.Context, r *Repo, owner, start model.ID, guarded func(*R) bool) (bool, error) {
	starts, err := p.starts(ctx, r, owner)
	if err != nil {
		return false, err
	}
	stored, err := buckets.Update(ctx, r.db, bucket{Pile: p.name(owner), Start: start}, func(b *bucket) (bool, error) {
		rows, err := p.Range(ctx, r.db, p.at(owner, start, 0), store.Ascending, wholeBucket)
		b.Guarded = countFunc(rows, guarded)
		b.Open = len(rows) - b.Guarded
		// Most piles are never more than a sample, and need no directory at all.
		return b.Version != 0 || len(starts) > 1 || len(rows) > sampleRows, err
	})
	return stored.Version != 0, err
}
