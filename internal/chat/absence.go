package chat

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/store"
)

// sweeperRoom is a name that no room has. Whichever node owns its shard removes the absent.
const sweeperRoom model.Room = ":sweeper"

// visitEvery is how old the last recorded visit of someone who is connected may be.
func (s *Server) visitEvery() time.Duration { return min(s.Lapse/4, s.GuestLifetime/4, time.Hour) }

func (s *Server) recordVisits(ctx context.Context) error {
	return s.Repo.RecordVisits(ctx, s.connectedUsers()...)
}

// removeAbsent erases guests, and takes people out of public rooms, once they have been offline
// for long enough.
func (s *Server) removeAbsent(ctx context.Context) error {
	s.forgetOwner(sweeperRoom)
	if owned, _, err := s.locate(ctx, sweeperRoom); owned == nil {
		return err
	}
	return errors.Join(
		s.Repo.ScanGuests(ctx, s.ifAbsent(ctx, s.GuestLifetime, s.eraseGuest)),
		s.Repo.ScanVisits(ctx, s.ifAbsent(ctx, s.Lapse, s.lapse)))
}

func (s *Server) absent(v model.Visit, period time.Duration) bool {
	return s.Repo.Now().Sub(v.At) > period+s.visitEvery()
}

func (s *Server) ifAbsent(ctx context.Context, period time.Duration, remove func(context.Context, model.Visit) error) func([]model.Visit) error {
	return func(visits []model.Visit) error {
		visits = slices.DeleteFunc(visits, func(v model.Visit) bool { return !s.absent(v, period) })
		return store.Spread(ctx, visits, atOnce, func(ctx context.Context, v model.Visit) error {
			// They may have come back since the scan, or be online without chat.
			if online, err := s.Presence.Online(ctx, []model.ID{v.User}); err != nil || len(online) > 0 {
				return err
			}
			return remove(ctx, v)
		})
	}
}

func (s *Server) eraseGuest(ctx context.Context, v model.Visit) error {
	if err := s.lapse(ctx, v); err != nil {
		return err
	}
	if err := model.Ignore(s.Accounts.Delete(ctx, v.User), model.Unauthorized); err != nil {
		return err
	}
	return s.Repo.EraseVisits(ctx, v.User)
}

func (s *Server) lapse(ctx context.Context, v model.Visit) error {
	memberships, err := s.Repo.Memberships(ctx, v.User, "", s.Limits.Rooms)
	for _, m := range memberships {
		if err == nil && m.Room.Public() {
			_, err = s.ask(ctx, &order{Kind: removeMember, Room: m.Room, User: v.User})
		}
	}
	// Until then, the visit is needed to tell how long a guest has been away.
	if err != nil || !s.absent(v, s.GuestLifetime) {
		return err
	}
	return s.Repo.ForgetVisit(ctx, v)
}
