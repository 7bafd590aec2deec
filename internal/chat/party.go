package chat

import (
	"cmp"
	"slices"

	"github.com/kith/kith/internal/account"
	"github.com/kith/kith/internal/model"
)

// leaderOf returns whoever has been in a party longest, so a party always has a leader.
func leaderOf(members []model.Member) model.ID {
	if len(members) == 0 {
		return 0
	}
	return slices.MinFunc(members, func(a, b model.Member) int { return cmp.Compare(a.Joined, b.Joined) }).User
}

func (c *conn) party(_ account.Caller, req *request) error {
	id, err := c.Repo.NewID(c.ctx)
	if err != nil {
		return err
	}
	m, err := c.change(foundParty, model.PartyRoom(id))
	if err != nil {
		return err
	}
	return c.follow(m, &request{ID: req.ID})
}

// checkParty refuses an invite or a kick that does not come from a party's member, about a user.
func (c *conn) checkParty(req *request) error {
	if _, err := c.member(req.Room); err != nil {
		return err
	}
	if !req.Room.Party() || req.User == 0 {
		return model.Invalid.Errorf("%s needs a party as its room, and user, a user's id", req.Op)
	}
	if req.User == c.user {
		return errSelf
	}
	return nil
}

func (c *conn) invite(_ account.Caller, req *request) error {
	if err := c.checkParty(req); err != nil {
		return err
	}
	if err := c.mayReach(req.User, true); err != nil {
		return err
	}
	return c.decide(inviteMember, req)
}

// checkInvitation refuses one that does not stand, or that a block has come after.
func (c *conn) checkInvitation(room model.Room) error {
	m, err := c.Repo.StoredMember(c.ctx, room, c.user)
	if err != nil || m.Joined != 0 {
		return err
	}
	if m.InvitedBy == 0 {
		return errNotMember
	}
	return model.Ignore(c.mayReach(m.InvitedBy, false), model.NotFound)
}

func (c *conn) kick(_ account.Caller, req *request) error {
	if err := c.checkParty(req); err != nil {
		return err
	}
	members, err := c.members(req.Room)
	if err != nil {
		return err
	}
	if leaderOf(members) != c.user {
		return model.Forbidden.Errorf("only the party's leader can kick")
	}
	return c.decide(removeMember, req)
}

// decide gives an order about another user's membership.
func (c *conn) decide(kind orderKind, req *request) error {
	if _, err := c.ask(c.ctx, &order{Kind: kind, Room: req.Room, User: req.User, By: c.user}); err != nil {
		return err
	}
	return reply(c, header{Op: "ok", ID: req.ID})
}
