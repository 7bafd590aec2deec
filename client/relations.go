package client

import (
	"context"
	"net/url"
	"time"
)

// A Relation is how the caller stands with a user.
type Relation struct {
	ID              ID   `json:"id"`
	Friend          bool `json:"friend"`
	Following       bool `json:"following"`
	FollowedBy      bool `json:"followed_by"`
	RequestSent     bool `json:"request_sent"`
	RequestReceived bool `json:"request_received"`
	Blocking        bool `json:"blocking"`
	Muting          bool `json:"muting"`
	Hiding          bool `json:"hiding"`
	CanMessage      bool `json:"can_message"`
}

// Relation returns how the caller stands with a user.
func (c *Client) Relation(ctx context.Context, user ID) (Relation, error) {
	return get[Relation](ctx, c, "/v1/users/"+user.String()+"/relation")
}

// Relations is [Client.Relation] for each of the users who exists.
func (c *Client) Relations(ctx context.Context, users ...ID) ([]Relation, error) {
	return items(get[Page[Relation]](ctx, c, withIDs("/v1/me/relations", users)))
}

// MutualFriends lists the friends that the caller shares with a user.
func (c *Client) MutualFriends(user ID) List[User] {
	return list[User](c, "/v1/users/"+user.String()+"/mutual-friends")
}

// CommonFollowing lists those whom both the caller and a user follow.
func (c *Client) CommonFollowing(user ID) List[User] {
	return list[User](c, "/v1/users/"+user.String()+"/common-following")
}

// Degrees are degrees of separation. Third degrees hold as of AsOf, and the others now.
type Degrees struct {
	Items []Degree  `json:"items"`
	AsOf  time.Time `json:"as_of"`
}

// A Degree is the number of friendships between the caller and a user, or nil past three.
type Degree struct {
	ID     ID   `json:"id"`
	Degree *int `json:"degree"`
}

// Degrees returns the degree of up to ten users.
func (c *Client) Degrees(ctx context.Context, users ...ID) (Degrees, error) {
	return get[Degrees](ctx, c, withIDs("/v1/me/degrees", users))
}

// A Suggestion is someone whom the caller may know.
type Suggestion struct {
	User        User `json:"user"`
	MutualCount int  `json:"mutual_count"`
}

// Suggestions lists people by their mutual friends with the caller, most first.
func (c *Client) Suggestions() List[Suggestion] { return list[Suggestion](c, "/v1/me/suggestions") }

// SuggestionsByFollows lists people by the follows that they share with the caller, most first.
func (c *Client) SuggestionsByFollows() List[Suggestion] {
	byFollows := c.Suggestions()
	byFollows.query = url.Values{"by": {"follows"}}
	return byFollows
}
