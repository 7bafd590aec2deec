package httpapi

import (
	"context"
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"github.com/kith/kith/internal/feed"
	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo"
)

// An export is a list like any other, so each page is bounded work under a live session, and only a
// null next says that it is whole. Its cursor is the number of a section, and a cursor within that.

// exportedAtOnce is how many records end a page. The last section's part may take it past that.
const exportedAtOnce = 100

func (s *Server) exportRoutes() []*route {
	cursor := map[string]string{"cursor": "The next of the page before."}
	return []*route{
		{pattern: "GET /v1/me/export", name: "exportMe", summary: "List all of one's own data", query: cursor,
			endpoint: answers(func(ctx context.Context, c *call) (List[ExportRecord], error) { return s.export(ctx, c, c.me.User) })},
		{pattern: "GET /v1/admin/users/{id}/export", name: "exportUser", summary: "List a user's data, as they would get it", query: cursor, who: theServer,
			endpoint: answers(func(ctx context.Context, c *call) (List[ExportRecord], error) {
				user, err := s.Accounts.User(ctx, c.id)
				if err != nil {
					return List[ExportRecord]{}, err
				}
				return s.export(ctx, c, user)
			})},
	}
}

// An ExportRecord is one piece of a user's data. It has one field besides its kind.
type ExportRecord struct {
	Kind    string         `json:"kind" enum:"account,session,friend,following,follower,request_sent,request_received,block,mute,hidden,circle,post,comment,like,room,message,report"`
	Account *Me            `json:"account,omitempty"`
	Session *Session       `json:"session,omitempty"`
	Person  *Person        `json:"person,omitempty" doc:"For friend, following, follower, block, mute and hidden."`
	Request *FriendRequest `json:"request,omitempty" doc:"For request_sent and request_received."`
	Circle  *Circle        `json:"circle,omitempty"`
	Post    *OwnPost       `json:"post,omitempty"`
	Comment *OwnComment    `json:"comment,omitempty"`
	Like    *OwnLike       `json:"like,omitempty"`
	Room    model.Room     `json:"room,omitempty"`
	Message *OwnMessage    `json:"message,omitempty"`
	Report  *FiledReport   `json:"report,omitempty"`
}

// An OwnPost is a post without what others have added to it.
type OwnPost struct {
	ID        model.ID  `json:"id"`
	Text      string    `json:"text"`
	Media     []Media   `json:"media" nullable:"false"`
	Audience  Audience  `json:"audience"`
	CreatedAt time.Time `json:"created_at"`
}

// An OwnComment is a comment without its post.
type OwnComment struct {
	ID        model.ID  `json:"id"`
	PostID    model.ID  `json:"post_id"`
	Text      string    `json:"text"`
	ReplyTo   *model.ID `json:"reply_to" nullable:"true"`
	CreatedAt time.Time `json:"created_at"`
}

// An OwnLike is a like without its post.
type OwnLike struct {
	PostID    model.ID  `json:"post_id"`
	CreatedAt time.Time `json:"created_at"`
}

// An OwnMessage is something that the user said in chat.
type OwnMessage struct {
	Place
	Text string          `json:"text"`
	Data json.RawMessage `json:"data,omitempty"`
	At   time.Time       `json:"at"`
}

func (s *Server) export(ctx context.Context, c *call, user *model.User) (list List[ExportRecord], err error) {
	sections := s.sections(c, user)
	scope := func(section int) string { return c.r.URL.Path + "#" + strconv.Itoa(section) }
	at, w := 0, model.Window{Limit: exportedAtOnce}
	if text := c.query.Get("cursor"); text != "" {
		number, within, _ := strings.Cut(text, ".")
		if at, err = strconv.Atoi(number); err != nil || at < 0 || at >= len(sections) {
			return list, errBadCursor
		}
		if w.Cursor, err = c.cursors.decode(within, scope(at)); err != nil {
			return list, err
		}
	}
	list.Items = []ExportRecord{}
	// A section that stops short of its end has done a page's work.
	for stopped := false; at < len(sections); {
		if stopped || len(list.Items) >= exportedAtOnce {
			list.Next = new(strconv.Itoa(at) + "." + c.cursors.encode(w.Cursor, scope(at)))
			break
		}
		page, err := sections[at](ctx, user.ID, w)
		if err != nil {
			return list, err
		}
		list.Items, w.Cursor = append(list.Items, page.Items...), page.Next
		if stopped = !page.Last(); !stopped {
			at++
		}
	}
	return list, nil
}

