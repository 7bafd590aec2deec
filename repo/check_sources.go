package repo

import (
	"context"
	"strings"
	"time"

	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/cache"
	"github.com/kith/kith/repo/store"
)

// raising fences by raising the deciding row's version, which is the stamp of all that it derives.
func raising[R any](table *store.ConditionalTable[R]) func(context.Context, *checker, R) (model.Time, error) {
	return func(ctx context.Context, c *checker, key R) (model.Time, error) {
		row, err := table.Fence(ctx, c.db, key, c.Now())
		return table.Rev(&row).Version, err
	}
}

func whenBegun[R any](_ context.Context, c *checker, _ R) (model.Time, error) { return c.began, nil }

// derivedIf derives from a single row, if that has been made.
func derivedIf[R any](made func(*R) bool, derive func(*R) effects) func([]R, model.Time) effects {
	return func(rows []R, _ model.Time) effects {
		if !made(&rows[0]) {
			return effects{}
		}
		return derive(&rows[0])
	}
}

var pairSource = source[model.Pair]{
	table:  &pairs.Table,
	derive: func(rows []model.Pair, now model.Time) effects { return derivePair(&rows[0], now) },
	fence:  raising(pairs),
	copies: []copyTable[model.Pair]{
		copyIn(friends, edgeOrigin), copyIn(following, edgeOrigin), copyIn(requests, edgeOrigin), copyIn(restrictions, edgeOrigin),
		copyIn(followers.PlainTable, func(e *model.Edge) origin[model.Pair] {
			return origin[model.Pair]{key: model.NewPair(e.User, e.Other), stale: []cache.Key{followerCountKey.of(e.User)}}
		}),
	},
}

func edgeOrigin(e *tiedEdge) origin[model.Pair] {
	o := origin[model.Pair]{key: model.NewPair(e.User, e.Other), expires: e.Expires}
	for tie := range model.Ties {
		o.stale = append(o.stale, entriesOfList(e.User, tie)...)
	}
	return o
}

var postSource = source[model.Post]{
	table:  &posts.Table,
	derive: derivedIf(func(p *model.Post) bool { return p.Author != 0 }, derivePost),
	fence:  raising(posts),
	copies: model.Map(shelves[:], func(shelf headedPile[model.PostRef]) copyTable[model.Post] {
		return copyIn(shelf.PlainTable, func(ref *model.PostRef) origin[model.Post] {
			return origin[model.Post]{key: model.Post{ID: ref.Post}, stale: []cache.Key{shelf.heads.Key(ref.Author)}}
		})
	}),
}

var commentSource = source[model.Comment]{
	table:  &comments.Table,
	derive: derivedIf(func(c *model.Comment) bool { return c.User != 0 }, deriveComment),
	fence:  raising(comments),
	copies: []copyTable[model.Comment]{copyIn(reactionLists[model.Comments].PlainTable, func(r *model.Reaction) origin[model.Comment] {
		return origin[model.Comment]{key: commentRow(r.ID), stale: tallyKeys(r.Post)}
	})},
}

var likeSource = source[model.Like]{
	table: &likes.Table,
	whole: true,
	derive: func(rows []model.Like, _ model.Time) effects {
		return deriveLike(LikeKey{rows[0].Post, rows[0].User}, rows)
	},
	fence: whenBegun[model.Like],
	blind: true,
	copies: []copyTable[model.Like]{copyIn(reactionLists[model.Likes].PlainTable, func(r *model.Reaction) origin[model.Like] {
		return origin[model.Like]{key: LikeKey{r.Post, r.User}.row(), stale: tallyKeys(r.Post)}
	})},
}

var sessionSource = source[model.Session]{
	table: &sessions.Table,
	derive: func(rows []model.Session, now model.Time) effects {
		if rows[0].User == 0 {
			return effects{}
		}
		return deriveSession(rows[0], now)
	},
	// A session's only change is its end, which beats every stamp.
	fence: whenBegun[model.Session],
	copies: []copyTable[model.Session]{copyIn(sessionsByUser, func(s *model.Session) origin[model.Session] {
		return origin[model.Session]{key: model.Session{TokenHash: s.TokenHash}, expires: s.Expires}
	})},
}

var reportSource = source[model.Report]{
	table: &reports.Table,
	derive: func(rows []model.Report, now model.Time) effects {
		if !rows[0].Exists() || rows[0].Expires().Sub(now) <= time.Minute {
			return effects{}
		}
		return deriveReport(&rows[0], now)
	},
	// A report leaves a list only by a deletion that beats every stamp.
	fence:  whenBegun[model.Report],
	copies: []copyTable[model.Report]{copyIn(openReports.PlainTable, reportOrigin), copyIn(closedReports.PlainTable, reportOrigin)},
}

func reportOrigin(ref *reportRef) origin[model.Report] {
	key := model.Report{ID: ref.ID}
	return origin[model.Report]{key: key, expires: key.Expires()}
}

var memberSource = source[model.Member]{
	table:  &roomMembers.Table,
	derive: func(rows []model.Member, _ model.Time) effects { return deriveMember(rows[0], rows[0].Joined) },
	fence:  outsideTenures,
	blind:  true,
	copies: []copyTable[model.Member]{copyIn(roomsByMember, func(m *model.Member) origin[model.Member] {
		return origin[model.Member]{key: model.Member{Room: m.Room, User: m.User}, foreign: m.Room.Direct()}
	})},
}

// outsideTenures returns zero while any chat node owns rooms. Its stamps follow from when it took
// them, so a repair that was stamped later would beat the changes that it has yet to make.
func outsideTenures(ctx context.Context, c *checker, _ model.Member) (model.Time, error) {
	stamp := c.began
	err := store.Leases.Scan(ctx, c.db, func(leases []store.Lease) error {
		for _, lease := range leases {
			if !c.Alone && strings.HasPrefix(lease.Name, roomLeasePrefix) && !lease.Free(c.Now()) {
				stamp = 0
			}
		}
		return nil
	})
	return stamp, err
}
