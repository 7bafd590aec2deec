package chat

import (
	"bytes"
	"container/list"
	"context"
	"maps"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/cache"
)

const (
	// helloTime leaves a person time to type.
	helloTime = time.Minute
	// writeTime is how long a client may take to read one batch.
	writeTime = 30 * time.Second
	// unackedMessages is how many messages a connection may have on their way at once.
	unackedMessages = 64
)

var (
	errShutdown   = model.Shutdown.Errorf("this node is shutting down: connect again")
	errOverloaded = model.Overloaded.Errorf("this node can't serve you now: connect again in a moment")
	errSlow       = model.SlowConsumer.Errorf("you read too slowly: connect again, and catch up with after")
	errSilent     = model.Timeout.Errorf("you were silent for too long: say hello first, and ping when idle")
	errTooLarge   = model.FrameTooLarge.Errorf("the frame is larger than the limit in welcome's limits.frame_bytes")
)

// A transport carries frames. One goroutine reads, and another writes.
type transport interface {
	// read returns the next frame, valid until the next call, or errTooLarge.
	read() ([]byte, error)
	// write sends chunks of whole lines, in as few system calls as it can.
	write(chunks [][]byte) error
	// hangUp follows the last write, and soon makes read fail.
	hangUp()
	// close follows the last read and hangUp. It lets the client read what it was sent.
	close()
	// abort makes every call fail at once.
	abort()
}

// A conn is one client's connection. Its reader handles requests in turn, and its writer empties
// its queue.
type conn struct {
	*Server
	transport transport
	address   netip.Addr
	// cookie is the token that a browser came with, if any.
	cookie string
	queue  *queue
	writer writer
	// stranger is its place among the strangers, which it leaves when it is welcomed.
	stranger *list.Element

	silence *time.Timer
	// token is nil before hello. watch wakes the writer when its session may have ended.
	token atomic.Pointer[string]
	watch *cache.Watch
	// user, since and unsubscribe are set by hello, before anyone else can find the connection.
	user        model.ID
	since       model.Time
	unsubscribe func()
	limiter     *rate.Limiter

	// handling is held for the length of a request.
	handling sync.Mutex
	window   chan struct{}
	unacked  sync.WaitGroup

	seating sync.Mutex
	// seats is nil once the connection has gone.
	seats map[model.Room]struct{}
}

// serve takes over a transport, and returns at once.
func (s *Server) serve(t transport, address netip.Addr, cookie string) {
	c := &conn{
		Server: s, transport: t, address: address, cookie: cookie, watch: s.Repo.Watch(), writer: writer{ended: make(chan struct{})},
		limiter: s.newLimiter(), window: make(chan struct{}, unackedMessages), seats: map[model.Room]struct{}{},
	}
	c.queue, c.watch.Rouse = newQueue(c.rouseWriter), c.rouseWriter
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.draining {
		t.abort()
		return
	}
	s.addStranger(c)
	if len(s.conns) >= s.MaxConnections {
		c.end(errOverloaded)
	} else {
		s.conns[c] = struct{}{}
	}
	s.connected.Go(c.run)
}

func (c *conn) run() {
	c.silence = time.AfterFunc(min(helloTime, c.IdleTimeout), func() { c.end(errSilent) })
	c.finish(c.readAll())
	c.depart()
	<-c.writer.ended
	c.transport.close()
	c.silence.Stop()
	c.watch.Reset()

	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.conns, c)
	c.strangers.Remove(c.stranger)
}

// readAll returns the reason to give the client, if the client did not stop by itself.
func (c *conn) readAll() *model.Error {
	for c.queue.awaitRoom() {
		frame, err := c.transport.read()
		if err != nil {
			return model.RefusalIn(err)
		}
		if frame = bytes.TrimSpace(frame); len(frame) > 0 {
			c.handle(frame)
		}
	}
	return nil
}

// checkSession ends the connection, and reports false, unless its session is known to stand.
func (c *conn) checkSession(ctx context.Context) bool {
	token := c.token.Load()
	if token == nil {
		return true
	}
	_, err := c.Accounts.Authenticate(ctx, *token)
	if err != nil {
		c.endFor(err)
	}
	return err == nil
}

// endFor ends a connection that can't go on after err.
func (c *conn) endFor(err error) {
	if refusal := model.RefusalIn(err); refusal != nil {
		c.end(model.Unauthorized.Errorf("%s", refusal.Detail))
		return
	}
	c.warn("serving a connection", err)
	c.end(errOverloaded)
}

// finish is [conn.end] once everything that the client has asked is answered.
func (c *conn) finish(reason *model.Error) {
	c.handling.Lock()
	defer c.handling.Unlock()
	c.unacked.Wait()
	c.end(reason)
}

// end makes a bye, if there is a reason, the last frame. It never waits.
func (c *conn) end(reason *model.Error) {
	if reason == nil {
		c.queue.close(nil, false)
		return
	}
	bye := encode(refusalFrame{header{Op: "bye"}, reason.Code, reason.Detail})
	if c.queue.close(bye, reason == errSlow || reason.Code == model.Unauthorized) {
		c.metrics.byes.WithLabelValues(string(reason.Code)).Inc()
	}
}

// deliver queues frames that the client did not ask for. A client that can't keep up is cut off.
func (c *conn) deliver(lines []byte) {
	if !c.queue.pushLive(lines, int(c.QueueBytes)) {
		c.end(errSlow)
	}
}

// reply queues the answer to a request.
func reply[F any](c *conn, frame F) error {
	c.queue.pushAnswer(encode(frame))
	return nil
}

// depart gives up the connection's seats. Its user stays a member.
func (c *conn) depart() {
	c.seating.Lock()
	rooms := slices.Collect(maps.Keys(c.seats))
	c.seats = nil
	c.seating.Unlock()
	for _, name := range rooms {
		c.vacate(name)
	}
	if c.user != 0 {
		c.removeDevice(c)
		c.unsubscribe()
	}
}
