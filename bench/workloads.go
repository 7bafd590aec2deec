package main

import (
	"fmt"
	"strings"
	"sync/atomic"
)

func pick[T any](c *connection, from []T) T { return from[c.IntN(len(from))] }

// get has one of the callers read a path, in which @ stands for one of the subjects.
func get(callers []member, path string, subjects []member, want string) operation {
	before, after, _ := strings.Cut(path, "@")
	return func(c *connection) error {
		i := c.IntN(len(callers))
		if subjects == nil {
			return c.call("GET", path, callers[i].Token, "", want)
		}
		subject := pick(c, subjects)
		for subject.id == callers[i].id {
			subject = pick(c, subjects)
		}
		return c.call("GET", before+subject.text+after, callers[i].Token, "", want)
	}
}

func both(target float64) [2]float64 { return [2]float64{target, target} }

// workloads has the reads first, since the writes change what they would read.
func (m *community) workloads() []workload { return append(m.reads(), m.writes()...) }

func (m *community) reads() []workload {
	lookUp := get(m.others, "/v1/users/@", m.others, `"username"`)
	ofPost := func(suffix, want string) operation {
		return func(c *connection) error {
			return c.call("GET", "/v1/posts/"+pick(c, m.posts).String()+suffix, pick(c, m.readers).Token, "", want)
		}
	}
	degrees := func(c *connection) error {
		ids := make([]string, 10)
		for i := range ids {
			ids[i] = pick(c, [][]member{m.hubs, m.others}[i%2]).text
		}
		return c.call("GET", "/v1/me/degrees?ids="+strings.Join(ids, ","), pick(c, m.hubs).Token, "", `"degree":2`)
	}
	byName := func(c *connection) error {
		other := pick(c, m.others)
		return c.call("GET", "/v1/users?username="+other.username, pick(c, m.others).Token, "", other.text)
	}
	const everyone = 10 * active
	return []workload{
		{name: "user, from memory", op: lookUp, target: both(1.5), warmUp: everyone},
		{name: "user, from Redis", op: lookUp, target: both(2.5), warmUp: everyone, serversOnly: true, fromRedis: true},
		{name: "user by username", op: byName, warmUp: everyone},
		{name: "relation", op: get(m.readers, "/v1/users/@/relation", m.readers, `"friend":true`), target: both(2.5), warmUp: 3 * everyone},
		{name: "badge", op: get(m.others, "/v1/me/badge", nil, `"count":0`), target: both(2.5), warmUp: everyone},
		{name: "badge, lit and with 5 unread", op: get(m.readers, "/v1/me/badge", nil, `"dot":true`), target: both(2.5), warmUp: 1000},
		{name: "mutual friends, 1,000 each", op: get(m.hubs, "/v1/users/@/mutual-friends", m.hubs, `"username"`), target: both(2.5), warmUp: 1000},
		{name: "100 friends", op: get(m.hubs, "/v1/me/friends?limit=100", nil, `"since"`), target: both(2.5)},
		{name: "timeline of 20", op: get(m.readers, "/v1/me/timeline", nil, `"like_count":3`), target: both(4), warmUp: 1000},
		{name: "a user's posts", op: get(m.readers, "/v1/users/@/posts", m.readers, `"like_count":3`), warmUp: 1000},
		{name: "one post", op: ofPost("", `"comment_count":2`), warmUp: 1000},
		{name: "likes", op: ofPost("/likes", `"username"`), warmUp: 1000},
		{name: "comments", op: ofPost("/comments", "lovely"), warmUp: 1000},
		{name: "notifications", op: get(m.readers, "/v1/me/notifications", nil, `"actor"`), warmUp: 1000},
		{name: "follow counts", op: get(m.others, "/v1/users/@/counts", m.readers, `"followers":5`), warmUp: everyone},
		{name: "followers", op: get(m.readers, "/v1/users/@/followers", m.readers, `"since"`), warmUp: 1000},
		{name: "degrees of 10, 1,000 friends", op: degrees, warmUp: 2000},
		{name: "suggestions", op: get(m.others[:200], "/v1/me/suggestions", nil, `"mutual_count"`), warmUp: 1000},
	}
}

func (m *community) writes() []workload {
	var friendships, likes atomic.Int64
	// Each operation takes a pair that none has had. Those that the graph has already are rare.
	befriend := func(c *connection) error {
		for {
			n := int(friendships.Add(1))
			asker, asked := m.others[n%active], m.others[(n+n/active+1)%active]
			err := c.call("POST", "/v1/me/requests/outgoing", asker.Token, `{"user_id":"`+asked.text+`"}`, "")
			if err == nil {
				return c.call("POST", "/v1/me/requests/incoming/"+asker.text+"/accept", asked.Token, "", "")
			} else if !strings.Contains(err.Error(), "already_friends") {
				return err
			}
		}
	}
	like := func(c *connection) error {
		n := int(likes.Add(1))
		return c.call("PUT", "/v1/posts/"+m.posts[n%readers].String()+"/like", m.others[(n+n/active)%active].Token, "", "")
	}
	post := func(authors []member) operation {
		body := fmt.Sprintf(`{"text":%q}`, postText)
		return func(c *connection) error { return c.call("POST", "/v1/posts", pick(c, authors).Token, body, postText) }
	}
	return []workload{
		{name: "post", op: post(m.others), writes: true, floor: [2]floor{1: bareInsert}, target: [2]float64{1: 5}, warmUp: 2 * active},
		{name: "like", op: like, writes: true, floor: [2]floor{1: bareInsert}, target: [2]float64{1: 5}, warmUp: active},
		{name: "fan-out, per recipient", op: post(m.hubs), writes: true, recipients: hubFriends, floor: [2]floor{1: bareInsert}, target: [2]float64{0.5, 1.0 / 3}},
		{name: "request and accept", op: befriend, writes: true, floor: [2]floor{1: bareConditional}, target: [2]float64{40, 8}},
	}
}
