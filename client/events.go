package client

import (
	"bufio"
	"context"
	"encoding/json"
	"iter"
	"net/http"
	"strings"
)

// An Event is a change that the server reports live. Its Name says which other fields are set.
type Event struct {
	// Name is "badge", "friend" or "presence".
	Name string `json:"-"`
	Badge
	// UserID is whom a friend or presence event is about.
	UserID ID `json:"user_id"`
	// Kind is "request", "request_ended", "added" or "removed".
	Kind   string `json:"kind"`
	Online bool   `json:"online"`
}

// Events yields the caller's badge, and then each change, until ctx or the stream ends. To go on,
// call it again: the first event is always the current badge.
func (c *Client) Events(ctx context.Context) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		resp, err := c.request(ctx, http.MethodGet, "/v1/me/events", nil)
		if err != nil {
			yield(Event{}, err)
			return
		}
		defer resp.Body.Close()
		lines, name := bufio.NewScanner(resp.Body), ""
		for lines.Scan() {
			switch field, value, _ := strings.Cut(lines.Text(), ": "); field {
			case "event":
				name = value
			case "data":
				event := Event{Name: name}
				if err := json.Unmarshal([]byte(value), &event); !yield(event, err) || err != nil {
					return
				}
			}
		}
		if err := lines.Err(); err != nil {
			yield(Event{}, err)
		}
	}
}
