package httpapi

import (
	"context"
	"net/http"
	"time"

	"github.com/kith/kith/internal/model"
)

func (s *Server) friendRoutes() []*route {
	return []*route{
		{pattern: "POST /v1/me/requests/outgoing", name: "sendRequest", summary: "Ask to be someone's friend", endpoint: exchanges(s.sendRequest), status: http.StatusCreated,
			refusals: []model.Code{model.DuplicateRequest, model.AlreadyFriends, model.FriendLimit, model.RequestLimit, model.Blocked, model.SelfRelation}},
		{pattern: "GET /v1/me/requests/outgoing", name: "listOutgoingRequests", summary: "List the requests that one has sent", endpoint: s.requests(model.Request), pageLimit: people},
		{pattern: "GET /v1/me/requests/incoming", name: "listIncomingRequests", summary: "List the requests that one has received", endpoint: s.requests(model.Requested), pageLimit: people},
		{pattern: "DELETE /v1/me/requests/outgoing/{id}", name: "withdrawRequest", summary: "Withdraw a request", endpoint: onID(s.Graph.Withdraw)},
		{pattern: "DELETE /v1/me/requests/incoming/{id}", name: "declineRequest", summary: "Decline a request", endpoint: onID(s.Graph.Decline)},
		{pattern: "POST /v1/me/requests/incoming/{id}/accept", name: "acceptRequest", summary: "Accept a request", endpoint: onID(s.Graph.Accept),
			refusals: []model.Code{model.RequestNotFound, model.FriendLimit}},
		{pattern: "GET /v1/me/friends", name: "listFriends", summary: "List one's friends, by id", endpoint: s.tied(model.Friend), pageLimit: people, etag: true},
		{pattern: "DELETE /v1/me/friends/{id}", name: "unfriend", summary: "End a friendship on both sides", endpoint: onID(s.Graph.Unfriend), refusals: []model.Code{model.NotFriends}},
		{pattern: "POST /v1/me/heartbeat", name: "beat", summary: "Stay online", endpoint: does(func(ctx context.Context, c *call) error { return s.Presence.Beat(ctx, c.me.ID) })},
		{pattern: "GET /v1/me/friends/online", name: "listOnlineFriends", summary: "List one's friends who are online, by id",
			endpoint: listsOwn(s.onlineFriends, bareUserOf), pageLimit: people},
	}
}

// A FriendRequest is pending between the caller and User.
type FriendRequest struct {
	User      User      `json:"user"`
	Note      string    `json:"note"`
	CreatedAt time.Time `json:"created_at"`
}

func requestOf(p model.Person) FriendRequest {
	return FriendRequest{bareUserOf(p), p.Note, p.Since.UTC()}
}

func bareUserOf(p model.Person) User { return profileOf(p.ID, &p.Profile) }

type newRequest struct {
	UserID model.ID `json:"user_id"`
	Note   string   `json:"note,omitempty"`
}

func (s *Server) sendRequest(ctx context.Context, c *call, in *newRequest) (FriendRequest, error) {
	sent, err := s.Graph.Request(ctx, c.me.ID, in.UserID, in.Note)
	if err != nil {
		return FriendRequest{}, err
	}
	return requestOf(sent), nil
}

func (s *Server) requests(tie model.Tie) endpoint {
	return listsOwn(func(ctx context.Context, me model.ID, w model.Window) (model.Page[model.Person], error) {
		return s.Graph.Requests(ctx, me, tie, w)
	}, requestOf)
}

func (s *Server) tied(tie model.Tie) endpoint {
	return listsOwn(func(ctx context.Context, me model.ID, w model.Window) (model.Page[model.Person], error) {
		return s.Graph.List(ctx, me, tie, w)
	}, personOf)
}

func (s *Server) onlineFriends(ctx context.Context, me model.ID, w model.Window) (model.Page[model.Person], error) {
	online, err := s.Presence.OnlineFriends(ctx, me)
	if err != nil {
		return model.Page[model.Person]{}, err
	}
	return s.Graph.People(ctx, online, w)
}
