package chat

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/store"
)

// ringBytes bounds the memory of a room with large messages. The store has the rest.
const ringBytes = 1 << 20

// A room is the connections to this node that get one room's frames. It exists while it has any.
type room struct {
	*Server
	name model.Room

	lock   sync.Mutex
	closed bool
	seats  map[*conn]*seat
	// Every live seat has been sent all up to recent.last.
	recent      ring[model.Message]
	recentBytes int
	heard       time.Time
}

// A seat is a connection's place in a room.
type seat struct {
	// live is false while the connection catches up.
	live bool
	// unasked is set if a direct message made the seat, and no join did.
	unasked bool
	// leaving is set while the connection waits to answer its own leave.
	leaving bool
	// joined is the member's, and tells this membership from an earlier or a later one.
	joined      model.Time
	unsubscribe func()
}

// inRoom calls f with the room locked, and opens it if need be.
func (s *Server) inRoom(name model.Room, f func(*room) error) error {
	for {
		s.mu.Lock()
		r := s.rooms[name]
		if r == nil {
			r = &room{Server: s, name: name, seats: map[*conn]*seat{}}
			s.rooms[name] = r
		}
		s.mu.Unlock()
		if open, err := r.with(f); open {
			return err
		}
	}
}

// ifOpen is [Server.inRoom] for what matters only to those who have a seat.
func (s *Server) ifOpen(name model.Room, f func(*room) error) error {
	s.mu.Lock()
	r := s.rooms[name]
	s.mu.Unlock()
	if r == nil {
		return nil
	}
	_, err := r.with(f)
	return err
}

func (r *room) with(f func(*room) error) (open bool, err error) {
	r.lock.Lock()
	defer r.lock.Unlock()
	if r.closed {
		return false, nil
	}
	err = f(r)
	if r.closed = len(r.seats) == 0; r.closed {
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.rooms, r.name)
	}
	return true, err
}

func (s *Server) openRooms() []model.Room {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Keys(s.rooms))
}

// seat replaces any seat that the connection has here. It does nothing for one that has gone.
func (r *room) seat(c *conn, s *seat) {
	r.unseat(c)
	c.seating.Lock()
	defer c.seating.Unlock()
	if c.seats != nil {
		r.seats[c], c.seats[r.name] = s, struct{}{}
	}
}

func (r *room) unseat(c *conn) {
	if s := r.seats[c]; s != nil && s.unsubscribe != nil {
		s.unsubscribe()
	}
	delete(r.seats, c)
	c.seating.Lock()
	defer c.seating.Unlock()
	delete(c.seats, r.name)
}

// vacate gives up the connection's seat in a room, if it has one.
func (c *conn) vacate(name model.Room) {
	_ = c.ifOpen(name, func(r *room) error {
		r.unseat(c)
		return nil
	})
}

// evict unseats a connection whose user is no longer a member, and tells it so.
func (r *room) evict(c *conn) {
	if !r.seats[c].leaving {
		c.deliver(encode(header{Op: "left", Room: r.name}))
	}
	r.unseat(c)
}

// pollRooms reads the heads and the memberships, since a lost last message or exit leaves no gap
// to notice.
func (s *Server) pollRooms(ctx context.Context) error {
	heads, err := s.Repo.Heads(ctx, s.openRooms())
	return errors.Join(err, store.Spread(ctx, heads, atOnce, func(ctx context.Context, head model.Head) error {
		s.warn("catching a room up", s.ifOpen(head.Room, func(r *room) error {
			return errors.Join(r.evictFormer(ctx), r.advance(ctx, head.Seq))
		}))
		return nil
	}))
}
