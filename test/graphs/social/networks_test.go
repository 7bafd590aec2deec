//go:build graphs

package social

import (
	"context"
	"math/rand/v2"
	"testing"

	"github.com/kith/kith/client"
	. "github.com/kith/kith/internal/kithtest"
	"github.com/kith/kith/internal/model"
)

func TestFacebookFriendships(t *testing.T) {
	EachEmpty(t, func(t *testing.T, b Backend) {
		n := loadNetwork(t, b, "facebook_combined.txt", model.Friend)
		Equal(t, "nodes and edges", [2]int{len(n.nodes), len(n.edges)}, [2]int{4039, 88_234})

		t.Run("mutual friends count each triangle three times", func(t *testing.T) {
			sum := 0
			for _, total := range forEach(t, n.edges, func(ctx context.Context, edge [2]string) (int, error) {
				page, err := n.people[edge[0]].MutualFriends(n.people[edge[1]].ID).Page(ctx, 1, "")
				return page.Total, err
			}) {
				sum += total
			}
			Equal(t, "the sum of the totals", sum, 3*1_612_010)
		})

		t.Run("degrees agree with a breadth-first search", func(t *testing.T) {
			random, pairs := rand.New(rand.NewPCG(4, 4039)), make([][2]string, 2000)
			for i := range pairs {
				pairs[i] = [2]string{n.nodes[random.IntN(len(n.nodes))], n.nodes[random.IntN(len(n.nodes))]}
			}
			answers := forEach(t, pairs, func(ctx context.Context, pair [2]string) (client.Degrees, error) {
				return n.people[pair[0]].Degrees(ctx, n.people[pair[1]].ID)
			})
			var seen [further + 1]int
			for i, pair := range pairs {
				got := further
				if degree := answers[i].Items[0].Degree; degree != nil {
					got = *degree
				}
				Equal(t, "the degree from "+pair[0]+" to "+pair[1], got, n.distance(pair[0], pair[1]))
				seen[got]++
			}
			t.Logf("pairs at degree 0, 1, 2, 3 and further: %v", seen)
		})
	})
}

const further = 4

func (n *network) distance(from, to string) int {
	steps := map[string]int{from: 0}
	for queue := []string{from}; len(queue) > 0 && steps[queue[0]] < further; queue = queue[1:] {
		if queue[0] == to {
			return steps[to]
		}
		for _, next := range n.out[queue[0]] {
			if _, reached := steps[next]; !reached {
				steps[next], queue = steps[queue[0]]+1, append(queue, next)
			}
		}
	}
	return further
}

func TestWikiVoteListsAndCountsAgreeWithTheFile(t *testing.T) {
	EachEmpty(t, func(t *testing.T, b Backend) {
		n := loadNetwork(t, b, "Wiki-Vote.txt", model.Follow)
		Equal(t, "nodes and edges", [2]int{len(n.nodes), len(n.edges)}, [2]int{7115, 103_689})

		lists := func(list func(*client.Client, client.ID) client.List[client.User]) [][]client.ID {
			return forEach(t, n.nodes, func(ctx context.Context, node string) ([]client.ID, error) {
				users, err := list(n.people[node].Client, n.people[node].ID).All(ctx)
				return sorted(UserIDs(users)), err
			})
		}
		following, followers := lists((*client.Client).Following), lists((*client.Client).Followers)
		counts := forEach(t, n.nodes, func(ctx context.Context, node string) (client.Counts, error) {
			return n.people[node].Counts(ctx, n.people[node].ID)
		})
		for i, node := range n.nodes {
			Equal(t, "whom "+node+" follows", following[i], n.ids(n.out[node]))
			Equal(t, "who follows "+node, followers[i], n.ids(n.in[node]))
			Equal(t, "the counts of "+node, counts[i], client.Counts{Following: len(n.out[node]), Followers: len(n.in[node])})
		}
	})
}
