package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
)

// A connection speaks just enough HTTP. The standard client costs more than the server does, and
// so could not keep it busy.
type connection struct {
	net.Conn
	*rand.Rand
	replies *bufio.Reader
	// answer is the last body, and received is the length of them all.
	sending, answer []byte
	received        int
	// retryAfter is the seconds that the last refusal asked for.
	retryAfter int
}

// seeds differ between connections, so that no round repeats another's requests, but not between runs.
var seeds atomic.Uint64

func dial(ctx context.Context, addr string) (*connection, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", addr)
	return &connection{Conn: conn, Rand: rand.New(rand.NewPCG(seeds.Add(1), 0)), replies: bufio.NewReaderSize(conn, 32<<10)}, err
}

func pick[T any](c *connection, from []T) T { return from[c.IntN(len(from))] }

// A request fills in a route. id and subID replace its first and second {wildcards}.
type request struct{ token, id, subID, body string }

var errShed = errors.New("refused with 503")

// call sends a request, and checks that it succeeded with an answer that contains want.
func (c *connection) call(route string, r request, want string) error {
	status, length, err := c.send(route, r)
	if err != nil {
		return err
	}
	c.answer = slices.Grow(c.answer[:0], length)[:length]
	if _, err := io.ReadFull(c.replies, c.answer); err != nil {
		return err
	}
	switch c.received += length; {
	case status == 503:
		return fmt.Errorf("%s: %w: %s", route, errShed, c.answer)
	case status/100 != 2 || !bytes.Contains(c.answer, []byte(want)):
		return fmt.Errorf("%s answered %d %.300s", route, status, c.answer)
	}
	return nil
}

// send returns once it has read the head of the answer.
func (c *connection) send(route string, r request) (status, length int, err error) {
	c.sending = c.sending[:0]
	for _, value := range [...]string{r.id, r.subID} {
		if before, rest, found := strings.Cut(route, "{"); found {
			c.sending = append(append(c.sending, before...), value...)
			_, route, _ = strings.Cut(rest, "}")
		}
	}
	for _, part := range [...]string{route, " HTTP/1.1\r\nHost: kith\r\nAuthorization: Bearer ", r.token, "\r\nContent-Length: ", strconv.Itoa(len(r.body)), "\r\n\r\n", r.body} {
		c.sending = append(c.sending, part...)
	}
	_, err = c.Write(c.sending)
	for err == nil {
		var line []byte
		if line, err = c.replies.ReadSlice('\n'); len(line) <= len("\r\n") {
			break
		}
		if rest, found := bytes.CutPrefix(line, []byte("HTTP/1.1 ")); found {
			status, err = strconv.Atoi(string(rest[:3]))
		} else if rest, found := bytes.CutPrefix(line, []byte("Content-Length: ")); found {
			length, err = strconv.Atoi(string(bytes.TrimSpace(rest)))
		} else if rest, found := bytes.CutPrefix(line, []byte("Retry-After: ")); found {
			c.retryAfter, err = strconv.Atoi(string(bytes.TrimSpace(rest)))
		}
	}
	return status, length, err
}

// field returns the first text of that name in a JSON answer.
func field(answer []byte, name string) string {
	_, rest, _ := bytes.Cut(answer, []byte(`"`+name+`":"`))
	value, _, _ := bytes.Cut(rest, []byte(`"`))
	return string(value)
}
