package moments

import (
	"context"
	"iter"
	"testing"
	"time"

	"github.com/kith/kith/client"
	. "github.com/kith/kith/internal/kithtest"
)

// A listener is an open stream of one user's events.
type listener struct {
	t    *testing.T
	next func() (client.Event, error, bool)
}

// listen opens a stream, which must start with the given badge.
func listen(t *testing.T, p Person, first client.Badge) listener {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	next, stop := iter.Pull2(p.Events(ctx))
	t.Cleanup(func() {
		cancel()
		stop()
	})
	l := listener{t, next}
	event, err, _ := next()
	Check(t, err)
	Equal(t, "the first event", event, badgeEvent(first))
	return l
}

func badgeEvent(b client.Badge) client.Event { return client.Event{Name: "badge", Badge: b} }

// await passes over other events.
func (l listener) await(want client.Event) {
	l.t.Helper()
	for {
		if event, err, open := l.next(); err != nil || !open {
			l.t.Fatalf("the stream ended with the error %v before the event %+v", err, want)
		} else if event == want {
			return
		}
	}
}

// checkLiveEvents has one user listen on a node while another acts on what may be a different one.
func checkLiveEvents(t *testing.T, listening, acting API) {
	ctx, me, other := t.Context(), acting.Person(t, "me"), acting.Person(t, "other")
	events := listen(t, me.On(listening), client.Badge{})

	Check(t, other.Request(ctx, me.ID, ""))
	events.await(badgeEvent(client.Badge{Requests: 1}))
	Check(t, me.Accept(ctx, other.ID))
	events.await(client.Event{Name: "friend", UserID: other.ID, Kind: "added"})
	Check(t, other.Heartbeat(ctx))
	events.await(client.Event{Name: "presence", UserID: other.ID, Online: true})

	publish(t, other, client.Friends)
	events.await(badgeEvent(client.Badge{Dot: true}))
	Check(t, other.Like(ctx, publish(t, me, client.Friends)))
	events.await(badgeEvent(client.Badge{Dot: true, Count: 1}))
	Check(t, me.MarkSeen(ctx))
	events.await(badgeEvent(client.Badge{Count: 1}))
	Check(t, other.Block(ctx, me.ID))
	events.await(badgeEvent(client.Badge{}))

	Check(t, me.LogOut(ctx))
	for open := true; open; {
		var err error
		_, err, open = events.next()
		Check(t, err)
	}
}

func TestEventsFollowTheBadgeFriendsAndPresenceUntilLogout(t *testing.T) {
	kith := Embedded(t).Start(t)
	checkLiveEvents(t, kith.API, kith.API)
}
