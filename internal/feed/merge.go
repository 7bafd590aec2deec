package feed

import (
	"context"

	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo"
)

// Authored returns the n newest posts by any of the authors with ids in [oldest, before). It serves
// profiles, pulled authors, backfill, and timelines past their horizon.
func (f *Feed) Authored(ctx context.Context, shelf repo.Shelf, authors []model.ID, oldest, before model.ID, n int) ([]model.PostRef, error) {
	lists, err := f.repo.Authored(ctx, shelf, authors, before, n)
	var refs []model.PostRef
	for _, list := range lists {
		refs = mergeNewest(refs, noOlderThan(list, oldest), n)
	}
	return refs, err
}

// mergeNewest returns the n newest of two newest-first lists, without repeats. It changes neither.
func mergeNewest(a, b []model.PostRef, n int) []model.PostRef {
	if len(a) == 0 {
		a, b = b, a
	}
	if len(b) == 0 || len(a) >= n && b[0].Post < a[n-1].Post {
		return a[:min(n, len(a)):min(n, len(a))]
	}
	merged := make([]model.PostRef, 0, min(n, len(a)+len(b)))
	for len(merged) < n && len(a)+len(b) > 0 {
		if len(a) == 0 || len(b) > 0 && b[0].Post > a[0].Post {
			a, b = b, a
		}
		if len(b) > 0 && b[0].Post == a[0].Post {
			b = b[1:]
		}
		merged, a = append(merged, a[0]), a[1:]
	}
	return merged
}

func noOlderThan(refs []model.PostRef, oldest model.ID) []model.PostRef {
	for len(refs) > 0 && refs[len(refs)-1].Post < oldest {
		refs = refs[:len(refs)-1]
	}
	return refs
}
