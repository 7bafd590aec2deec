package main

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

const connections = 32

// A connection speaks just enough HTTP. The standard client costs more than the server does, and
// so could not keep it busy.
type connection struct {
	net.Conn
	*rand.Rand
	replies       *bufio.Reader
	request, body []byte
	received      int
}

// An operation is one unit of load, of one request or more.
type operation func(*connection) error

// call sends a request, and checks that it succeeded with an answer that contains want.
func (c *connection) call(method, path, token, body, want string) error {
	c.request = c.request[:0]
	for _, part := range [...]string{
		method, " ", path, " HTTP/1.1\r\nHost: kith\r\nAuthorization: Bearer ", token, "\r\nContent-Length: ", strconv.Itoa(len(body)), "\r\n\r\n", body,
	} {
		c.request = append(c.request, part...)
	}
	if _, err := c.Write(c.request); err != nil {
		return err
	}
	succeeded, length := false, 0
	for {
		line, err := c.replies.ReadSlice('\n')
		if err != nil {
			return err
		}
		if line = bytes.TrimSpace(line); len(line) == 0 {
			break
		}
		succeeded = succeeded || bytes.HasPrefix(line, []byte("HTTP/1.1 2"))
		if digits, found := bytes.CutPrefix(line, []byte("Content-Length: ")); found {
			if length, err = strconv.Atoi(string(digits)); err != nil {
				return err
			}
		}
	}
	c.body = slices.Grow(c.body[:0], length)[:length]
	if _, err := io.ReadFull(c.replies, c.body); err != nil {
		return err
	}
	if c.received += length; !succeeded || !bytes.Contains(c.body, []byte(want)) {
		return fmt.Errorf("%s %s answered %.300s", method, path, c.body)
	}
	return nil
}

// A load runs an operation over many connections, for a time or a count, whichever ends first.
type load struct {
	addr     string
	op       operation
	duration time.Duration
	limit    int64
	// rate, if set, starts operations on a fixed schedule, and times each from when it was due.
	rate float64
}

// A tally is what a load did.
type tally struct {
	operations, bytes int
	elapsed           time.Duration
	latencies         []time.Duration
}

// seeds differ between loads, so that no round repeats another's requests, but not between runs.
var seeds atomic.Uint64

func (l load) run(ctx context.Context) (total tally, err error) {
	var (
		mu    sync.Mutex
		begun atomic.Int64
	)
	group, ctx := errgroup.WithContext(ctx)
	started := time.Now()
	for range connections {
		group.Go(func() error {
			conn, err := new(net.Dialer).DialContext(ctx, "tcp", l.addr)
			if err != nil {
				return err
			}
			defer conn.Close()
			c := &connection{Conn: conn, Rand: rand.New(rand.NewPCG(seeds.Add(1), 0)), replies: bufio.NewReaderSize(conn, 64<<10)}
			own, err := l.drive(ctx, c, started, &begun)
			mu.Lock()
			defer mu.Unlock()
			total.operations, total.bytes = total.operations+own.operations, total.bytes+c.received
			total.latencies = append(total.latencies, own.latencies...)
			return err
		})
	}
	err = group.Wait()
	total.elapsed = time.Since(started)
	return total, err
}

func (l load) drive(ctx context.Context, c *connection, started time.Time, begun *atomic.Int64) (t tally, err error) {
	for ctx.Err() == nil {
		n, due := begun.Add(1), time.Now()
		if l.rate > 0 {
			due = started.Add(time.Duration(float64(n) / l.rate * float64(time.Second)))
		}
		if due.Sub(started) > l.duration || l.limit > 0 && n > l.limit {
			return t, nil
		}
		time.Sleep(time.Until(due))
		if err := l.op(c); err != nil {
			return t, err
		}
		if t.operations++; l.rate > 0 {
			t.latencies = append(t.latencies, time.Since(due))
		}
	}
	return t, ctx.Err()
}
