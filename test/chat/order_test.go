package chat

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/kith/kith/client"
	. "github.com/kith/kith/internal/kithtest"
	"github.com/kith/kith/repo/store"
	"github.com/kith/kith/repo/store/storefault"
)

// A witness is a reconnecting client that keeps every message it hears.
type witness struct {
	*client.Chat
	mu       sync.Mutex
	messages []frame
}

func watch(t *testing.T, p Person, addrs ...string) *witness {
	w := new(witness)
	w.Chat = Must(client.OpenChat(t.Context(), client.ChatOptions{Addrs: addrs, Token: p.Token, OnFrame: func(f frame) {
		w.mu.Lock()
		defer w.mu.Unlock()
		if f.Op == "msg" {
			w.messages = append(w.messages, f)
		}
	}}))(t)
	t.Cleanup(w.Close)
	return w
}

// texts waits for n messages, which must be the room's first n, in order.
func (w *witness) texts(t *testing.T, n int) (texts []string) {
	t.Helper()
	var heard []frame
	Eventually(t, "every message", func() bool {
		w.mu.Lock()
		defer w.mu.Unlock()
		heard = slices.Clone(w.messages)
		return len(heard) >= n
	})
	for i, m := range heard {
		Equal(t, "the next seq", m.Seq, int64(i+1))
		texts = append(texts, m.Text)
	}
	return texts
}

// Embedded, there is one node and no Redis, so that node is killed and started again.
func TestOneOrderThroughCutsAKillAndAFlush(t *testing.T) {
	const rooms, members, each = 10, 10, 20
	Each(t, func(t *testing.T, b Backend) {
		var (
			api              API
			doomed, survivor string
			strike           func()
		)
		if b.Settings["KITH_CASSANDRA_HOSTS"] == "" {
			addr := UnusedAddr(t)
			p := b.Serve(t, "kith", "serve", "--chat", addr)
			api, doomed, survivor = p.API, addr, addr
			strike = func() { p.Kill(); b.Serve(t, "kith", "serve", "--chat", addr) }
		} else {
			redis := NewRedis(t)
			b = b.With("KITH_REDIS_ADDRS", redis.Addr)
			p := b.Serve(t, "chat")
			api = b.Start(t).API
			doomed, survivor = tcp(p.API), tcp(api)
			strike = func() { redis.Flush(); p.Kill(); redis.Flush() }
		}

		prefix, clients, proxies := Unique("room"), make([]*witness, rooms*members), make([]*Proxy, rooms*members)
		roomOf := func(i int) string { return fmt.Sprint(prefix, i%rooms) }
		for i := range clients {
			near, far := doomed, survivor
			if i/rooms%2 == 1 { // the first to join is on the doomed node, which so owns the room
				near, far = far, near
			}
			proxies[i] = NewProxy(t, near)
			clients[i] = watch(t, api.Person(t, "p"), proxies[i].Addr, far)
			Check(t, clients[i].JoinAfter(t.Context(), roomOf(i), 0))
		}

		var (
			sending sync.WaitGroup
			acks    = make([][]int64, len(clients))
			pauses  = make([]time.Duration, len(clients))
			acked   = make(chan struct{}, len(clients)*each)
		)
		for i, c := range clients {
			sending.Go(func() {
				for n := range each {
					began := time.Now()
					seq, err := c.Say(t.Context(), roomOf(i), fmt.Sprint(i, "/", n))
					if err != nil {
						t.Error(err)
					}
					acks[i], pauses[i] = append(acks[i], seq), max(pauses[i], time.Since(began))
					acked <- struct{}{}
				}
			})
		}
		random := rand.New(rand.NewPCG(1, 2))
		for n := range cap(acked) {
			if <-acked; n == cap(acked)/3 {
				strike()
			} else if n%20 == 0 {
				proxy := proxies[random.IntN(len(proxies))]
				proxy.SetCut(true)
				proxy.SetCut(false)
			}
		}
		sending.Wait()
		t.Log("the longest wait for an ack:", slices.Max(pauses))

		for i, c := range clients {
			texts := c.texts(t, members*each)
			Equal(t, "the room's length", len(texts), members*each)
			Equal(t, "the room's order", texts, clients[i%rooms].texts(t, members*each))
			Equal(t, "the sender's order is kept", slices.IsSorted(acks[i]), true)
			for n, seq := range acks[i] {
				Equal(t, "an acknowledged message", texts[seq-1], fmt.Sprint(i, "/", n))
			}
		}
	})
}

