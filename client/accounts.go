package client

import (
	"context"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

// A User is what anyone may know of an account.
type User struct {
	ID          ID     `json:"id"`
	Username    string `json:"username"`
	DisplayName string `json:"display_name"`
	AvatarURL   string `json:"avatar_url"`
	Bio         string `json:"bio"`
	// Since is set on lists of friends, follows and restrictions.
	Since time.Time `json:"since"`
}

// Me is an account as its owner sees it.
type Me struct {
	User
	Email         string   `json:"email"`
	Phone         string   `json:"phone"`
	EmailVerified bool     `json:"email_verified"`
	PhoneVerified bool     `json:"phone_verified"`
	FindableBy    []string `json:"findable_by"`
	// VisibleDays is zero if others see posts of any age.
	VisibleDays int `json:"visible_days"`
}

// A NewUser is an account to be made.
type NewUser struct {
	Username    string `json:"username"`
	Password    string `json:"password,omitempty"`
	Email       string `json:"email,omitempty"`
	Phone       string `json:"phone,omitempty"`
	DisplayName string `json:"display_name,omitempty"`
	// ExternalID is for [Client.CreateUser] only.
	ExternalID string `json:"external_id,omitempty"`
}

// SignUp makes an account.
func (c *Client) SignUp(ctx context.Context, user NewUser) (Me, error) {
	return call[Me](ctx, c, http.MethodPost, "/v1/users", user)
}

// Me returns the caller's account.
func (c *Client) Me(ctx context.Context) (Me, error) { return get[Me](ctx, c, "/v1/me") }

// A Patch changes the fields that are not nil. A zero value empties its field.
type Patch struct {
	Username    *string  `json:"username,omitzero"`
	Email       *string  `json:"email,omitzero"`
	Phone       *string  `json:"phone,omitzero"`
	DisplayName *string  `json:"display_name,omitzero"`
	AvatarURL   *string  `json:"avatar_url,omitzero"`
	Bio         *string  `json:"bio,omitzero"`
	FindableBy  []string `json:"findable_by,omitzero"`
	VisibleDays *Days    `json:"visible_days,omitzero"`
}

// Days is a number of days, or zero for no limit.
type Days int

// MarshalJSON spells no limit as null.
func (d Days) MarshalJSON() ([]byte, error) {
	if d == 0 {
		return []byte("null"), nil
	}
	return strconv.AppendInt(nil, int64(d), 10), nil
}

// UpdateMe changes the caller's account.
func (c *Client) UpdateMe(ctx context.Context, patch Patch) (Me, error) {
	return call[Me](ctx, c, http.MethodPatch, "/v1/me", patch)
}

// DeleteMe deletes the caller's account, and all that it made.
func (c *Client) DeleteMe(ctx context.Context) error { return c.act(ctx, http.MethodDelete, "/v1/me") }

// User returns a user.
func (c *Client) User(ctx context.Context, id ID) (User, error) {
	return get[User](ctx, c, "/v1/users/"+id.String())
}

// Users returns those of the users who exist.
func (c *Client) Users(ctx context.Context, ids ...ID) ([]User, error) {
	return items(get[Page[User]](ctx, c, withIDs("/v1/users", ids)))
}

// UserNamed returns the user with a username, if there is one.
func (c *Client) UserNamed(ctx context.Context, username string) (user User, found bool, err error) {
	users, err := items(get[Page[User]](ctx, c, "/v1/users?username="+url.QueryEscape(username)))
	if len(users) == 0 {
		return user, false, err
	}
	return users[0], true, nil
}

// Contacts are an address book.
type Contacts struct {
	Emails []string `json:"emails,omitempty"`
	Phones []string `json:"phones,omitempty"`
}

// A Match is a user found by a contact.
type Match struct {
	Match string `json:"match"`
	User  User   `json:"user"`
}

// LookUp finds the users who have verified one of the contacts and are findable by it.
func (c *Client) LookUp(ctx context.Context, contacts Contacts) ([]Match, error) {
	return items(call[Page[Match]](ctx, c, http.MethodPost, "/v1/users/lookup", contacts))
}
