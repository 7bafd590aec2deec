package social

import (
	"bytes"
	"fmt"
	"strconv"
	"testing"
	"time"

	"github.com/kith/kith/client"
	. "github.com/kith/kith/internal/kithtest"
	"github.com/kith/kith/internal/model"
)

// The nodes of a generated graph. The viewer and each target have 1,000 friends.
const (
	viewerNode = 0
	// Targets are the nodes 1 to 10: two each of the first and second degree, and three each of the
	// third and of none. The spare target is of the third.
	spareNode, bridgeNode = 11, 12
	ownFriends, farCrowd  = 1000, 2000
)

func thousandFriendsEach() *bytes.Buffer {
	var edges bytes.Buffer
	link := func(node, first, n int) {
		for other := first; other < first+n; other++ {
			fmt.Fprintln(&edges, node, other)
		}
	}
	link(viewerNode, ownFriends, 998)
	link(bridgeNode, ownFriends, 1)
	link(spareNode, bridgeNode, 1)
	for i, via := range []int{viewerNode, viewerNode, ownFriends, ownFriends + 1, bridgeNode, bridgeNode, bridgeNode, 13, 13, 13} {
		// The near targets have a crowd of their own, or it would bring the far ones near.
		first := farCrowd
		if i < 4 {
			first += 1000
		}
		link(i+1, via, 1)
		link(i+1, first, 999)
	}
	return &edges
}

func TestAThousandFriendsEach(t *testing.T) {
	EachEmpty(t, func(t *testing.T, b Backend) {
		b.LoadEdges(t, model.Friend, thousandFriendsEach())
		kith, ctx := b.Start(t), t.Context()
		node := func(n int) Person { return kith.LogIn(t, client.NewSession{ExternalID: strconv.Itoa(n)}) }
		viewer, spare, targets := node(viewerNode), node(spareNode), model.Map([]int{1, 2, 3, 4, 5, 6, 7, 8, 9, 10}, node)
		degrees := func(of ...Person) (found []int) {
			Check(t, Persist(ctx, func() error {
				answer, err := viewer.Degrees(ctx, idsOf(of...)...)
				found = model.Map(answer.Items, func(d client.Degree) int {
					if d.Degree == nil {
						return -1
					}
					return *d.Degree
				})
				return err
			}))
			return found
		}
		Equal(t, "the degree that has the set built", degrees(spare), []int{3})
		kith.Drain(t)
		kith.Stop()

		// A new process has nothing in memory, and nobody has read the targets' lists yet. Each engine
		// call below is one query on Cassandra: it has up to 50 keys of one column.
		kith = b.Start(t)
		viewer = viewer.On(kith.API)
		queries := func(of func()) int64 {
			before := kith.Faults.Reads.Load()
			of()
			return kith.Faults.Reads.Load() - before
		}
		forDegrees := queries(func() { Equal(t, "the degrees", degrees(targets...), []int{1, 1, 2, 2, 3, 3, 3, -1, -1, -1}) })
		forList := queries(func() { Equal(t, "friends", len(Must(viewer.Friends().Page(ctx, 1000, ""))(t).Items), 1000) })
		t.Logf("engine reads: %d for ten degrees, %d for a list of 1,000 friends", forDegrees, forList)
		if forDegrees >= 20 || forList >= 20 {
			t.Error("want fewer than 20 of each")
		}

		far := targets[9].On(kith.API)
		Befriend(t, viewer, far)
		Equal(t, "degrees through the viewer's own new friend, at once", degrees(far, targets[8], node(13)), []int{1, 3, 2})

		outsider, middle := kith.Person(t, "outsider"), kith.Person(t, "middle")
		Befriend(t, middle, outsider, far)
		kith.StepClock(2 * time.Minute)
		Eventually(t, "the workers to bring the set up to date", func() bool { return degrees(outsider)[0] == 3 })
	})
}
