package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"

	"golang.org/x/sync/errgroup"

	"github.com/kith/kith/client"
)

// The generated graph has three parts, by node number. Hubs are each the friend of 1,000 people.
// Readers are all each other's friends, and make the posts that timelines are measured on. Everyone
// else has about ten friends.
const (
	hubs       = 20
	hubFriends = 1000
	readers    = 100
	// active is how many of the others are logged in.
	active   = 2000
	minUsers = 5000

	postText = "Back from the coast, where it rained on all but one day. That one was worth the whole drive, though."
)

func generateGraph(users int) (edges []byte) {
	random := rand.New(rand.NewPCG(1, 0))
	const first = hubs + readers
	link := func(a, b int) { edges = fmt.Appendf(edges, "%d %d\n", a, b) }
	for hub := range hubs {
		// Drawn from twice as many, so that two hubs share about half of theirs.
		for _, friend := range random.Perm(2 * hubFriends)[:hubFriends] {
			link(hub, first+active+friend)
		}
	}
	for a := hubs; a < first; a++ {
		for b := a + 1; b < first; b++ {
			link(a, b)
		}
	}
	for a := first; a < users; a++ {
		for range 5 {
			link(a, first+random.IntN(users-first))
		}
	}
	return edges
}

type member struct {
	*client.Client
	id client.ID
	// text is the id as paths have it.
	text, username string
}

// A community is the logged-in part of the graph, and what it has posted.
type community struct {
	hubs, readers, others []member
	posts                 []client.ID
}

func populate(ctx context.Context, d *deployment) (*community, error) {
	fmt.Fprintln(os.Stderr, "Logging in and posting")
	members := make([]member, hubs+readers+active)
	err := inParallel(ctx, len(members), func(ctx context.Context, node int) error {
		login, err := d.admin.CreateSession(ctx, client.NewSession{ExternalID: strconv.Itoa(node)})
		members[node] = member{d.admin.As(login.Token), login.User.ID, login.User.ID.String(), login.User.Username}
		return err
	})
	if err != nil {
		return nil, err
	}
	c := &community{members[:hubs], members[hubs : hubs+readers], members[hubs+readers:], make([]client.ID, readers)}
	if err := inParallel(ctx, readers, c.post); err != nil {
		return nil, err
	}
	return c, d.drain(ctx)
}

// post has a reader make a public post, which gets three likes and two comments, and follow a few.
func (c *community) post(ctx context.Context, author int) error {
	post, err := c.readers[author].Publish(ctx, client.Draft{Text: postText, Audience: client.Audience{Kind: client.Public}})
	c.posts[author] = post.ID
	for i := 1; i <= 5 && err == nil; i++ {
		fan := c.readers[(author+i)%readers]
		if err = fan.Follow(ctx, c.readers[author].id); err == nil && i <= 3 {
			err = fan.Like(ctx, post.ID)
		} else if err == nil {
			_, err = fan.Comment(ctx, post.ID, "That looks lovely!", 0)
		}
	}
	return err
}

func inParallel(ctx context.Context, n int, f func(context.Context, int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(8)
	for i := range n {
		group.Go(func() error { return f(ctx, i) })
	}
	return group.Wait()
}
