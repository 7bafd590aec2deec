package repo

import (
	"context"
	"slices"

	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/store"
)

// A load counts the lists and piles that it adds to, and writes their slots and directories last.
type (
	listOf struct {
		user model.ID
		tie  model.Tie
	}
	listLength struct {
		length  int32
		changed bool
	}
	pileOf struct {
		owner model.ID
		table *store.Schema
	}
	// pileLengths is a pile's directory. A load numbers buckets from the first, and fills each.
	pileLengths struct {
		buckets []bucket
		changed bool
	}
)

func (p pileOf) name() string { return pileName(p.table.Name, p.owner) }

// add counts n more rows in a bucket, or in the last one if start is zero, and returns the bucket.
func (p *pileLengths) add(start model.ID, n int) model.ID {
	i := len(p.buckets) - 1
	if start != 0 {
		i = indexOf(startsOf(p.buckets), start)
	} else if last := p.buckets[i]; last.Open >= bucketRows {
		p.buckets, i = append(p.buckets, bucket{Start: last.Start + 1}), i+1
	}
	p.buckets[i].Open += n
	p.changed = true
	return p.buckets[i].Start
}

// eachCounted visits the lists that a pair is on, and the piles that it is or was in.
func eachCounted(p *model.Pair, list func(listOf), pile func(pileOf)) {
	for i := range p.Sides {
		mine, other := &p.Sides[i], p.Sides[1-i].User
		for tie := range model.Ties {
			if mine.Has(tie) {
				list(listOf{mine.User, tie})
			}
		}
		if mine.Since[model.Follow] != 0 {
			pile(pileOf{other, followers.Schema})
		}
	}
	for _, d := range PairDependents(p) {
		pile(pileOf{d.Owner, dependents.Schema})
	}
}

// counts are the lists and piles that a batch needs.
type counts struct {
	lists []listOf
	piles []pileOf
}

func (c *counts) add(p *model.Pair) {
	eachCounted(p, func(list listOf) { c.lists = append(c.lists, list) }, func(pile pileOf) { c.piles = append(c.piles, pile) })
}

// count accounts for a change to a pair, and gives each new follow its bucket.
func (b *Bulk) count(before, after *model.Pair) {
	for i := range after.Sides {
		side := &after.Sides[i]
		for tie := range model.Ties {
			by := 1
			if side.Has(tie) == before.Sides[i].Has(tie) {
				continue
			} else if !side.Has(tie) {
				by = -1
			}
			key := listOf{side.User, tie}
			if list, known := b.index.lists[key]; known {
				b.index.lists[key] = listLength{list.length + int32(by), true}
			}
			if tie == model.Follow {
				side.FollowerBucket = b.index.piles[pileOf{after.Sides[1-i].User, followers.Schema}].add(side.FollowerBucket, by)
			}
		}
	}
}

// listsPerPile is how many lengths of lists take the memory of one pile's.
const listsPerPile = 4

// loadCounts brings counts into the index. afresh distrusts the stored ones, and has them rewritten.
func (b *Bulk) loadCounts(ctx context.Context, c counts, afresh bool) error {
	x := &b.index
	if max(len(x.lists)/listsPerPile, len(x.piles)) > x.room {
		if err := b.saveCounts(ctx); err != nil {
			return err
		}
	}
	c.lists = admit(x.stored, x.lists, c.lists, func() listLength { return listLength{} })
	c.piles = admit(x.stored, x.piles, c.piles, func() *pileLengths { return &pileLengths{buckets: []bucket{{Start: firstBucket}}} })
	if len(c.lists)+len(c.piles) == 0 {
		return nil
	}
	if err := b.sync(ctx); err != nil {
		return err
	}
	lengths, err := store.Gather(ctx, c.lists, readsInFlight, func(ctx context.Context, list listOf) (int, error) {
		rows, err := lists[list.tie].Partition(ctx, b.db, listKey(list.user, list.tie))
		return len(rows), err
	})
	if err != nil {
		return err
	}
	for i, list := range c.lists {
		x.lists[list] = listLength{int32(lengths[i]), afresh}
	}
	return store.Spread(ctx, c.piles, readsInFlight, func(ctx context.Context, pile pileOf) error {
		return x.piles[pile].load(ctx, b.db, pile, afresh)
	})
}

