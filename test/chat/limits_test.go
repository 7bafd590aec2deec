package chat

import (
	"context"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/kith/kith/client"
	. "github.com/kith/kith/internal/kithtest"
	"github.com/kith/kith/repo/store"
)

const slowByes = `kith_chat_byes_total{code="slow_consumer"}`

var longText = strings.Repeat("x", 4000)

func TestAMemberWhoStopsReadingIsToldAndCutOff(t *testing.T) {
	Each(t, func(t *testing.T, b Backend) {
		kith, room := b.With("KITH_CHAT_QUEUE_BYTES", "256KiB").Start(t), Unique("room")
		bob := kith.Person(t, "bob")
		a, slow := connect(t, tcp(kith.API), bob), []*line{connect(t, tcp(kith.API), bob, room), connect(t, web(kith.API), bob, room)}
		Eventually(t, "both to be cut off", func() bool {
			a.flood(room, longText, 50)
			return metric(t, kith.API, slowByes) == len(slow)
		})
		for _, l := range slow {
			l.bye("slow_consumer")
			for i, m := range slices.DeleteFunc(l.waiting, func(f frame) bool { return f.Op != "msg" }) {
				Equal(t, "the next seq", m.Seq, int64(i+1))
			}
		}
	})
}

// BenchmarkSlowMember times a message from say to its delivery. Stalled, one more member has
// stopped reading, and is replaced by another such whenever it has been cut off.
func BenchmarkSlowMember(b *testing.B) {
	for _, name := range []string{"usual", "stalled"} {
		b.Run(name, func(b *testing.B) {
			kith := Embedded(b).Start(b)
			addr, sleeper := tcp(kith.API), kith.Person(b, "sleeper")
			sender, reader := connect(b, addr, kith.Person(b, "ada"), "room"), connect(b, addr, kith.Person(b, "bob"), "room")
			var waits []time.Duration
			for stalled := 0; b.Loop(); {
				if name == "stalled" && len(waits)%200 == 0 && metric(b, kith.API, slowByes) == stalled {
					connect(b, addr, sleeper, "room")
					stalled++
				}
				began := time.Now()
				Check(b, sender.Send(frame{Op: "say", Room: "room", Text: longText}))
				reader.next("msg")
				waits = append(waits, time.Since(began))
				sender.next("msg")
				sender.waiting = nil
			}
			slices.Sort(waits)
			b.ReportMetric(float64(waits[len(waits)*99/100].Microseconds()), "p99-µs")
			b.ReportMetric(float64(metric(b, kith.API, slowByes)), "cut-off")
		})
	}
}

func TestTooManyTooFastAndTooSilent(t *testing.T) {
	Each(t, func(t *testing.T, b Backend) {
		kith := b.With("KITH_CHAT_MAX_CONNECTIONS", "3", "KITH_CHAT_MAX_DEVICES", "1", "KITH_CHAT_IDLE_TIMEOUT", "2s",
			"KITH_RATELIMIT_ENABLED", "true", "KITH_CHAT_RATE", "1", "KITH_LIMITS_ROOMS", "1").Start(t)
		ada := kith.Person(t, "ada")
		a := connect(t, tcp(kith.API), ada, Unique("room"))
		a.ask(frame{Op: "join", Room: Unique("room")}, "room_limit")
		second, third := dial(t, web(kith.API)), dial(t, tcp(kith.API))
		second.ask(frame{Op: "hello", V: 1, Token: ada.Token}, "rate_limited")
		third.ask(frame{Op: "hello", V: 1, Nick: "guest"}, "unauthorized")
		dial(t, tcp(kith.API)).bye("overloaded")
		for range 20 {
			Check(t, a.Send(frame{Op: "ping"}))
		}
		Equal(t, "the refusal", a.next("error").Code, "rate_limited")
		for _, l := range []*line{a, second, third} {
			l.bye("timeout")
		}
	})
}

// Joins and first messages reach different owners at once, and each finds a place free.
func TestRacesDoNotPassTheLimitOfRooms(t *testing.T) {
	const limit, racers = 3, 12
	Each(t, func(t *testing.T, b Backend) {
		first, second := pair(t, b.With("KITH_LIMITS_ROOMS", strconv.Itoa(limit), "KITH_CHAT_OPEN_DMS", "true"))
		for _, op := range []string{"join", "dm"} {
			ada := first.Person(t, "ada")
			var lines []*line
			for i := range racers {
				racer := ada
				if op == "dm" {
					racer = first.Person(t, "bob")
				}
				lines = append(lines, connect(t, tcp([]*Node{first, second}[i%2].API), racer))
			}
			for _, l := range lines {
				Check(t, l.Send(frame{Op: op, ID: 1, Room: Unique("room"), To: ada.ID, Text: "hello"}))
			}
			entered := 0
			for _, l := range lines {
				if answer := l.await(func(f frame) bool { return f.ID == 1 }); answer.Op != "error" {
					entered++
				} else {
					Equal(t, "the refusal", answer.Code, "room_limit")
				}
			}
			// Those who were refused have left their places free.
			a := connect(t, tcp(first.API), ada)
			for range limit - entered {
				a.ask(frame{Op: "join", Room: Unique("room")}, "joined")
			}
			a.ask(frame{Op: "join", Room: Unique("room")}, "room_limit")
			Equal(t, "the rooms after a race of "+op, len(a.ask(frame{Op: "rooms"}, "rooms").Rooms), limit)
		}
	})
}

