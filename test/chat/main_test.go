// Package chat tests rooms, conversations and parties, on both transports and across nodes.
package chat

import (
	"io"
	"net/http"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/kith/kith/client"
	. "github.com/kith/kith/internal/kithtest"
)

func TestMain(m *testing.M) { Main(m) }

type frame = client.Frame

func tcp(api API) string { return api.Addresses.Chat }

func web(api API) string { return "ws://" + api.Addresses.HTTP + "/v1/chat" }

// pair starts two nodes, or returns the same one twice if the store is embedded.
func pair(t *testing.T, b Backend) (first, second *Node) {
	if first = b.Start(t); b.Settings["KITH_CASSANDRA_HOSTS"] == "" {
		return first, first
	}
	return first, b.Start(t)
}

// pairWithRedis is [pair] with a Redis that the test may stop.
func pairWithRedis(t *testing.T, b Backend) (first, second *Node, redis *Redis) {
	if redis = NewRedis(t); b.Settings["KITH_REDIS_ADDRS"] != "" {
		b = b.With("KITH_REDIS_ADDRS", redis.Addr)
	}
	first, second = pair(t, b)
	return first, second, redis
}

// A line is a bare connection, which keeps the frames that a test has not asked for yet.
type line struct {
	*client.ChatConn
	t       testing.TB
	waiting []frame
}

func dial(t testing.TB, addr string) *line {
	l := &line{ChatConn: Must(client.DialChat(t.Context(), addr, nil))(t), t: t}
	// Closing is what ends a wait for a frame that never comes.
	giveUp := time.AfterFunc(time.Minute, func() { l.Close() })
	t.Cleanup(func() {
		giveUp.Stop()
		l.Close()
	})
	return l
}

func connect(t testing.TB, addr string, p Person, rooms ...string) *line {
	t.Helper()
	l := dial(t, addr)
	l.ask(frame{Op: "hello", V: 1, Token: p.Token}, "welcome")
	for _, room := range rooms {
		l.ask(frame{Op: "join", Room: room}, "joined")
	}
	return l
}

func (l *line) await(wanted func(frame) bool) frame {
	l.t.Helper()
	for i := 0; ; i++ {
		if i == len(l.waiting) {
			l.waiting = append(l.waiting, Must(l.Receive())(l.t))
		}
		if f := l.waiting[i]; wanted(f) {
			l.waiting = append(l.waiting[:i], l.waiting[i+1:]...)
			return f
		}
	}
}

func (l *line) next(op string) frame {
	l.t.Helper()
	return l.await(func(f frame) bool { return f.Op == op })
}

// ask expects the answer to have the given op, or to be an error with that code.
func (l *line) ask(request frame, want string) frame {
	l.t.Helper()
	request.ID = 7
	Check(l.t, l.Send(request))
	answer := l.await(func(f frame) bool { return f.ID == request.ID })
	if answer.Op != want && answer.Code != want {
		l.t.Fatalf("%s was answered with %+v, want %s", request.Op, answer, want)
	}
	return answer
}

func (l *line) say(room, text string) int64 {
	l.t.Helper()
	return l.ask(frame{Op: "say", Room: room, Text: text}, "ack").Seq
}

func (l *line) history(room string) []string {
	l.t.Helper()
	var texts []string
	for _, m := range l.ask(frame{Op: "history", Room: room}, "history").Messages {
		texts = append(texts, m.Text)
	}
	return texts
}

// flood says text n times, a batch at a time, and discards what comes back.
func (l *line) flood(room, text string, n int) {
	for ; n > 0; n -= 50 {
		for range min(n, 50) {
			Check(l.t, l.Send(frame{Op: "say", Room: room, Text: text}))
		}
		l.ask(frame{Op: "ping"}, "pong")
		l.waiting = nil
	}
}

func (l *line) bye(code string) {
	l.t.Helper()
	Equal(l.t, "the code of bye", l.next("bye").Code, code)
	if f, err := l.Receive(); err == nil {
		l.t.Fatalf("got %+v after bye", f)
	}
}

func metric(t testing.TB, api API, name string) int {
	resp := Must(http.Get("http://" + api.Addresses.Ops + "/metrics"))(t) //nolint:bodyclose // on the next line
	defer resp.Body.Close()
	defer http.DefaultClient.CloseIdleConnections()
	match := regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(name) + ` (\d+)$`).FindSubmatch(Must(io.ReadAll(resp.Body))(t))
	if match == nil {
		return 0
	}
	return Must(strconv.Atoi(string(match[1])))(t)
}
