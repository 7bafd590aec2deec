package chat

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"net/netip"
	"sync"
	"time"

	"github.com/kith/kith/repo/store"
)

const (
	// idleBuffer is what each connection keeps for reading. Writing borrows a larger buffer.
	idleBuffer  = 1 << 10
	writeBuffer = 64 << 10
	// lingerTime is how long input is discarded after a bye. Closing a socket with unread input
	// resets it, and the client might never see the bye.
	lingerTime = time.Second
)

var writers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, writeBuffer) }}

// writeBatch sends all that fill writes, within writeTime.
func writeBatch(socket net.Conn, fill func(*bufio.Writer) error) error {
	w := writers.Get().(*bufio.Writer)
	defer writers.Put(w)
	defer w.Reset(nil)
	w.Reset(socket)
	if err := socket.SetWriteDeadline(time.Now().Add(writeTime)); err != nil {
		return err
	}
	if err := fill(w); err != nil {
		return err
	}
	return w.Flush()
}

func (s *Server) accept(ctx context.Context, listener net.Listener) {
	for failures := 0; ctx.Err() == nil; {
		socket, err := listener.Accept()
		if err != nil {
			// Such as running out of file descriptors, which passes.
			if failures++; store.Backoff(ctx, failures) == nil {
				s.warn("accepting a connection", err)
			}
			continue
		}
		failures = 0
		// Until the first frame, this bounds a TLS handshake, for which a bye would have to wait.
		_ = socket.SetDeadline(time.Now().Add(min(helloTime, s.IdleTimeout) + lingerTime))
		s.serve(&lineTransport{socket: socket, lines: newLineScanner(socket, int(s.Limits.FrameBytes))}, addressOf(socket), "")
	}
}

// addressOf counts an IPv6 client as its whole /64.
func addressOf(socket net.Conn) netip.Addr {
	peer, _ := netip.ParseAddrPort(socket.RemoteAddr().String()) // a TCP address always parses
	if addr := peer.Addr().Unmap(); !addr.Is6() {
		return addr
	}
	return netip.PrefixFrom(peer.Addr(), 64).Masked().Addr()
}

// newLineScanner splits at CR and at LF, so CRLF leaves an empty line. It fails with
// [bufio.ErrTooLong] on a line of more than limit bytes.
func newLineScanner(input io.Reader, limit int) *bufio.Scanner {
	lines := bufio.NewScanner(input)
	lines.Buffer(make([]byte, min(idleBuffer, limit+1)), limit+1)
	searched := 0
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		end := bytes.IndexAny(data[searched:], "\r\n")
		switch {
		case end >= 0:
			end, searched = end+searched, 0
			return end + 1, data[:end], nil
		case len(data) > limit:
			return 0, nil, bufio.ErrTooLong
		case atEOF && len(data) > 0:
			searched = 0
			return len(data), data, nil
		}
		searched = len(data)
		return 0, nil, nil
	})
	return lines
}

// A lineTransport is TCP, with or without TLS.
type lineTransport struct {
	socket net.Conn
	lines  *bufio.Scanner
	begun  sync.Once
}

func (t *lineTransport) read() ([]byte, error) {
	switch {
	case t.lines.Scan():
		t.begin()
		return t.lines.Bytes(), nil
	case errors.Is(t.lines.Err(), bufio.ErrTooLong):
		return nil, errTooLarge
	}
	return nil, io.EOF
}

// begin lifts the deadline of the handshake.
func (t *lineTransport) begin() { t.begun.Do(func() { _ = t.socket.SetReadDeadline(time.Time{}) }) }

func (t *lineTransport) write(chunks [][]byte) error {
	return writeBatch(t.socket, func(w *bufio.Writer) error {
		for _, chunk := range chunks {
			_, _ = w.Write(chunk) // Flush reports it
		}
		return nil
	})
}

// Nothing can be done about a failure to close.

func (t *lineTransport) hangUp() {
	t.begin()
	if half, ok := t.socket.(interface{ CloseWrite() error }); ok {
		_ = half.CloseWrite()
	}
	_ = t.socket.SetReadDeadline(time.Now().Add(lingerTime))
}

func (t *lineTransport) close() {
	_, _ = io.Copy(io.Discard, t.socket)
	t.abort()
}

func (t *lineTransport) abort() { _ = t.socket.Close() }
