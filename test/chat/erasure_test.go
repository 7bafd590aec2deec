package chat

import (
	"bytes"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/kith/kith/client"
	. "github.com/kith/kith/internal/kithtest"
	"github.com/kith/kith/repo/store"
	"github.com/kith/kith/repo/store/storefault"
)

// stored counts the rows of chat's tables that hold the given bytes.
func stored(t *testing.T, kith *Node, wanted []byte) (rows int) {
	for _, table := range []string{"messages", "messages_by_sender", "room_members", "rooms_by_member", "read_marks", "chat_visits"} {
		kith.VisitRows(t, TableNamed(t, table), func(row store.Record) {
			if bytes.Contains(slices.Concat(row.Partition, row.Clustering, row.Value), wanted) {
				rows++
			}
		})
	}
	return rows
}

func TestADeletedAccountLeavesOnlyItsPlaces(t *testing.T) {
	Each(t, func(t *testing.T, b Backend) {
		kith, room, secret := b.Start(t), Unique("room"), Unique("secret")
		ada, bob := kith.Person(t, "ada"), kith.Person(t, "bob")
		a, other := connect(t, tcp(kith.API), ada, room), connect(t, tcp(kith.API), bob, room)
		a.say(room, secret)
		a.ask(frame{Op: "read", Room: room, Seq: other.say(room, "kept")}, "read")
		id := store.AppendInt(nil, int64(ada.ID))
		Equal(t, "rows with the id", stored(t, kith, id), 6)

		Check(t, ada.DeleteMe(t.Context()))
		a.bye("unauthorized")
		Equal(t, "hidden at once in the ring", connect(t, tcp(kith.API), bob, room).next("msg").Hidden, true)
		kith.Drain(t)
		Equal(t, "rows with the id or the text", stored(t, kith, id)+stored(t, kith, []byte(secret)), 0)
		Equal(t, "the history", other.history(room), []string{"", "kept"})
	})
}

func TestAMessageThatLandsAfterItsSendersErasureIsErased(t *testing.T) {
	Each(t, func(t *testing.T, b Backend) {
		kith, room, secret := b.Start(t), Unique("room"), Unique("secret")
		ada := kith.Person(t, "ada")
		a, other := connect(t, tcp(kith.API), ada, room), connect(t, tcp(kith.API), kith.Person(t, "bob"), room)
		a.say(room, "traced")
		var once atomic.Bool
		held, erased := make(chan struct{}), make(chan struct{})
		kith.Faults.Inject(func(writes []store.Write) storefault.Fault {
			if writes[0].Table.Name == "messages" && once.CompareAndSwap(false, true) {
				close(held)
				select {
				case <-erased:
				case <-t.Context().Done():
				}
			}
			return storefault.None
		})
		Check(t, a.Send(frame{Op: "say", Room: room, Text: secret}))
		<-held
		Check(t, ada.DeleteMe(t.Context()))
		kith.Drain(t)
		close(erased)
		other.await(func(f frame) bool { return f.Op == "msg" && f.Seq == 2 })
		kith.Drain(t)
		Equal(t, "rows with the text", stored(t, kith, []byte(secret)), 0)
	})
}

func TestMessagesExpireMembersLapseAndGuestsGo(t *testing.T) {
	Each(t, func(t *testing.T, b Backend) {
		kith := b.With("KITH_CHAT_GUESTS", "true", "KITH_CHAT_RETENTION", "1s", "KITH_CHAT_LAPSE", "1s", "KITH_CHAT_GUEST_LIFETIME", "1s", "KITH_PRESENCE_TTL", "1s").Start(t)
		room, ada, text := Unique("room"), kith.Person(t, "ada"), Unique("text")
		a, guest := connect(t, tcp(kith.API), ada, room), dial(t, tcp(kith.API))
		id := guest.ask(frame{Op: "hello", V: 1, Nick: Unique("guest")}, "welcome").User
		a.say(room, text)
		connect(t, tcp(kith.API), kith.Person(t, "bob"), room).Close()
		guest.Close()

		a.next("exited")
		Eventually(t, "the guest to be erased", func() bool { return client.Code(Err(ada.User(t.Context(), id))) == "not_found" })
		Eventually(t, "the message to expire", func() bool { return stored(t, kith, []byte(text)) == 0 })
		Equal(t, "the history", a.history(room), nil)
		Equal(t, "the members", len(a.ask(frame{Op: "who", Room: room}, "members").Users), 1)
		Equal(t, "the next seq", a.say(room, "more"), 2)
	})
}
