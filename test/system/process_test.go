package system

import (
	"bufio"
	"fmt"
	"net"
	"net/http"
	"syscall"
	"testing"

	"github.com/kith/kith/client"
	. "github.com/kith/kith/internal/kithtest"
)

func TestEverythingAcknowledgedSurvivesSIGKILL(t *testing.T) {
	b, ctx := Embedded(t), t.Context()
	first := b.Serve(t, "kith", "serve")
	author, friend := first.Person(t, "author"), first.Person(t, "friend")
	Befriend(t, author, friend)
	var posts []client.ID
	for range 200 {
		posts = append([]client.ID{Must(author.Publish(ctx, client.Draft{Text: "hello"}))(t).ID}, posts...)
	}
	first.Kill()

	second := b.Serve(t, "kith", "serve")
	second.Drain(t)
	Equal(t, "the friend's timeline, with the old token", PostIDs(Must(friend.On(second.API).Timeline().All(ctx))(t)), posts)
}

func TestASecondProcessOnOneDataFolderIsRefused(t *testing.T) {
	b := Embedded(t)
	b.Serve(t, "kith", "serve")
	for _, args := range [][]string{{"serve"}, {"import", "friends", file(t, "edges", "1 2\n")}} {
		output, code := b.Run(t, "kith", args...)
		Equal(t, "the exit code", code, 1)
		contains(t, output, b.Settings["KITH_DATA"], "in use by another Kith process")
	}
}

func TestSIGTERMLetsARequestFinish(t *testing.T) {
	Each(t, func(t *testing.T, b Backend) {
		kith := b.Serve(t, "kith", "serve")
		ada, body := kith.Person(t, "ada"), `{"text": "last words"}`
		dial := func() (net.Conn, error) { return new(net.Dialer).DialContext(t.Context(), "tcp", kith.Addresses.HTTP) }
		conn := Must(dial())(t)
		defer conn.Close()
		status := func(replies *bufio.Reader) int {
			resp, err := http.ReadResponse(replies, nil)
			Check(t, err)
			defer resp.Body.Close()
			return resp.StatusCode
		}
		replies := bufio.NewReader(conn)
		fmt.Fprintf(conn, "POST /v1/posts HTTP/1.1\r\nHost: kith\r\nAuthorization: Bearer %s\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n", ada.Token, len(body))
		Equal(t, "the status once the handler runs", status(replies), http.StatusContinue)

		kith.Signal(syscall.SIGTERM)
		Eventually(t, "the port to close", func() bool {
			probe, err := dial()
			return err != nil || probe.Close() != nil
		})
		fmt.Fprint(conn, body)
		Equal(t, "the status", status(replies), http.StatusCreated)
		Equal(t, "the exit code", kith.Wait(), 0)
	})
}

func TestStartUpNamesWhatIsWrong(t *testing.T) {
	b := Embedded(t)
	for want, start := range map[string]struct {
		Backend
		command []string
	}{
		"KITH_LIMITS_FRENDS": {b.With("KITH_LIMITS_FRENDS", "1"), []string{"kith", "serve"}},
		"run `kith serve`":   {b, []string{"api"}},
		"no such file":       {b, []string{"kith", "import", "friends", "missing.txt"}},
		"unknown command":    {b, []string{"kith", "import", "fiends", "edges.txt"}},
		"cannot reach Cassandra at 127.0.0.1": {
			b.With("KITH_CASSANDRA_HOSTS", UnusedAddr(t), "KITH_REDIS_ADDRS", UnusedAddr(t), "KITH_KAFKA_BROKERS", UnusedAddr(t)), []string{"fanout-worker"}},
	} {
		output, code := start.Run(t, start.command[0], start.command[1:]...)
		Equal(t, "the exit code", code, 1)
		contains(t, output, want)
	}
}
