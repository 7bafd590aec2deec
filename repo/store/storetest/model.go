package storetest

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/store"
)

// A stamped row is the write that has won so far.
type stamped struct {
	row     row
	stamp   model.Time
	deleted bool
}

// A reference is the contract at its plainest: a map in which the highest stamp wins.
type reference map[string]stamped

func (r reference) apply(w stamped) {
	key := fmt.Sprintf("%d %q %d", w.row.Owner, w.row.Shelf, w.row.Position)
	if old, ok := r[key]; !ok || w.stamp > old.stamp || w.stamp == old.stamp && w.deleted {
		r[key] = w
	}
}

func (r reference) where(keep func(row) bool) []row {
	live := []row{}
	for _, w := range r {
		if !w.deleted && keep(w.row) {
			live = append(live, w.row)
		}
	}
	slices.SortFunc(live, func(a, b row) int { return cmp.Or(cmp.Compare(a.Shelf, b.Shelf), cmp.Compare(a.Position, b.Position)) })
	return live
}

// agreesWithModel has fixed seeds, so every engine is given the same operations. The keys are few,
// so that writes collide, and awkward for an encoding: prefixes of each other, and extremes.
func agreesWithModel(s suite) {
	shelves := []string{"a", "a\x00", "a\x00\x01", "ab", "é", "z"}
	positions := []int64{math.MinInt64, -256, -1, 0, 1, 255, 256, math.MaxInt64}
	for seed := range uint64(4) {
		random, base := rand.New(rand.NewPCG(seed, 0)), s.owner/2+int64(seed)*10
		anyKey := func() row {
			return row{Owner: base + random.Int64N(3), Shelf: shelves[random.IntN(len(shelves))], Position: positions[random.IntN(len(positions))]}
		}
		inRows, inNamed := reference{}, reference{}
		for step := range 120 {
			var writes []store.Write
			for range 1 + random.IntN(5) {
				// The value follows from the stamp, since tied puts may blend.
				w := stamped{anyKey(), 1 + model.Time(random.IntN(step/4+2)), random.IntN(4) == 0}
				short := stamped{row{Owner: w.row.Owner, Shelf: w.row.Shelf}, w.stamp, w.deleted}
				w.row.Text = fmt.Sprint(w.stamp)
				inRows.apply(w)
				inNamed.apply(short)
				writes = append(writes, rows.Set(w.row, !w.deleted, w.stamp), named.Set(short.row, !w.deleted, w.stamp))
			}
			s.write(writes...)

			what := fmt.Sprintf("seed %d, step %d: ", seed, step)
			from, dir, limit := anyKey(), store.Direction(random.IntN(2) == 0), 1+random.IntN(5)
			past := func(order int) bool { return order != 0 && (order < 0) == (dir == store.Descending) }
			inRange := func(want []row) []row {
				if dir == store.Descending {
					slices.Reverse(want)
				}
				return want[:min(limit, len(want))]
			}
			equal(s, what+"a range of numbers", must(rows.Range(s.ctx, s.db, from, dir, limit))(s), inRange(inRows.where(func(r row) bool {
				return r.Owner == from.Owner && r.Shelf == from.Shelf && past(cmp.Compare(r.Position, from.Position))
			})))
			equal(s, what+"a range of texts", must(named.Range(s.ctx, s.db, from, dir, limit))(s), inRange(inNamed.where(func(r row) bool {
				return r.Owner == from.Owner && past(cmp.Compare(r.Shelf, from.Shelf))
			})))

			keys := []row{from, anyKey(), anyKey(), from}
			found, partitions := must(rows.GetMany(s.ctx, s.db, keys))(s), must(named.Partitions(s.ctx, s.db, keys))(s)
			for i, key := range keys {
				stored := inRows.where(func(r row) bool { return r.Owner == key.Owner && r.Shelf == key.Shelf && r.Position == key.Position })
				equal(s, what+"a row", found[i], append(stored, key)[0])
				equal(s, what+"a partition", append([]row{}, partitions[i]...), inNamed.where(func(r row) bool { return r.Owner == key.Owner }))
			}
		}
	}
}
