package main

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"
)

// asks returns a step that calls one route, and checks that the answer contains want.
func asks(route, want string, fill func(c *connection, n int) request) step {
	return step{name: route, routes: []string{route}, op: func(c *connection, n int) error { return c.call(route, fill(c, n), want) }}
}

func (s step) named(name string) step {
	s.name = name
	return s
}

// within gives a step its target on both backends, in multiples of F.
func (s step) within(target float64) step {
	s.target = [2]float64{target, target}
	return s
}

// onServers gives a step its floor and target on the real servers.
func (s step) onServers(target float64, f floor) step {
	s.floor[1], s.target[1] = f, target
	return s
}

// warm is a workload of one read, whose caches so many operations fill.
func warm(warmUp int, s step) workload { return workload{steps: []step{s}, warmUp: warmUp} }

// by has any of the callers ask.
func by(callers []member) func(*connection, int) request {
	return func(c *connection, _ int) request { return request{token: pick(c, callers).Token} }
}

// about has any of the callers ask about any other of the subjects.
func about(callers, subjects []member) func(*connection, int) request {
	return func(c *connection, _ int) request {
		caller, subject := pick(c, callers), pick(c, subjects)
		for subject.id == caller.id {
			subject = pick(c, subjects)
		}
		return request{token: caller.Token, id: subject.text}
	}
}

// aboutTen has any of the callers ask about ten ids at once.
func aboutTen(callers []member, ids []string) func(*connection, int) request {
	return func(c *connection, _ int) request {
		var ten [10]string
		for i := range ten {
			ten[i] = pick(c, ids)
		}
		return request{token: pick(c, callers).Token, id: strings.Join(ten[:], ",")}
	}
}

func idsOf(members ...member) (ids []string) {
	for _, m := range members {
		ids = append(ids, m.text)
	}
	return ids
}

func (m *community) reads() []workload {
	var (
		few, many = 10 * len(m.readers), 10 * len(m.others)
		reader    = by(m.readers)
		readers   = about(m.readers, m.readers)
		aPost     = func(c *connection, _ int) request {
			return request{token: pick(c, m.readers).Token, id: pick(c, m.posts)}
		}
		aName = func(c *connection, _ int) request {
			return request{token: pick(c, m.others).Token, id: pick(c, m.others).username}
		}
		admin = func(*connection, int) request { return request{token: m.admin.Token} }
	)
	const someone, three = `"username"`, `"like_count":3`
	return []workload{
		warm(many, asks("GET /v1/users/{id}", someone, about(m.others, m.others)).named("user, from memory").within(1.5)),
		warm(3*many, asks("GET /v1/users/{id}/relation", `"friend":true`, readers).named("relation").within(2.5)),
		warm(many, asks("GET /v1/me/badge", `"count":0`, by(m.others)).named("badge").within(2.5)),
		warm(few, asks("GET /v1/me/badge", `"dot":true,"count":`, reader).named("badge, lit and with unread notifications").within(2.5)),
		warm(few, asks("GET /v1/users/{id}/mutual-friends", someone, about(m.hubs, m.hubs)).named("mutual friends, 1,000 each").within(2.5)),
		warm(few, asks("GET /v1/me/friends?limit=100", `"since"`, by(m.hubs)).named("100 friends").within(2.5)),
		warm(few, asks("GET /v1/me/timeline", three, reader).named("timeline of 20").within(4)),
		warm(2*few, m.degrees(m.hubs).named("degrees of 10, 1,000 friends each")),

		warm(many, asks("GET /v1/me", someone, by(m.others))),
		warm(many, asks("GET /v1/users?username={name}", someone, aName)),
		warm(few, asks("GET /v1/users?ids={ten}", someone, aboutTen(m.others, idsOf(m.readers...)))),
		warm(few, asks("GET /v1/me/relations?ids={ten}", `"friend":true`, aboutTen(m.readers, idsOf(m.readers...)))),
		warm(many, asks("GET /v1/users/{id}/counts", `"followers":5`, about(m.others, m.readers))),
		warm(few, asks("GET /v1/users/{id}/followers", `"since"`, readers)),
		warm(few, asks("GET /v1/users/{id}/following", `"since"`, readers)),
		warm(few, asks("GET /v1/users/{id}/common-following", `"total"`, readers)),
		warm(few, asks("GET /v1/me/suggestions", `"mutual_count"`, by(m.others[:len(m.readers)]))),
		warm(few, asks("GET /v1/users/{id}/posts", three, readers)),
		warm(few, asks("GET /v1/posts/{id}", `"comment_count":2`, aPost)),
		warm(few, asks("GET /v1/posts?ids={ten}", three, aboutTen(m.readers, m.posts))),
		warm(few, asks("GET /v1/posts/{id}/likes", someone, aPost)),
		warm(few, asks("GET /v1/posts/{id}/comments", "lovely", aPost)),
		warm(few, asks("GET /v1/me/notifications", `"actor"`, reader)),
		warm(few, asks("GET /v1/sessions", `"current":true`, reader)),
		warm(0, asks("GET /v1/admin/status", `"backlog":0`, admin)),
		warm(0, asks("POST /v1/admin/parked/replay", "", admin)),
	}
}

