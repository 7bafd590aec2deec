package httpapi

import (
	"context"
	"time"

	"github.com/kith/kith/internal/model"
)

func (s *Server) followRoutes() []*route {
	return []*route{
		{pattern: "PUT /v1/me/following/{id}", name: "follow", summary: "Follow a user", endpoint: onID(s.Graph.Follow),
			refusals: []model.Code{model.Blocked, model.FollowLimit, model.SelfRelation}},
		{pattern: "DELETE /v1/me/following/{id}", name: "unfollow", summary: "Stop following a user", endpoint: onID(s.Graph.Unfollow)},
		{pattern: "DELETE /v1/me/followers/{id}", name: "removeFollower", summary: "Remove a follower", endpoint: onID(s.Graph.RemoveFollower)},
		{pattern: "GET /v1/users/{id}/following", name: "listFollowing", summary: "List whom a user follows", endpoint: listsOfID(s.Graph.FollowingOf, personOf), pageLimit: people},
		{pattern: "GET /v1/users/{id}/followers", name: "listFollowers", summary: "List a user's followers", endpoint: listsOfID(s.Graph.FollowersOf, personOf), pageLimit: people},
		{pattern: "GET /v1/users/{id}/counts", name: "getCounts", summary: "Count a user's follows and followers", endpoint: answers(s.counts)},
	}
}

// A Person is a user on a list, with the time at which they joined it.
type Person struct {
	User
	Since time.Time `json:"since"`
}

func personOf(p model.Person) Person { return Person{bareUserOf(p), p.Since.UTC()} }

// Counts are the lengths of a user's two follow lists.
type Counts struct {
	Following int `json:"following"`
	Followers int `json:"followers"`
}

func (s *Server) counts(ctx context.Context, c *call) (counts Counts, err error) {
	counts.Following, counts.Followers, err = s.Graph.Counts(ctx, c.me.ID, c.id)
	return counts, err
}
