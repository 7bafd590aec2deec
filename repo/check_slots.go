package repo

import (
	"context"
	"fmt"
	"slices"

	"github.com/kith/kith/internal/model"
)

// checkSlots finds the lists that are longer than their slots allow for, and so could pass their
// limit. Too many slots are no flaw: the list is counted again before anyone is refused.
func checkSlots(ctx context.Context, c *checker) error {
	for _, table := range slices.Compact(slices.Clone(lists[:])) {
		err := scanRuns(ctx, c, &table.Table, samePartition(&table.Table), func(rows []tiedEdge) error {
			for tie := range model.Ties {
				if lists[tie] == table && (rows[0].Tie == "" || rows[0].Tie == tie.String()) {
					c.suspect(c.probeSlots(rows[0].User, tie))
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *checker) probeSlots(user model.ID, tie model.Tie) probe {
	key := slotsOf(user, tie)
	// unreserved counts the people on the list for whom the row has no slot of their own.
	unreserved := func(ctx context.Context, s *slots) (int, error) {
		stored, err := c.StoredEdges(ctx, []model.ID{user}, tie)
		if err != nil {
			return 0, err
		}
		return countFunc(stored[0].IDs, func(other *model.ID) bool { return !slices.Contains(s.Reserved, *other) }), nil
	}
	return func(ctx context.Context) (*finding, error) {
		s, err := slotTable.Get(ctx, c.db, key)
		if err == nil {
			_, err = c.addQueued(ctx, &s)
		}
		if err != nil {
			return nil, err
		}
		n, err := unreserved(ctx, &s)
		if err != nil || n <= s.Counted {
			return nil, err
		}
		// A tie that has ended stays on the list until its change is settled, whichever pair it is.
		f := &finding{evidence: fmt.Sprint(s, n), byWorkers: true}
		f.Flaw, f.Row, f.Detail = Wrong, spell(&slotTable.Table, s), fmt.Sprintf("it allows for %d people, and the list has %d", s.Counted, n)
		if s.Version == 0 {
			f.Flaw = Missing
		}
		f.mend = func(ctx context.Context) error {
			return c.changeSlots(ctx, key, func(s *slots) error {
				n, err := unreserved(ctx, s)
				s.Counted = max(s.Counted, n)
				return err
			})
		}
		return f, nil
	}
}
