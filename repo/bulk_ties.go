package repo

import (
	"context"
	"slices"

	"github.com/kith/kith/internal/model"
)

// A TieImport is a tie to start, by a rule that may refuse to.
type TieImport struct {
	From, To model.ID
	Rule     Edit[model.Pair]
}

func (t *TieImport) key() twoIDs { return twoIDs{min(t.From, t.To), max(t.From, t.To)} }

// StartTies is [Repo.EditPair] for edits that each start the given tie, and no other. It returns
// the refusal of each, which is [ErrExists] if the tie is known to stand.
func (b *Bulk) StartTies(ctx context.Context, tie model.Tie, all []TieImport) (refusals []error, err error) {
	if err := learn(ctx, b.db, &pairs.Table, &b.index.learntPairs, b.index.notePair); err != nil {
		return nil, err
	}
	refusals = make([]error, len(all))
	var open []TieImport
	for i, t := range all {
		side := 0
		if t.From > t.To {
			side = 1
		}
		if b.index.standing[t.key()]&bit(side, tie) != 0 {
			refusals[i] = ErrExists
		} else {
			open = append(open, t)
		}
	}
	inHand, err := b.storedPairs(ctx, open)
	if err != nil {
		return nil, err
	}
	if err := b.loadCounts(ctx, countsOfTies(tie, open, inHand), false); err != nil {
		return nil, err
	}
	for i := range all {
		if refusals[i] == nil {
			refusals[i] = b.startTie(&all[i], tie, inHand)
		}
	}
	return refusals, b.flushIfFull(ctx)
}

func (b *Bulk) storedPairs(ctx context.Context, all []TieImport) (map[twoIDs]*model.Pair, error) {
	var doubtful []model.Pair
	for _, t := range all {
		if mayHold(b.index.stored, t.key()) {
			doubtful = append(doubtful, model.NewPair(t.From, t.To))
		}
	}
	found := make(map[twoIDs]*model.Pair, len(all))
	if len(doubtful) == 0 {
		return found, nil
	}
	if err := b.sync(ctx); err != nil {
		return nil, err
	}
	rows, err := pairs.GetMany(ctx, b.db, doubtful)
	for i := range rows {
		found[keyOfPair(&rows[i])] = &rows[i]
	}
	return found, err
}

// countsOfTies returns the lists that the ties may lengthen, and the piles that they may change.
func countsOfTies(tie model.Tie, all []TieImport, stored map[twoIDs]*model.Pair) (c counts) {
	for _, t := range all {
		p := model.NewPair(t.From, t.To)
		if before := stored[t.key()]; before != nil && tie == model.Block {
			p = *before // for the follows that it ends
		}
		p.Start(t.From, tie, 1)
		c.add(&p)
	}
	return c
}

// startTie returns only refusals: it has all that it needs in memory.
func (b *Bulk) startTie(t *TieImport, tie model.Tie, inHand map[twoIDs]*model.Pair) error {
	before := model.NewPair(t.From, t.To)
	if p := inHand[t.key()]; p != nil {
		before = *p
	}
	after := before
	after.Version = b.nextStamp(before.Version)
	if err := t.Rule(&after, after.Version); err != nil {
		return err
	}
	limit, _ := b.Limits.Of(tie)
	for i := range after.Sides {
		if side := &after.Sides[i]; side.Since[tie] == after.Version && int(b.index.lists[listOf{side.User, tie}].length) >= limit {
			return b.Limits.Full(side.User, tie)
		}
	}
	b.count(&before, &after)
	known := PairDependents(&before)
	b.addDependents(slices.DeleteFunc(PairDependents(&after), func(d Dependent) bool { return slices.Contains(known, d) }), after.Version)

	inHand[t.key()], b.undelivered = &after, true
	b.index.notePair(&after)
	b.queue(rowsOfUsers, seed(b, pairs, &before, &after))
	b.queue(derivedRows, derivePair(&after, b.Clock()).writes...)
	return nil
}

func (b *Bulk) addDependents(all []Dependent, stamp model.Time) {
	for _, d := range all {
		d.Bucket = b.index.piles[pileOf{d.Owner, dependents.Schema}].add(0, 1)
		b.queue(derivedRows, dependents.Put(d, stamp))
	}
}
