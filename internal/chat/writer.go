package chat

import (
	"sync/atomic"
	"time"
)

const (
	// writerRest is how long a writer goes unused before it gives up its goroutine, whose stack is a
	// quarter of an idle connection's memory.
	writerRest = 100 * time.Millisecond
	// spareChunks is the longest list of chunks that a writer keeps for reuse.
	spareChunks = 64
)

// A writer is what outlasts each of the goroutines that empty a connection's queue.
type writer struct {
	// running stays set once the writer has ended.
	running atomic.Bool
	ended   chan struct{}
	// barred says that frames were withheld, since the session had ended.
	barred bool
}

func (c *conn) rouseWriter() {
	if !c.writer.running.Swap(true) {
		go c.writeAll()
	}
}

func (c *conn) writeAll() {
	rest := time.NewTicker(writerRest)
	defer rest.Stop()
	var spare [][]byte
	for used, open := false, true; open; {
		select {
		case <-c.watch.Changed():
			c.watch.Reset()
			c.checkSession(c.watch.Track(c.ctx))
		case <-c.queue.filled:
			used = true
			spare, open = c.writeQueued(spare)
		case <-rest.C:
			if !used && c.mayRest() {
				return
			}
			used = false
		}
	}
	c.transport.hangUp()
	close(c.writer.ended)
}

// mayRest reports false if work has come whose sender found the writer still running.
func (c *conn) mayRest() bool {
	c.writer.running.Swap(false) // unlike a store, it orders the loads that follow
	return len(c.queue.filled)+len(c.watch.Changed()) == 0 || c.writer.running.Swap(true)
}

// writeQueued swaps the queue's chunks for spare, and returns the next spare. It reports whether
// more may follow.
func (c *conn) writeQueued(spare [][]byte) (_ [][]byte, open bool) {
	chunks, last := c.queue.take(spare)
	w := &c.writer
	// The watch alone could be a moment late, and a logout must not be.
	if w.barred = w.barred || !last && !c.checkSession(c.ctx); w.barred && !last {
		return nil, true
	} else if w.barred {
		chunks = chunks[len(chunks)-1:] // anything but the bye would follow a gap
	}
	if err := c.transport.write(chunks); err != nil {
		c.end(nil)
		c.transport.abort()
		return nil, false
	}
	if clear(chunks); cap(chunks) > spareChunks {
		chunks = nil
	}
	return chunks[:0], !last
}