// degrees asks about five of the callers' own kind and five others.
func (m *community) degrees(callers []member) step {
	return asks("GET /v1/me/degrees?ids={ten}", `"degree":`, aboutTen(callers, idsOf(slices.Concat(callers, m.others[:len(callers)])...)))
}

func (d *deployment) measureReads(ctx context.Context, m *community, r *report) error {
	if err := d.measureAll(ctx, m.reads(), &r.Operations); err != nil || !d.servers {
		return err
	}
	return d.measureMisses(ctx, m, r)
}

// measureMisses looks users up through an API whose memory is small, and empty at the start of each
// round. No user comes up twice in a round.
func (d *deployment) measureMisses(ctx context.Context, m *community, r *report) error {
	const fromRedis, fromCassandra = "user, from Redis", "user, from Cassandra"
	if !d.only.MatchString(fromRedis) && !d.only.MatchString(fromCassandra) {
		return nil
	}
	small, err := d.launch(ctx, []string{"KITH_CACHE_SIZE=1MiB"}, d.path("api"))
	if err != nil {
		return err
	}
	ids, err := m.strangers(ctx)
	if err != nil {
		return err
	}
	lookUp := asks("GET /v1/users/{id}", `"username"`, func(c *connection, n int) request {
		return request{token: pick(c, m.readers).Token, id: ids[n%len(ids)]}
	})
	// A process that loses its subscription empties its memory, and soon subscribes again.
	forget := func(ctx context.Context) error {
		_, err := d.askRedis(ctx, "client", "kill", "type", "pubsub")
		time.Sleep(500 * time.Millisecond)
		return err
	}
	flush := func(ctx context.Context) error {
		_, err := d.askRedis(ctx, "flushall")
		return cmp.Or(err, forget(ctx))
	}
	return d.measureAll(ctx, []workload{
		{steps: []step{lookUp.named(fromRedis).within(2.5)}, service: small, before: forget, most: len(ids), warmUp: len(ids)},
		{steps: []step{lookUp.named(fromCassandra).onServers(1.5, bareLookup)}, service: small, before: flush, most: len(ids)},
	}, &r.Operations)
}

// strangers returns the friends of all the active others, which is most of the graph.
func (m *community) strangers(ctx context.Context) ([]string, error) {
	lists := make([][]string, len(m.others))
	err := inParallel(ctx, len(lists), func(ctx context.Context, i int) error {
		friends, err := m.others[i].Friends().All(ctx)
		for _, friend := range friends {
			lists[i] = append(lists[i], friend.ID.String())
		}
		return err
	})
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...)))), err
}
