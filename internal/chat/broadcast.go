package chat

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/kith/kith/internal/graph"
	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/cache"
)

// hear takes consecutive messages, which may be old or follow a gap. Foreign ones may bear another
// node's time.
func (r *room) hear(ctx context.Context, messages []model.Message, foreign bool) error {
	if err := r.advance(ctx, messages[0].Seq-1); err != nil {
		return err
	}
	known := r.recent.last - (messages[0].Seq - 1)
	if known >= int64(len(messages)) {
		return nil
	}
	// A recall takes a cache's lease to return, so only word that is later than that can follow one.
	// Clocks may differ by more than a lease, so only this node's own word can be known to be sooner.
	if messages = messages[known:]; foreign || r.Repo.Now().Sub(messages[0].At) > cache.Lease {
		if err := r.Repo.BlankRecalled(ctx, messages); err != nil {
			return err
		}
	}
	return r.broadcast(ctx, messages)
}

// advance brings the room up to a place that is known to be stored.
func (r *room) advance(ctx context.Context, to int64) error {
	for r.recent.last < to {
		if !r.anyLive() {
			r.recent.skipTo(to)
			r.recentBytes = 0
			break
		}
		missed, err := r.stored(ctx, r.name, r.recent.last, min(to, r.recent.last+groupMessages))
		if err == nil {
			err = r.blankGone(ctx, missed)
		}
		if err == nil {
			err = r.broadcast(ctx, missed)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *room) anyLive() bool {
	for _, s := range r.seats {
		if s.live {
			return true
		}
	}
	return false
}

// broadcast sends the next messages to every live seat, or after an error to none. They are
// encoded once, and again only for someone who shares a block with a sender.
func (r *room) broadcast(ctx context.Context, messages []model.Message) error {
	if err := r.evictKicked(ctx); err != nil {
		return err
	}
	wary, err := r.wary(ctx, sendersOf(messages)...)
	if err != nil {
		return err
	}
	lines, reached := encodeMessages(messages), 0
	for c, s := range r.seats {
		if !s.live {
			continue
		}
		reached++
		if blocking := wary.blocking(c.user); len(blocking) == 0 {
			c.deliver(lines)
		} else {
			c.deliver(encodeMessages(blankFrom(slices.Clone(messages), blocking)))
		}
	}
	r.metrics.delivered.Add(float64(reached * len(messages)))

	r.heard = time.Now()
	for i := range messages {
		for r.recent.full() || r.recentBytes > ringBytes {
			oldest := r.recent.pop()
			r.recentBytes -= oldest.Size()
		}
		r.recent.push(messages[i])
		r.recentBytes += messages[i].Size()
	}
	return nil
}

// evictKicked asks the cache, since a kick must hold even if its notice is late or lost.
func (r *room) evictKicked(ctx context.Context) error {
	if !r.name.Private() {
		return nil
	}
	return r.evictFormer(ctx)
}

// evictFormer evicts every seat whose membership has ended.
func (r *room) evictFormer(ctx context.Context) error {
	if r.name.Direct() {
		return nil
	}
	seated := slices.Collect(maps.Keys(r.seats))
	members, err := r.Repo.MembersAmong(ctx, r.name, model.Map(seated, func(c *conn) model.ID { return c.user }))
	if err != nil {
		return err
	}
	for i, c := range seated {
		if members[i].Joined != r.seats[c].joined {
			r.evict(c)
		}
	}
	return nil
}

// sights are those of the people who may share a block with someone in the room.
type sights []*graph.Sight

// wary returns the sights of those of the people who have any restriction. Most have none.
func (r *room) wary(ctx context.Context, people ...model.ID) (wary sights, err error) {
	var seated []model.ID
	for _, person := range people {
		sight, err := r.Graph.Restrictions(ctx, person)
		if err != nil {
			return nil, err
		}
		if len(sight.Hints) == 0 {
			continue
		}
		if seated == nil {
			for c := range r.seats {
				seated = append(seated, c.user)
			}
		}
		if err := sight.Meet(ctx, seated...); err != nil {
			return nil, err
		}
		wary = append(wary, sight)
	}
	return wary, nil
}

// blocking returns those who share a block with the user.
func (all sights) blocking(user model.ID) (people []model.ID) {
	for _, sight := range all {
		if sight.Blocked(user) {
			people = append(people, sight.ID)
		}
	}
	return people
}

type memberFrame struct {
	header
	User model.ID `json:"user"`
	Nick string   `json:"nick"`
}

// hearOfMember takes an entry or an exit. It may be older than a seat, which it then does not concern.
func (r *room) hearOfMember(ctx context.Context, n *notice) error {
	wary, err := r.wary(ctx, n.User)
	if err != nil {
		return err
	}
	if err := r.evictKicked(ctx); err != nil {
		return err
	}
	line := encode(memberFrame{header{Op: n.Op, Room: n.Room}, n.User, n.Nick})
	for c, s := range r.seats {
		switch {
		case n.Stamp < s.joined:
		case c.user == n.User && n.Op == "exited":
			r.evict(c)
		case c.user != n.User && s.live && len(wary.blocking(c.user)) == 0:
			c.deliver(line)
		}
	}
	return nil
}
