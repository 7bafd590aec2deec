package kithtest

import (
	"context"
	"net"
	"os/exec"
	"strings"
	"testing"
)

// A Redis is a real server of one test's own, which it may flush, kill and restart.
type Redis struct {
	Addr string

	t         testing.TB
	port, dir string
	server    *exec.Cmd
}

// NewRedis starts a server, which runs until the test ends.
func NewRedis(t testing.TB) *Redis {
	r := &Redis{Addr: UnusedAddr(t), t: t, dir: t.TempDir()}
	_, r.port, _ = strings.Cut(r.Addr, ":")
	r.Start()
	t.Cleanup(r.Stop)
	return r
}

// UnusedAddr returns a loopback address on which nothing listens.
func UnusedAddr(t testing.TB) string {
	listener := Must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))(t)
	defer listener.Close()
	return listener.Addr().String()
}

// Start runs the server, from the last snapshot if there is one.
func (r *Redis) Start() {
	r.server = exec.CommandContext(context.Background(), "redis-server", "--bind", "127.0.0.1", "--port", r.port, "--dir", r.dir, "--save", "")
	Check(r.t, r.server.Start())
	Eventually(r.t, "Redis to start", func() bool { return r.command("ping") == "PONG" })
}

// Stop kills the server, so that it loses whatever came after the last snapshot.
func (r *Redis) Stop() {
	if r.server.ProcessState == nil {
		Check(r.t, r.server.Process.Kill())
		_ = r.server.Wait() // it reports the kill
	}
}

// Flush deletes every key.
func (r *Redis) Flush() { Equal(r.t, "FLUSHALL", r.command("flushall"), "OK") }

// Save takes a snapshot.
func (r *Redis) Save() { Equal(r.t, "SAVE", r.command("save"), "OK") }

func (r *Redis) command(name string) string {
	reply, _ := exec.CommandContext(context.Background(), "redis-cli", "-p", r.port, name).Output() // a failure has no reply
	return strings.TrimSpace(string(reply))
}
