package social

import (
	"testing"
	"time"

	"github.com/kith/kith/client"
	. "github.com/kith/kith/internal/kithtest"
	"github.com/kith/kith/internal/model"
)

func TestRequestsAndSessionsExpire(t *testing.T) {
	EachEmpty(t, func(t *testing.T, b Backend) {
		kith, ctx := b.With("KITH_LIMITS_REQUESTS", "1").Start(t), t.Context()
		asker, asked, other := kith.Person(t, "asker"), kith.Person(t, "asked"), kith.Person(t, "other")
		pending := func() [4]int {
			return [4]int{
				len(Must(asker.Outgoing().All(ctx))(t)), len(Must(asked.Incoming().All(ctx))(t)),
				Must(asked.Badge(ctx))(t).Requests, Must(other.Badge(ctx))(t).Requests,
			}
		}
		Check(t, asker.Request(ctx, asked.ID, "first"))
		first := Must(asked.Incoming().All(ctx))(t)

		kith.StepClock(30*model.Day - time.Hour)
		Refused(t, asker.Request(ctx, asked.ID, "second"), "duplicate_request")
		Refused(t, asker.Request(ctx, other.ID, ""), "request_limit")
		Equal(t, "the request after a duplicate", Must(asked.Incoming().All(ctx))(t), first)
		Equal(t, "pending on the last day", pending(), [4]int{1, 1, 1, 0})

		kith.StepClock(2 * time.Hour)
		Equal(t, "pending after 30 days", pending(), [4]int{})
		Equal(t, "the relation", Must(asker.Relation(ctx, asked.ID))(t), client.Relation{ID: asked.ID})
		Refused(t, asked.Accept(ctx, asker.ID), "request_not_found")
		// Both slots are free again, and so is the pair.
		Befriend(t, other, asked)
		Befriend(t, asker, other, asked)

		kith.StepClock(59 * model.Day)
		recent := kith.LogIn(t, client.NewSession{UserID: asker.ID, Device: "recent"})
		Equal(t, "sessions on the last day", live(t, asker.Client, recent.Client), []bool{true, true})
		kith.StepClock(model.Day)
		Equal(t, "sessions after 90 days", live(t, asker.Client, recent.Client), []bool{false, true})
		Equal(t, "devices", devices(t, recent.Client), []string{"recent (current)"})
	})
}
