package httpapi

import (
	"context"
	"net/http"

	"github.com/kith/kith/internal/model"
)

func (s *Server) circleRoutes() []*route {
	return []*route{
		{pattern: "GET /v1/me/circles", name: "listCircles", summary: "List one's circles", endpoint: listsOwn(s.Graph.Circles, circleOf), pageLimit: things},
		{pattern: "POST /v1/me/circles", name: "createCircle", summary: "Name a group of friends", endpoint: exchanges(s.createCircle),
			status: http.StatusCreated, refusals: []model.Code{model.CircleLimit}},
		{pattern: "PUT /v1/me/circles/{circle}", name: "replaceCircle", summary: "Change a circle", endpoint: takes(s.replaceCircle)},
		{pattern: "DELETE /v1/me/circles/{circle}", name: "deleteCircle", summary: "Delete a circle", endpoint: onID(s.Graph.DeleteCircle)},
	}
}

// A Circle is a named group of friends.
type Circle struct {
	ID    model.ID   `json:"id"`
	Name  string     `json:"name"`
	Users []model.ID `json:"users" nullable:"false"`
}

func circleOf(c model.Circle) Circle { return Circle{c.ID, c.Name, append([]model.ID{}, c.Members...)} }

type circleContents struct {
	Name  string     `json:"name"`
	Users []model.ID `json:"users,omitempty"`
}

func (s *Server) createCircle(ctx context.Context, c *call, in *circleContents) (Circle, error) {
	circle := model.Circle{Owner: c.me.ID, Name: in.Name, Members: in.Users}
	err := s.Graph.AddCircle(ctx, &circle)
	return circleOf(circle), err
}

func (s *Server) replaceCircle(ctx context.Context, c *call, in *circleContents) error {
	return s.Graph.ReplaceCircle(ctx, &model.Circle{Owner: c.me.ID, ID: c.id, Name: in.Name, Members: in.Users})
}
