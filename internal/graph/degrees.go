package graph

import (
	"context"
	"slices"
	"time"

	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo"
	"github.com/kith/kith/repo/outbox"
)

const (
	// Further is the degree of anyone who is not within three steps.
	Further = -1

	// With up to liveFriends friends, one query gathers the second degree, so it is never stored.
	liveFriends = 32
	// A stored set is rebuilt in the background once it is refreshAfter old. Past staleAfter, or if
	// the user's own friends have changed, the caller waits for the new one.
	refreshAfter = time.Minute
	staleAfter   = 10 * time.Minute
	buildWait    = 5 * time.Second
)

// Degrees returns how many friendships apart each target is from me, and the time as of which third
// degrees hold. The first two are always current. Across a block, everyone is [Further].
func (g *Graph) Degrees(ctx context.Context, me model.ID, targets []model.ID) (degrees []int, asOf model.Time, err error) {
	s, err := g.Sight(ctx, me)
	if err != nil {
		return nil, 0, err
	}
	if err := s.Meet(ctx, targets...); err != nil {
		return nil, 0, err
	}
	users, err := g.repo.Users(ctx, targets)
	if err != nil {
		return nil, 0, err
	}
	lists, err := g.repo.EdgesOf(ctx, targets, model.Friend)
	if err != nil {
		return nil, 0, err
	}

	degrees, asOf = make([]int, len(targets)), s.Now
	var second *repo.SecondDegree
	for i, target := range targets {
		switch theirs := lists[i].IDs; {
		case target == me:
		case !users[i].Exists() || s.Blocked(target) || len(theirs) == 0:
			degrees[i] = Further
		case s.Friends.Has(target):
			degrees[i] = 1
		case overlap(theirs, s.Friends.IDs):
			degrees[i] = 2
		default:
			if second == nil {
				if second, err = g.secondDegree(ctx, me, s.Friends.IDs); err != nil {
					return nil, 0, err
				}
			}
			if degrees[i], asOf = Further, second.Built; overlap(theirs, second.IDs) {
				degrees[i] = 3
			}
		}
	}
	return degrees, asOf, nil
}

// overlap reports whether two sorted lists share an id. The second may be far longer.
func overlap(few, many []model.ID) bool {
	return slices.ContainsFunc(few, func(id model.ID) bool {
		i, found := slices.BinarySearch(many, id)
		many = many[i:]
		return found
	})
}

func digest(ids []model.ID) (sum int64) {
	for _, id := range ids {
		sum = sum*1_000_003 + int64(id.Slot(1<<31))
	}
	return sum
}

func (g *Graph) secondDegree(ctx context.Context, me model.ID, friends []model.ID) (*repo.SecondDegree, error) {
	if len(friends) <= liveFriends {
		return g.gatherSecondDegree(ctx, friends)
	}
	watch, began, timeout := g.repo.Watch(), g.repo.Now(), time.After(buildWait)
	defer watch.Reset()
	for asked := false; ; asked = true {
		set, err := g.repo.SecondDegree(watch.Track(ctx), me)
		if err != nil {
			return nil, err
		}
		if !asked && !g.current(set, friends, refreshAfter) {
			if err := g.repo.Enqueue(ctx, outbox.Event{Kind: outbox.BuildSecondDegree, Subject: me}); err != nil {
				return nil, err
			}
		}
		// A set built since the call began will do, even if the friends changed again meanwhile.
		if g.current(set, friends, staleAfter) || set.Built >= began {
			return set, nil
		}
		select {
		case <-watch.Changed():
		case <-timeout:
			return nil, model.Unavailable.Errorf("your second-degree connections are still being gathered")
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (g *Graph) current(set *repo.SecondDegree, friends []model.ID, maxAge time.Duration) bool {
	return g.repo.Now().Sub(set.Built) < maxAge && set.Friends == digest(friends)
}

func (g *Graph) gatherSecondDegree(ctx context.Context, friends []model.ID) (*repo.SecondDegree, error) {
	const listsAtOnce = 500
	set := &repo.SecondDegree{Built: g.repo.Now(), Friends: digest(friends)}
	for batch := range slices.Chunk(friends, listsAtOnce) {
		lists, err := g.repo.EdgesOf(ctx, batch, model.Friend)
		if err != nil {
			return nil, err
		}
		for _, list := range lists {
			set.IDs = append(set.IDs, list.IDs...)
		}
		set.IDs = model.Set(set.IDs)
	}
	return set, nil
}

// BuildSecondDegree stores a user's friends of friends, unless that was done a moment ago.
func (g *Graph) BuildSecondDegree(ctx context.Context, user model.ID) error {
	friends, err := g.repo.Edges(ctx, user, model.Friend)
	if err != nil {
		return err
	}
	set, err := g.repo.SecondDegree(ctx, user)
	if err != nil || g.current(set, friends.IDs, refreshAfter/2) {
		return err
	}
	if set, err = g.gatherSecondDegree(ctx, friends.IDs); err != nil {
		return err
	}
	return g.repo.PutSecondDegree(ctx, user, *set)
}
