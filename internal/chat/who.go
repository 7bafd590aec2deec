package chat

import (
	"slices"

	"github.com/kith/kith/internal/account"
	"github.com/kith/kith/internal/graph"
	"github.com/kith/kith/internal/model"
)

type membersFrame struct {
	header
	Users  []memberSummary `json:"users"`
	Leader model.ID        `json:"leader,omitempty"`
}

type memberSummary struct {
	ID     model.ID `json:"id"`
	Nick   string   `json:"nick"`
	Online bool     `json:"online"`
}

func (c *conn) who(_ account.Caller, req *request) error {
	if _, err := c.member(req.Room); err != nil {
		return err
	}
	answer, ids := membersFrame{header: req.answer("members")}, req.Room.People()
	if !req.Room.Direct() {
		members, err := c.members(req.Room)
		if err != nil {
			return err
		}
		ids = model.Map(members, func(m model.Member) model.ID { return m.User })
		if req.Room.Party() {
			answer.Leader = leaderOf(members)
		}
	}
	users, err := c.Accounts.Users(c.ctx, ids)
	if err != nil {
		return err
	}
	if users, err = graph.Unblocked(c.ctx, c.Graph, c.user, users, func(u *model.User) model.ID { return u.ID }); err != nil {
		return err
	}
	online, err := c.Presence.Online(c.ctx, ids)
	c.warn("asking who is online", err) // the list is right without it
	answer.Users = model.Map(users, func(u *model.User) memberSummary {
		_, beating := slices.BinarySearch(online, u.ID)
		// Anyone can name a conversation with anyone, so being in one reveals nothing.
		shown := !req.Room.Direct() || u.ID == c.user || c.mayReach(u.ID, true) == nil
		return memberSummary{u.ID, u.Username, shown && (beating || len(c.devices(u.ID)) > 0)}
	})
	return reply(c, answer)
}

// members returns those who have joined a public room or a party, by id.
func (c *conn) members(room model.Room) ([]model.Member, error) {
	all, err := c.Repo.Members(c.ctx, room)
	return slices.DeleteFunc(all, func(m model.Member) bool { return m.Joined == 0 }), err
}
