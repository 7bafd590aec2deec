package cassandra

import (
	"context"
	"net"
	"runtime"
	"sync"
)

// mostGathered is the bytes that may wait for a connection before its writers do.
const mostGathered = 256 << 10

// A gatheringDialer makes connections on which concurrent requests share a system call, and so wake
// Cassandra once. The driver's own way to do that has a lone request wait for a timer.
type gatheringDialer struct{ net.Dialer }

func (d *gatheringDialer) DialContext(ctx context.Context, network, addr string) (net.Conn, error) {
	conn, err := d.Dialer.DialContext(ctx, network, addr)
	if err != nil {
		return nil, err
	}
	c := &gatheringConn{Conn: conn}
	c.taken.L = &c.mu
	return c, nil
}

type gatheringConn struct {
	net.Conn

	mu       sync.Mutex
	taken    sync.Cond
	gathered []byte
	flushing bool
}

// Write returns before p is sent. If that fails the connection closes, and with it each of its requests.
func (c *gatheringConn) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for len(c.gathered) > mostGathered {
		c.taken.Wait()
	}
	if c.gathered = append(c.gathered, p...); !c.flushing {
		c.flushing = true
		go c.flush()
	}
	return len(p), nil
}

func (c *gatheringConn) flush() {
	runtime.Gosched() // callers who are ready to run would just miss it
	for sending := c.take(nil); len(sending) > 0; sending = c.take(sending) {
		if _, err := c.Conn.Write(sending); err != nil {
			_ = c.Close() // the driver's reader reports it
		}
	}
}

// take swaps what has gathered for spare. Once there is nothing, the flush is over.
func (c *gatheringConn) take(spare []byte) []byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	taken := c.gathered
	c.gathered, c.flushing = spare[:0], len(taken) > 0
	c.taken.Broadcast()
	return taken
}