// A lister returns a page of one of a user's lists.
type lister[Row any] = func(context.Context, model.ID, model.Window) (model.Page[Row], error)

func section[Row any](list lister[Row], shape func(Row) ExportRecord) lister[ExportRecord] {
	return func(ctx context.Context, user model.ID, w model.Window) (model.Page[ExportRecord], error) {
		page, err := list(ctx, user, w)
		return model.Page[ExportRecord]{Items: model.Map(page.Items, shape), Next: page.Next}, err
	}
}

// sections are the parts of an export. Cursors name them by index, so add at the end.
func (s *Server) sections(c *call, user *model.User) []lister[ExportRecord] {
	account := func(context.Context, model.ID, model.Window) (model.Page[ExportRecord], error) {
		me, err := meOf(user, nil)
		return model.Page[ExportRecord]{Items: []ExportRecord{{Kind: "account", Account: &me}}}, err
	}
	sessions := func(ctx context.Context, _ model.ID, w model.Window) (model.Page[model.Session], error) {
		return s.Accounts.Sessions(ctx, user, w)
	}
	person := func(kind string) func(model.Person) ExportRecord {
		return func(p model.Person) ExportRecord { return ExportRecord{Kind: kind, Person: new(personOf(p))} }
	}
	tied := func(kind string, tie model.Tie) lister[ExportRecord] {
		return section(func(ctx context.Context, me model.ID, w model.Window) (model.Page[model.Person], error) {
			return s.Graph.List(ctx, me, tie, w)
		}, person(kind))
	}
	followers := func(ctx context.Context, me model.ID, w model.Window) (model.Page[model.Person], error) {
		return s.Graph.FollowersOf(ctx, me, me, w)
	}
	requests := func(kind string, tie model.Tie) lister[ExportRecord] {
		return section(func(ctx context.Context, me model.ID, w model.Window) (model.Page[model.Person], error) {
			return s.Graph.Requests(ctx, me, tie, w)
		}, func(p model.Person) ExportRecord { return ExportRecord{Kind: kind, Request: new(requestOf(p))} })
	}
	posts := func(ctx context.Context, me model.ID, w model.Window) (model.Page[feed.View], error) {
		return s.Feed.Profile(ctx, me, user, repo.AllPosts, w)
	}
	rooms := func(ctx context.Context, me model.ID, _ model.Window) (model.Page[model.Member], error) {
		all, err := s.Repo.Memberships(ctx, me, "", 2*s.Repo.Limits.Rooms)
		return model.Page[model.Member]{Items: all}, err
	}
	return []lister[ExportRecord]{
		account,
		section(sessions, func(row model.Session) ExportRecord {
			return ExportRecord{Kind: "session", Session: new(c.sessionOf(row))}
		}),
		tied("friend", model.Friend), tied("following", model.Follow), section(followers, person("follower")),
		requests("request_sent", model.Request), requests("request_received", model.Requested),
		tied("block", model.Block), tied("mute", model.Mute), tied("hidden", model.Hide),
		section(s.Graph.Circles, func(row model.Circle) ExportRecord { return ExportRecord{Kind: "circle", Circle: new(circleOf(row))} }),
		section(posts, func(v feed.View) ExportRecord {
			p := s.postOf(c)(v)
			return ExportRecord{Kind: "post", Post: &OwnPost{p.ID, p.Text, p.Media, *p.Audience, p.CreatedAt}}
		}),
		section(s.Feed.OwnComments, func(row *model.Comment) ExportRecord {
			return ExportRecord{Kind: "comment", Comment: &OwnComment{row.ID, row.Post, row.Text, orNull(row.ReplyTo), row.ID.Time().UTC()}}
		}),
		section(s.Feed.OwnLikes, func(l *model.Like) ExportRecord {
			return ExportRecord{Kind: "like", Like: &OwnLike{l.Post, l.ID.Time().UTC()}}
		}),
		section(rooms, func(m model.Member) ExportRecord { return ExportRecord{Kind: "room", Room: m.Room} }),
		section(s.Office.SaidBy, func(m model.Message) ExportRecord {
			return ExportRecord{Kind: "message", Message: &OwnMessage{Place{m.Room, m.Seq}, m.Text, json.RawMessage(m.Data), m.At.UTC()}}
		}),
		section(s.Reports.FiledBy, func(r model.Report) ExportRecord { return ExportRecord{Kind: "report", Report: new(filedReportOf(r))} }),
	}
}