// admit gives each key that is new to known an empty value, and returns those that may be stored.
func admit[K comparable, V any](stored filter, known map[K]V, keys []K, empty func() V) []K {
	return slices.DeleteFunc(keys, func(key K) bool {
		if _, ok := known[key]; ok {
			return true
		}
		known[key] = empty()
		return !mayHold(stored, key)
	})
}

func (p *pileLengths) load(ctx context.Context, db store.Engine, pile pileOf, afresh bool) error {
	directories, err := loadDirectories(ctx, db, []string{pile.name()})
	if err != nil {
		return err
	}
	p.buckets, p.changed = directories[0], afresh
	for i := 0; i < len(p.buckets) && err == nil; i++ {
		if afresh || p.buckets[i].Version == 0 {
			p.buckets[i].Open, err = bucketLength(ctx, db, pile, p.buckets[i].Start)
		}
	}
	// A load that was cut short may have opened buckets that it did not list.
	for afresh && err == nil {
		next := bucket{Start: p.buckets[len(p.buckets)-1].Start + 1}
		if next.Open, err = bucketLength(ctx, db, pile, next.Start); next.Open == 0 {
			break
		}
		p.buckets = append(p.buckets, next)
	}
	return err
}

func bucketLength(ctx context.Context, db store.Engine, pile pileOf, start model.ID) (int, error) {
	// Every pile's partition key is its owner and its bucket.
	rows, err := db.Read(ctx, pile.table, []store.Key{{Partition: store.AppendInt(store.AppendInt(nil, int64(pile.owner)), int64(start))}})
	return len(rows), err
}

// saveCounts writes the counts that have changed, and forgets them all.
func (b *Bulk) saveCounts(ctx context.Context) (err error) {
	// Counts get a stamp that no row records, so it must not run ahead of the next load's clock.
	rev := model.Revision{Version: b.Clock().Add(-bulkLag)}
	save := func(w store.Write) {
		if b.queue(derivedRows, w); err == nil && len(b.pending[derivedRows]) >= bulkBatch {
			err = b.flush(ctx)
		}
	}
	for key, list := range b.index.lists {
		if list.changed {
			row := slotsOf(key.user, key.tie)
			row.Revision, row.Counted = rev, int(list.length)
			save(slotTable.Seed(row, rev.Version))
		}
	}
	for key, pile := range b.index.piles {
		for i, entry := range pile.buckets {
			if pile.changed && (i > 0 || entry.Open > sampleRows || entry.Version != 0) {
				entry.Revision, entry.Pile = rev, key.name()
				save(buckets.Seed(entry, rev.Version))
			}
		}
	}
	clear(b.index.lists)
	clear(b.index.piles)
	if err != nil {
		return err
	}
	return b.sync(ctx)
}

// recount counts every list and pile from its rows. It may record a dependent twice, which is harmless.
func (b *Bulk) recount(ctx context.Context) error {
	if err := learn(ctx, b.db, &pairs.Table, &b.index.learntPairs, b.index.notePair); err != nil {
		return err
	}
	err := pairs.Scan(ctx, b.db, func(rows []model.Pair) error {
		var c counts
		for i := range rows {
			c.add(&rows[i])
		}
		if err := b.loadCounts(ctx, c, true); err != nil {
			return err
		}
		for i := range rows {
			b.addDependents(PairDependents(&rows[i]), rows[i].Version)
		}
		return b.flush(ctx)
	})
	if err != nil {
		return err
	}
	return b.saveCounts(ctx)
}
