package httpapi

import (
	"context"
	"slices"

	"github.com/kith/kith/internal/model"
)

func (s *Server) restrictionRoutes() []*route {
	return slices.Concat(
		s.restriction(model.Block, "blocks", "Blocks", "Block a user: it ends every tie, both ways"),
		s.restriction(model.Mute, "mutes", "Mutes", "Keep a user's posts off one's timeline"),
		s.restriction(model.Hide, "hidden", "Hidden", "Hide one's posts from a user"))
}

func (s *Server) restriction(tie model.Tie, path, plural, summary string) []*route {
	_, full := s.Repo.Limits.Of(tie)
	return []*route{
		{pattern: "GET /v1/me/" + path, name: "list" + plural, summary: "List one's " + path + ", by id", endpoint: s.tied(tie), pageLimit: people},
		{pattern: "PUT /v1/me/" + path + "/{id}", name: tie.String(), summary: summary, refusals: []model.Code{full, model.SelfRelation},
			endpoint: onID(func(ctx context.Context, me, id model.ID) error { return s.Graph.Restrict(ctx, me, id, tie) })},
		{pattern: "DELETE /v1/me/" + path + "/{id}", name: "un" + tie.String(), summary: "Take a user off one's " + path,
			endpoint: onID(func(ctx context.Context, me, id model.ID) error { return s.Graph.Lift(ctx, me, id, tie) })},
	}
}
