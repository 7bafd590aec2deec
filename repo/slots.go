package repo

import (
	"context"
	"errors"
	"slices"

	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/store"
)

// A limit spans many pairs, so a new tie first takes a slot from the one row that stands for the
// user's list. That row only ever overestimates: nothing gives a slot back. Instead the list is
// counted again when it seems full, so a crash can't leak a slot, and ending a tie costs nothing.
type slots struct {
	model.Revision
	// List is the user's id and the tie, in one column so that many can be read at once.
	List string
	// Counted is the length that the list had, without the reserved people.
	Counted int
	// Reserved are those to whom a tie may have started since. Bases holds their pairs' versions.
	Reserved []model.ID
	Bases    []model.Time
}

var slotTable = store.Conditional("slots", func(c *store.Columns, s *slots) {
	store.Text(c.Partition, "list", &s.List)
	store.Int(c.Value, "counted", &s.Counted)
	store.Ints(c.Value, "reserved_ids", &s.Reserved)
	store.Ints(c.Value, "pair_versions", &s.Bases)
})

func slotsOf(user model.ID, tie model.Tie) slots {
	return slots{List: user.String() + "/" + tie.String()}
}

func (s *slots) taken() int { return s.Counted + len(s.Reserved) }

func (s *slots) add(other model.ID, base model.Time) {
	if i := slices.Index(s.Reserved, other); i >= 0 {
		s.Bases[i] = max(s.Bases[i], base)
	} else {
		s.Reserved, s.Bases = append(s.Reserved, other), append(s.Bases, base)
	}
}

// recountEvery keeps the row small, at the price of reading the list once per so many new ties.
const recountEvery = 64

type reservation struct {
	user, other model.ID
	tie         model.Tie
	base        model.Time
}

// reserveTies takes a slot for each tie that starts. It goes in the order of ids, so that two
// writers never wait for each other.
func (r *Repo) reserveTies(ctx context.Context, before, after *model.Pair) error {
	for i, side := range after.Sides {
		for tie := range model.Ties {
			if side.Since[tie] != after.Version {
				continue
			}
			if err := r.reserve(ctx, reservation{side.User, after.Sides[1-i].User, tie, before.Version}); err != nil {
				return err
			}
		}
	}
	return nil
}

// An undecided reservation stands between a writer and the last slot.
type undecided struct{ reservation }

func (undecided) Error() string { return "a slot is reserved for a change that is under way" }

func (r *Repo) reserve(ctx context.Context, want reservation) error {
	for {
		err := r.turns.take(ctx, want.user, func() error { return r.tryReserving(ctx, want) })
		rival, ok := errors.AsType[undecided](err)
		if !ok {
			return err
		}
		if _, err := outwait(ctx, r.db, pairs, model.NewPair(rival.user, rival.other), rival.base); err != nil {
			return err
		}
	}
}

func (r *Repo) tryReserving(ctx context.Context, want reservation) error {
	if queued, err := r.joinQueue(ctx, want); queued || err != nil {
		return err
	}
	return r.changeSlots(ctx, slotsOf(want.user, want.tie), func(s *slots) error { return r.takeSlot(ctx, s, want) })
}

func (r *Repo) takeSlot(ctx context.Context, s *slots, want reservation) error {
	s.add(want.other, want.base)
	limit, _ := r.Limits.Of(want.tie)
	if s.taken() <= limit && len(s.Reserved) <= recountEvery {
		return nil
	}

	rivals, err := r.recountSlots(ctx, s, want)
	switch {
	case err != nil || s.taken() <= limit:
		return err
	case len(rivals) > 0:
		return undecided{rivals[0]}
	}
	return r.Limits.Full(want.user, want.tie)
}

// recountSlots drops the reservations, other than the wanted one, that the list shows by now or
// that are void. It returns those that are still undecided.
func (r *Repo) recountSlots(ctx context.Context, s *slots, want reservation) (rivals []reservation, err error) {
	stored, err := r.StoredEdges(ctx, []model.ID{want.user}, want.tie)
	if err != nil {
		return nil, err
	}
	// A slower try at the same pair must not take the slot from a later one.
	want.base = s.Bases[slices.Index(s.Reserved, want.other)]
	list, kept := stored[0], []reservation{want}
	var unlisted []reservation
	for i, other := range s.Reserved {
		// A tie starts at its pair's version, so an entry past the base can't be an older tie's.
		if other != want.other && list.SinceOf(other) <= s.Bases[i] {
			unlisted = append(unlisted, reservation{want.user, other, want.tie, s.Bases[i]})
		}
	}
	current, err := pairs.GetMany(ctx, r.db, model.Map(unlisted, func(v reservation) model.Pair { return model.NewPair(v.user, v.other) }))
	if err != nil {
		return nil, err
	}
	for i, v := range unlisted {
		current[i].Expire(r.Now())
		if mine, _ := current[i].From(v.user); current[i].Version <= v.base {
			kept, rivals = append(kept, v), append(rivals, v)
		} else if mine.Has(v.tie) {
			kept = append(kept, v)
		}
	}

	s.Counted, s.Reserved, s.Bases = len(list.IDs), nil, nil
	for _, v := range kept {
		s.Reserved, s.Bases = append(s.Reserved, v.other), append(s.Bases, v.base)
		if list.Has(v.other) {
			s.Counted--
		}
	}
	return rivals, nil
}
