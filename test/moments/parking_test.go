package moments

import (
	"bytes"
	"net/http"
	"testing"

	"github.com/kith/kith/client"
	. "github.com/kith/kith/internal/kithtest"
	"github.com/kith/kith/repo/store"
	"github.com/kith/kith/repo/store/storefault"
)

func TestAnEventThatKeepsFailingIsParkedCountedAndReplayed(t *testing.T) {
	Each(t, func(t *testing.T, b Backend) {
		kith, ctx := b.Start(t), t.Context()
		author, reader := friends(t, kith)
		post := publish(t, author, client.Friends)
		Check(t, author.Like(ctx, post))
		kith.Drain(t)
		kith.Faults.Inject(func(writes []store.Write) storefault.Fault {
			if writesTo("notifications", writes) {
				return storefault.Lost
			}
			return storefault.None
		})
		awaitParked := func() {
			Eventually(t, "one event to be parked, and no other to wait", func() bool {
				return Must(kith.Admin.Status(ctx))(t) == client.Status{Backlog: 1, Parked: 1}
			})
		}

		// Taking a like back notifies nobody. It is behind the failing like, in the same partition.
		Check(t, reader.Like(ctx, post))
		Check(t, author.Unlike(ctx, post))
		next := publish(t, author, client.Friends)
		awaitParked()
		Equal(t, "the timeline", timeline(t, reader), ids{next, post})
		metrics := fetch(t, http.MethodGet, "http://"+kith.Addresses.Ops+"/metrics", "", nil)
		Equal(t, "whether the metrics count it", bytes.Contains(metrics.body, []byte("\nkith_parked_events 1\n")), true)

		Check(t, kith.App.Chores(ctx))
		awaitParked()
		Equal(t, "the count while it fails", badge(t, author).Count, 0)

		kith.Faults.Inject(nil)
		Check(t, kith.Admin.ReplayParked(ctx))
		kith.Drain(t)
		Equal(t, "the count after the replay", badge(t, author).Count, 1)
	})
}
