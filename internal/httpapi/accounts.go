package httpapi

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"reflect"
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"github.com/kith/kith/internal/account"
	"github.com/kith/kith/internal/graph"
	"github.com/kith/kith/internal/model"
)

var takenNames = []model.Code{model.UsernameTaken, model.EmailTaken, model.PhoneTaken}

func (s *Server) accountRoutes() []*route {
	return []*route{
		{pattern: "POST /v1/users", name: "signUp", summary: "Sign up", endpoint: exchanges(s.signUp),
			who: anyone, status: http.StatusCreated, hasPassword: true, refusals: takenNames},
		{pattern: "GET /v1/me", name: "getMe", summary: "Get one's own account", endpoint: answers(s.getMe)},
		{pattern: "PATCH /v1/me", name: "updateMe", summary: "Change one's profile, names or privacy", endpoint: exchanges(s.updateMe), refusals: takenNames},
		{pattern: "DELETE /v1/me", name: "deleteMe", summary: "Delete one's account and all that it made", endpoint: does(s.deleteMe)},
		{pattern: "GET /v1/users/{id}", name: "getUser", summary: "Get a user", endpoint: answers(s.getUser)},
		{pattern: "GET /v1/users", name: "findUsers", summary: "Get users by ids, or one by username", endpoint: answers(s.findUsers),
			idLimit: people, query: map[string]string{"username": "In any letter case."}},
		{pattern: "POST /v1/users/lookup", name: "lookUpUsers", summary: "Find the users in an address book", endpoint: exchanges(s.lookUp)},
	}
}

// A User is what anyone may know of an account.
type User struct {
	ID          model.ID `json:"id"`
	Username    string   `json:"username"`
	DisplayName string   `json:"display_name"`
	AvatarURL   string   `json:"avatar_url"`
	Bio         string   `json:"bio"`
}

func profileOf(id model.ID, p *model.Profile) User {
	return User{id, p.Username, p.DisplayName, p.AvatarURL, p.Bio}
}

func userOf(u *model.User) User { return profileOf(u.ID, &u.Profile) }

// Me is an account as its owner sees it.
type Me struct {
	User
	Email         *string  `json:"email"`
	Phone         *string  `json:"phone"`
	EmailVerified bool     `json:"email_verified"`
	PhoneVerified bool     `json:"phone_verified"`
	FindableBy    []string `json:"findable_by" enum:"email,phone" nullable:"false"`
	VisibleDays   *int     `json:"visible_days" doc:"Others see posts no older than this. Null shows all."`
}

func meOf(u *model.User, err error) (Me, error) {
	if err != nil {
		return Me{}, err
	}
	me := Me{userOf(u), orNull(u.Names[model.Email]), orNull(u.Names[model.Phone]), u.EmailVerified, u.PhoneVerified, []string{}, orNull(u.VisibleDays)}
	if u.FindableByEmail {
		me.FindableBy = append(me.FindableBy, model.Email.String())
	}
	if u.FindableByPhone {
		me.FindableBy = append(me.FindableBy, model.Phone.String())
	}
	return me, nil
}

func orNull[T comparable](v T) *T {
	if v == *new(T) {
		return nil
	}
	return &v
}

// NewAccount is what a sign-up and an admin's new user share.
type NewAccount struct {
	Username    string `json:"username"`
	Email       string `json:"email,omitempty"`
	Phone       string `json:"phone,omitempty"`
	DisplayName string `json:"display_name,omitempty"`
}

func (n *NewAccount) application(password, externalID string) account.Application {
	return account.Application{Names: model.Names{n.Username, n.Email, n.Phone, externalID}, DisplayName: n.DisplayName, Password: password}
}

type signUp struct {
	NewAccount
	Password string `json:"password"`
}

func (s *Server) signUp(ctx context.Context, _ *call, in *signUp) (Me, error) {
	return meOf(s.Accounts.SignUp(ctx, in.application(in.Password, "")))
}

func (s *Server) getMe(_ context.Context, c *call) (Me, error) { return meOf(c.me.User, nil) }

// A clearable field of a patch tells null, which empties it, from absent, which leaves it alone.
type clearable[T any] struct{ value *T }

func (c *clearable[T]) UnmarshalJSON(data []byte) error {
	c.value = new(T)
	return json.Unmarshal(data, c.value)
}

func (clearable[T]) Schema(r huma.Registry) *huma.Schema {
	return huma.SchemaFromType(r, reflect.TypeFor[*T]())
}

type profilePatch struct {
	Username    *string           `json:"username,omitempty"`
	Email       clearable[string] `json:"email,omitzero"`
	Phone       clearable[string] `json:"phone,omitzero"`
	DisplayName clearable[string] `json:"display_name,omitzero"`
	AvatarURL   clearable[string] `json:"avatar_url,omitzero"`
	Bio         clearable[string] `json:"bio,omitzero"`
	FindableBy  []string          `json:"findable_by,omitempty" enum:"email,phone"`
	VisibleDays clearable[int]    `json:"visible_days,omitzero" minimum:"1"`
}

func (s *Server) updateMe(ctx context.Context, c *call, in *profilePatch) (Me, error) {
	patch := account.Patch{
		Username: in.Username, Email: in.Email.value, Phone: in.Phone.value,
		DisplayName: in.DisplayName.value, AvatarURL: in.AvatarURL.value, Bio: in.Bio.value, VisibleDays: in.VisibleDays.value,
	}
	if in.FindableBy != nil {
		patch.FindableByEmail = new(slices.Contains(in.FindableBy, model.Email.String()))
		patch.FindableByPhone = new(slices.Contains(in.FindableBy, model.Phone.String()))
	}
	return meOf(s.Accounts.Update(ctx, c.me.ID, patch))
}

func (s *Server) deleteMe(ctx context.Context, c *call) error {
	s.setCookie(c, "", 0)
	return s.Accounts.Delete(ctx, c.me.ID)
}

func (s *Server) getUser(ctx context.Context, c *call) (User, error) {
	user, err := s.Accounts.User(ctx, c.id)
	if err != nil {
		return User{}, err
	}
	return userOf(user), nil
}

func (s *Server) findUsers(ctx context.Context, c *call) (List[User], error) {
	if c.query.Has("ids") == c.query.Has("username") {
		return List[User]{}, model.BadRequest.Errorf("give either ids or username")
	}
	if c.query.Has("username") {
		user, err := s.Accounts.Named(ctx, model.Username, c.query.Get("username"))
		if err == nil {
			c.ids = append(c.ids, user.ID)
		} else if !errors.Is(err, model.NotFound) {
			return List[User]{}, err
		}
	}
	users, err := s.Accounts.Users(ctx, c.ids)
	return wholeList(users, userOf), err
}

type addressBook struct {
	Emails []string `json:"emails,omitempty" maxItems:"1000"`
	Phones []string `json:"phones,omitempty" maxItems:"1000"`
}

// A Match is a user found by a contact.
type Match struct {
	Match string `json:"match" doc:"The contact, as it was sent."`
	User  User   `json:"user"`
}

func (s *Server) lookUp(ctx context.Context, c *call, in *addressBook) (List[Match], error) {
	matches, err := s.Accounts.Lookup(ctx, c.me.ID, in.Emails, in.Phones)
	if err == nil {
		matches, err = graph.Unblocked(ctx, s.Graph, c.me.ID, matches, func(m account.Match) model.ID { return m.User.ID })
	}
	return wholeList(matches, func(m account.Match) Match { return Match{m.Contact, userOf(m.User)} }), err
}
