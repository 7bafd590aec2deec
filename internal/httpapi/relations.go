package httpapi

import (
	"context"
	"time"

	"github.com/kith/kith/internal/graph"
	"github.com/kith/kith/internal/model"
)

const degreeTargets = 10

func (s *Server) relationRoutes() []*route {
	return []*route{
		{pattern: "GET /v1/users/{id}/relation", name: "getRelation", summary: "See how one stands with a user", endpoint: answers(s.relation)},
		{pattern: "GET /v1/me/relations", name: "listRelations", summary: "See how one stands with many users", endpoint: answers(s.relations), idLimit: people},
		{pattern: "GET /v1/users/{id}/mutual-friends", name: "listMutualFriends", summary: "List the friends that one shares with a user",
			endpoint: s.inCommon(model.Friend), pageLimit: people},
		{pattern: "GET /v1/users/{id}/common-following", name: "listCommonFollowing", summary: "List the follows that one shares with a user",
			endpoint: s.inCommon(model.Follow), pageLimit: people},
		{pattern: "GET /v1/me/degrees", name: "getDegrees", summary: "Count the friendships between oneself and others", endpoint: answers(s.degrees), idLimit: degreeTargets},
		{pattern: "GET /v1/me/suggestions", name: "listSuggestions", summary: "List people whom one may know", endpoint: answers(s.suggestions),
			pageLimit: people, query: map[string]string{"by": "friends (the default) or follows."}},
	}
}

// A Relation is how the caller stands with a user. It never shows what that user restricts.
type Relation struct {
	ID              model.ID `json:"id"`
	Friend          bool     `json:"friend"`
	Following       bool     `json:"following"`
	FollowedBy      bool     `json:"followed_by"`
	RequestSent     bool     `json:"request_sent"`
	RequestReceived bool     `json:"request_received"`
	Blocking        bool     `json:"blocking"`
	Muting          bool     `json:"muting"`
	Hiding          bool     `json:"hiding"`
	CanMessage      bool     `json:"can_message"`
}

func relationOf(r graph.Relation) Relation {
	has := r.Mine.Has
	return Relation{
		ID: r.Other, Friend: has(model.Friend), Following: has(model.Follow), FollowedBy: r.FollowedBy,
		RequestSent: has(model.Request), RequestReceived: has(model.Requested),
		Blocking: has(model.Block), Muting: has(model.Mute), Hiding: has(model.Hide), CanMessage: r.CanMessage(),
	}
}

func (s *Server) relation(ctx context.Context, c *call) (Relation, error) {
	relation, err := s.Graph.Relation(ctx, c.me.ID, c.id)
	return relationOf(relation), err
}

func (s *Server) relations(ctx context.Context, c *call) (List[Relation], error) {
	relations, err := s.Graph.Relations(ctx, c.me.ID, c.ids)
	return wholeList(relations, relationOf), err
}

// InCommon is a page of the people whom two users share.
type InCommon struct {
	List[User]
	Total int `json:"total"`
}

func (s *Server) inCommon(tie model.Tie) endpoint {
	return answers(func(ctx context.Context, c *call) (InCommon, error) {
		page, total, err := s.Graph.InCommon(ctx, c.me.ID, c.id, tie, c.window)
		return InCommon{listOf(c, page, bareUserOf), total}, err
	})
}

// Degrees are degrees of separation.
type Degrees struct {
	Items []Degree  `json:"items" nullable:"false"`
	AsOf  time.Time `json:"as_of" doc:"When third degrees were worked out. The first two are always current."`
}

// A Degree is how many friendships lie between the caller and a user.
type Degree struct {
	ID     model.ID `json:"id"`
	Degree *int     `json:"degree" doc:"0 to 3, or null for further."`
}

func (s *Server) degrees(ctx context.Context, c *call) (Degrees, error) {
	degrees, asOf, err := s.Graph.Degrees(ctx, c.me.ID, c.ids)
	items := make([]Degree, len(degrees))
	for i := range items {
		if items[i].ID = c.ids[i]; degrees[i] != graph.Further {
			items[i].Degree = &degrees[i]
		}
	}
	return Degrees{items, asOf.UTC()}, err
}

// A Suggestion is someone whom the caller may know.
type Suggestion struct {
	User        User `json:"user"`
	MutualCount int  `json:"mutual_count"`
}

func (s *Server) suggestions(ctx context.Context, c *call) (List[Suggestion], error) {
	tie, known := map[string]model.Tie{"": model.Friend, "friends": model.Friend, "follows": model.Follow}[c.query.Get("by")]
	if !known {
		return List[Suggestion]{}, model.BadRequest.Errorf("by must be friends or follows")
	}
	page, err := s.Graph.Suggestions(ctx, c.me.ID, tie, c.window)
	return listOf(c, page, func(row graph.Suggestion) Suggestion { return Suggestion{userOf(row.User), row.Mutual} }), err
}
