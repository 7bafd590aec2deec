package kithtest

import (
	"context"
	"io"
	"net"
	"sync"
	"testing"
)

// A Proxy stands in front of a real server on loopback, so that a test can cut its own node off
// without disturbing any other.
type Proxy struct {
	Addr string

	mu    sync.Mutex
	cut   bool
	conns []net.Conn
}

// NewProxy forwards to target until the test ends.
func NewProxy(t testing.TB, target string) *Proxy {
	listener := Must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))(t)
	p := &Proxy{Addr: listener.Addr().String()}
	var running sync.WaitGroup
	running.Go(func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			far, err := new(net.Dialer).DialContext(context.Background(), "tcp", target)
			if err != nil {
				_ = near.Close()
				continue
			}
			p.mu.Lock()
			p.conns = append(p.conns, near, far)
			p.closeIfCut()
			p.mu.Unlock()
			running.Go(func() { pipe(near, far) })
			running.Go(func() { pipe(far, near) })
		}
	})
	t.Cleanup(func() {
		_ = listener.Close()
		p.SetCut(true)
		running.Wait()
	})
	return p
}

func pipe(to, from net.Conn) {
	defer to.Close()
	_, _ = io.Copy(to, from) // either side may hang up
}

// SetCut closes every connection, and each new one, until it is called with false.
func (p *Proxy) SetCut(cut bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cut = cut
	p.closeIfCut()
}

func (p *Proxy) closeIfCut() {
	if p.cut {
		for _, conn := range p.conns {
			_ = conn.Close()
		}
		p.conns = nil
	}
}