func TestWritesThatTimeOutLeaveOneOrder(t *testing.T) {
	Each(t, func(t *testing.T, b Backend) {
		kith, room := b.Start(t), Unique("room")
		l := connect(t, tcp(kith.API), kith.Person(t, "ada"), room)
		var want []string
		for _, table := range []string{"messages", "room_heads"} {
			for _, fault := range []storefault.Fault{storefault.Lost, storefault.Landed} {
				var failed atomic.Int64
				kith.Faults.Inject(func(writes []store.Write) storefault.Fault {
					// That is often enough for the lease to be given up.
					if writes[0].Table.Name == table && failed.Add(1) <= 6 {
						return fault
					}
					return storefault.None
				})
				want = append(want, fmt.Sprint(table, fault))
				Equal(t, "the ack", l.say(room, want[len(want)-1]), int64(len(want)))
				Equal(t, "the message", l.next("msg").Seq, int64(len(want)))
			}
		}
		Equal(t, "the history", l.history(room), want)
	})
}

func TestCatchingUpWithinAndBeyondTheRing(t *testing.T) {
	const sent, ring = 1300, 1024
	Each(t, func(t *testing.T, b Backend) {
		first, second := pair(t, b)
		room, ada, bob, proxy := Unique("room"), first.Person(t, "ada"), first.Person(t, "bob"), NewProxy(t, tcp(second.API))
		a, away := connect(t, tcp(first.API), ada, room), watch(t, bob, proxy.Addr)
		Check(t, away.Join(t.Context(), room))
		proxy.SetCut(true)
		old := frame{Op: "say", Room: room, Text: "old", Key: "k"}
		a.ask(old, "ack")
		a.flood(room, "x", ring-1)
		Equal(t, "a resend at the ring's edge", a.ask(old, "ack").Seq, 1)
		a.flood(room, "x", sent-ring)
		summary := connect(t, tcp(first.API), bob).ask(frame{Op: "rooms"}, "rooms").Rooms[0]
		Equal(t, "unread and last", []int64{int64(summary.Unread), summary.Last.Seq}, []int64{ring, sent})

		for _, addr := range []string{tcp(first.API), web(second.API)} {
			l := connect(t, addr, bob)
			l.ask(frame{Op: "join", Room: room, After: new(int64(sent - ring - 1))}, "too_far_behind")
			l.ask(frame{Op: "join", Room: room, After: new(int64(sent - ring))}, "joined")
			for seq := int64(sent - ring + 1); seq <= sent; seq++ {
				Equal(t, "the next seq", l.next("msg").Seq, seq)
			}
		}
		Equal(t, "a resend past the ring", a.ask(old, "ack").Seq, sent+1)
		proxy.SetCut(false)
		Equal(t, "what the client caught up on", len(away.texts(t, sent+1)), sent+1)
	})
}

func TestDirectMessagesSurviveABreakAndARestartOfRedis(t *testing.T) {
	Each(t, func(t *testing.T, b Backend) {
		first, second, redis := pairWithRedis(t, b.With("KITH_CHAT_OPEN_DMS", "true"))
		ada, bob, proxy := first.Person(t, "ada"), first.Person(t, "bob"), NewProxy(t, tcp(second.API))
		a, away, bare := connect(t, tcp(first.API), ada), watch(t, bob, proxy.Addr), connect(t, tcp(second.API), bob)
		proxy.SetCut(true)
		redis.Stop()
		a.ask(frame{Op: "dm", To: bob.ID, Text: "one"}, "ack")
		redis.Start()
		Equal(t, "on a connection that stayed", bare.next("msg").Text, "one")
		proxy.SetCut(false)
		away.texts(t, 1)
		a.ask(frame{Op: "dm", To: bob.ID, Text: "two"}, "ack")
		Equal(t, "on a client that came back", away.texts(t, 2), []string{"one", "two"})
		Equal(t, "the next on the connection", bare.next("msg").Text, "two")
	})
}

func TestNothingFollowsLeft(t *testing.T) {
	Each(t, func(t *testing.T, b Backend) {
		first, second := pair(t, b)
		room, talker := Unique("room"), watch(t, first.Person(t, "ada"), tcp(first.API))
		Check(t, talker.Join(t.Context(), room))
		var talking sync.WaitGroup
		defer talking.Wait()
		defer talker.Close()
		talking.Go(func() {
			for Err(talker.Say(t.Context(), room, "x")) == nil {
			}
		})
		l := connect(t, tcp(second.API), second.Person(t, "bob"))
		for range 15 {
			l.ask(frame{Op: "join", Room: room}, "joined")
			l.next("msg")
			l.ask(frame{Op: "leave", Room: room}, "left")
			l.waiting = nil
			Must(talker.Say(t.Context(), room, "after"))(t)
			l.ask(frame{Op: "leave", Room: room}, "not_member")
			Equal(t, "frames after left", l.waiting, nil)
		}
	})
}
