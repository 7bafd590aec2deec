//go:build graphs

package social

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/kith/kith/client"
	"github.com/kith/kith/internal/account"
	. "github.com/kith/kith/internal/kithtest"
	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/store"
)

const partitionRows = 100_000

func TestThreeHundredThousandFollowersPageToTheEnd(t *testing.T) {
	const crowd = 300_000
	EachEmpty(t, func(t *testing.T, b Backend) {
		var edges bytes.Buffer
		for fan := range crowd {
			fmt.Fprintln(&edges, fan+1, 0)
		}
		b.LoadEdges(t, model.Follow, &edges)
		kith := b.Start(t)
		star := kith.LogIn(t, client.NewSession{ExternalID: "0"})

		all := followersFrom(t, star, "")
		Equal(t, "followers listed", len(all), crowd)
		Equal(t, "distinct followers", len(slices.Compact(sorted(all))), crowd)
		Equal(t, "followers counted", Must(star.Counts(t.Context(), star.ID))(t).Followers, crowd)
		for _, table := range store.Schemas() {
			if sizes := partitionSizes(t, kith, table); len(sizes) > 0 && slices.Max(sizes) > partitionRows {
				t.Errorf("a partition of %s has %d rows", table.Name, slices.Max(sizes))
			} else if table.Name == "followers" {
				t.Logf("followers lie in %d partitions of at most %d rows", len(sizes), slices.Max(sizes))
			}
		}

		// The first third leave in one run, which empties whole buckets. Of the rest, one in four.
		var leaving, staying []client.ID
		for i, fan := range all {
			if i < crowd/3 || i%4 == 0 {
				leaving = append(leaving, fan)
			} else {
				staying = append(staying, fan)
			}
		}
		begun := Must(star.Followers(star.ID).Page(t.Context(), 1000, ""))(t)
		left := 0
		for batch := range slices.Chunk(leaving, crowd/20) {
			forEach(t, batch, func(ctx context.Context, fan client.ID) (struct{}, error) {
				return struct{}{}, kith.App.Graph.Unfollow(ctx, model.ID(fan), model.ID(star.ID))
			})
			kith.Drain(t)
			left += len(batch)
			Equal(t, "followers counted", Must(star.Counts(t.Context(), star.ID))(t).Followers, crowd-left)
			t.Logf("%d have unfollowed", left)
		}
		Equal(t, "followers who stay", len(staying), crowd/2)
		for what, cursor := range map[string]string{"the start": "", "a cursor that is older than the unfollows": begun.Next} {
			if got := followersFrom(t, star, cursor); !slices.Equal(got, staying) {
				t.Errorf("paging from %s gave %d followers, which are not the %d who stay", what, len(got), len(staying))
			}
		}
	})
}

func TestOrdinaryFollowsRollIntoANewBucket(t *testing.T) {
	Each(t, func(t *testing.T, b Backend) {
		kith, table := b.Start(t), TableNamed(t, "followers")
		star := kith.Person(t, "star")
		var fans []client.ID
		for len(partitionSizes(t, kith, table)) < 2 {
			if len(fans) >= partitionRows {
				t.Fatalf("%d followers are in one partition", len(fans))
			}
			fans = append(fans, forEach(t, make([]struct{}, 1000), func(ctx context.Context, _ struct{}) (client.ID, error) {
				fan, err := kith.App.Accounts.SignUp(ctx, account.Application{Names: model.Names{Unique("fan")}, Vouched: true})
				if err != nil {
					return 0, err
				}
				return client.ID(fan.ID), Persist(ctx, func() error { return kith.App.Graph.Follow(ctx, fan.ID, model.ID(star.ID)) })
			})...)
		}
		kith.Drain(t)
		t.Logf("the partitions hold %v rows", partitionSizes(t, kith, table))
		Equal(t, "the followers", sorted(followersFrom(t, star, "")), sorted(fans))
		Equal(t, "followers counted", Must(star.Counts(t.Context(), star.ID))(t).Followers, len(fans))
	})
}

func followersFrom(t *testing.T, p Person, cursor string) (ids []client.ID) {
	for more := true; more; more = cursor != "" {
		var page client.Page[client.User]
		Check(t, Persist(t.Context(), func() (err error) {
			page, err = p.Followers(p.ID).Page(t.Context(), 1000, cursor)
			return err
		}))
		ids, cursor = append(ids, UserIDs(page.Items)...), page.Next
	}
	return ids
}

// partitionSizes passes over a table without a clustering column, whose partitions are single rows.
func partitionSizes(t *testing.T, kith *Node, table *store.Schema) []int {
	rows := map[string]int{}
	if len(table.Clustering) > 0 {
		kith.VisitRows(t, table, func(row store.Record) { rows[string(row.Partition)]++ })
	}
	return slices.Collect(maps.Values(rows))
}
