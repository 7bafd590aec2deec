//go:build graphs && servers

package chat

import (
	"slices"
	"sync"
	"testing"

	"github.com/kith/kith/client"
	. "github.com/kith/kith/internal/kithtest"
	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/store"
	"github.com/kith/kith/repo/store/storefault"
)

// An owner freezes in the middle of a write, outlasts its lease, and then goes on. If the rows were
// still to come, it must not acknowledge their place; if only the head was, its successor must keep them.
func TestAnOwnerWakesAfterItsSuccessorHasWritten(t *testing.T) {
	for table, want := range map[string][]string{"messages": {"next", "frozen"}, "room_heads": {"frozen", "next"}} {
		t.Run(table, func(t *testing.T) {
			b, room := Servers(t), Unique("room")
			enter := func(node *Node) *client.Chat {
				chat := Must(client.OpenChat(t.Context(), client.ChatOptions{Addrs: []string{node.Addresses.Chat}, Token: node.Person(t, "p").Token}))(t)
				t.Cleanup(chat.Close)
				Check(t, chat.Join(t.Context(), room))
				return chat
			}
			owner := b.Start(t)
			ada, bob := enter(owner), enter(b.Start(t))

			frozen, woken := make(chan struct{}), make(chan struct{})
			freeze, wake := sync.OnceFunc(func() { close(frozen) }), sync.OnceFunc(func() { close(woken) })
			defer wake()
			owner.Faults.Inject(func(writes []store.Write) storefault.Fault {
				if writes[0].Table.Name == table {
					freeze()
				}
				select {
				case <-frozen:
					<-woken
				default:
				}
				return storefault.None
			})
			acked := make(chan int64, 1)
			go func() {
				seq, _ := ada.Say(t.Context(), room, "frozen") // a failure has no seq
				acked <- seq
			}()
			<-frozen
			Equal(t, "the successor's ack", Must(bob.Say(t.Context(), room, "next"))(t), int64(slices.Index(want, "next")+1))
			wake()
			Equal(t, "the frozen sender's ack", <-acked, int64(slices.Index(want, "frozen")+1))
			Equal(t, "the history", model.Map(Must(ada.History(t.Context(), room, 0, 0))(t), func(m client.Frame) string { return m.Text }), want)
		})
	}
}