func TestDataIsBoundedInSizeAndDepth(t *testing.T) {
	Each(t, func(t *testing.T, b Backend) {
		kith, room := b.Start(t), Unique("room")
		l := connect(t, tcp(kith.API), kith.Person(t, "ada"), room)
		nested := func(n int, core string) string { return strings.Repeat("[", n) + core + strings.Repeat("]", n) }
		sized := func(n int) string { return `"` + strings.Repeat("x", n-2) + `"` }
		for data, want := range map[string]string{
			nested(64, `"\"[{"`): "ack", nested(63, "{},{}"): "ack", nested(64, `"\\",{}`): "invalid",
			sized(8192): "ack", sized(8193): "invalid",
		} {
			l.ask(frame{Op: "say", Room: room, Data: []byte(data)}, want)
		}
		refusal := l.ask(frame{Op: "say", Room: room, Data: []byte(nested(65, ""))}, "invalid")
		Equal(t, "the error", refusal.Err().Error(), "kith: invalid: data is nested deeper than the limit of 64 levels")
	})
}

func TestShutdownSaysByeOverTLS(t *testing.T) {
	file, trusting := Certificate(t)
	Each(t, func(t *testing.T, b Backend) {
		kith, room := b.With("KITH_CHAT_TLS_CERT", file, "KITH_CHAT_TLS_KEY", file).Start(t), Unique("room")
		ada := kith.Person(t, "ada")
		l := &line{ChatConn: Must(client.DialChat(t.Context(), tcp(kith.API), trusting))(t), t: t}
		defer l.Close()
		l.ask(frame{Op: "hello", V: 1, Token: ada.Token}, "welcome")
		l.ask(frame{Op: "join", Room: room}, "joined")
		l.say(room, "kept")
		kith.Stop()
		l.bye("shutdown")
		Equal(t, "the next seq on the next node", connect(t, tcp(b.Start(t).API), ada).say(room, "more"), 2)
	})
}

func footprint() (goroutines int, heap uint64) {
	var memory runtime.MemStats
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&memory)
	return runtime.NumGoroutine(), memory.HeapAlloc
}

func TestTenThousandConnectionsLeaveNothingBehind(t *testing.T) {
	Each(t, func(t *testing.T, b Backend) {
		kith, room := b.With("KITH_CHAT_ROOM_IDLE", "1s", "KITH_CHAT_MAX_DEVICES", "1000").Start(t), Unique("room")
		ada, busy := kith.Person(t, "ada"), Unique("room")
		connect(t, tcp(kith.API), ada, busy).Close()
		hello := `{"op":"hello","v":1,"token":"` + ada.Token + `"}` + "\n"
		join, say := `{"op":"join","room":"`+room+`"}`+"\n", `{"op":"say","room":"`+busy+`","text":"x"}`+"\n"
		stages := [][]string{{}, {`{"op":"hel`}, {"junk\n"}, {`{"op":"hello","v":1,"token":"wrong"}` + "\n"}, {hello}, {hello, join}, {hello, join, say}}
		churn := func(n int) {
			connections := make([]int, n)
			for i := range connections {
				connections[i] = i
			}
			Check(t, store.Spread(t.Context(), connections, 32, func(ctx context.Context, i int) error {
				addr, stage := tcp(kith.API), stages[i%len(stages)]
				if i%4 == 0 {
					addr = web(kith.API)
				}
				conn, err := client.DialChat(ctx, addr, nil)
				if err != nil {
					return err
				}
				defer conn.Close()
				// Each request but the last is answered. The connection is dropped in the middle of that.
				for j := 0; err == nil && j < len(stage); j++ {
					if _, err = conn.Write([]byte(stage[j])); err == nil && j < len(stage)-1 {
						_, err = conn.Receive()
					}
				}
				return err
			}))
			for _, gauge := range []string{"connections", "people", "rooms", "owned_rooms"} {
				Eventually(t, "no "+gauge, func() bool { return metric(t, kith.API, "kith_chat_"+gauge) == 0 })
			}
		}
		churn(100)
		kith.Drain(t) // the worker has then joined its group, and made its buffers
		goroutines, heap := footprint()
		churn(10_000)
		// The slack is for the drivers' pools. It is about 200 bytes for each connection.
		Eventually(t, "goroutines and memory to return", func() bool {
			goroutinesNow, heapNow := footprint()
			t.Logf("goroutines %d to %d, heap %d to %d KiB", goroutines, goroutinesNow, heap>>10, heapNow>>10)
			return goroutinesNow <= goroutines+20 && heapNow <= heap+2<<20
		})
	})
}
