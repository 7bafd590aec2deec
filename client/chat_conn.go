package client

import (
	"bufio"
	"context"
	"crypto/tls"
	"encoding/json"
	"net"
	"net/http"
	"strings"

	"github.com/coder/websocket"
)

// A ChatConn is one connection to chat, frame by frame. Most programs want a [Chat] instead.
// One goroutine may send while another receives.
type ChatConn struct {
	net.Conn
	// Either lines or ws is set.
	lines *bufio.Reader
	ws    *websocket.Conn
}

// DialChat connects to HOST:PORT over TCP, or to a ws:// or wss:// URL. secure may be nil, and
// otherwise turns TLS on for TCP.
func DialChat(ctx context.Context, addr string, secure *tls.Config) (_ *ChatConn, err error) {
	c := new(ChatConn)
	switch {
	case strings.Contains(addr, "://"):
		transport := &http.Transport{TLSClientConfig: secure, Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true}
		//nolint:bodyclose // the library owns the body
		if c.ws, _, err = websocket.Dial(ctx, addr, &websocket.DialOptions{HTTPClient: &http.Client{Transport: transport}}); err == nil {
			c.Conn = websocket.NetConn(context.Background(), c.ws, websocket.MessageText)
		}
		return c, err
	case secure != nil:
		c.Conn, err = (&tls.Dialer{Config: secure}).DialContext(ctx, "tcp", addr)
	default:
		c.Conn, err = new(net.Dialer).DialContext(ctx, "tcp", addr)
	}
	c.lines = bufio.NewReader(c.Conn)
	return c, err
}

// Send writes a frame.
func (c *ChatConn) Send(f Frame) error {
	encoder := json.NewEncoder(c)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(f)
}

// Receive waits for the next frame.
func (c *ChatConn) Receive() (f Frame, err error) {
	var encoded []byte
	if c.ws != nil {
		_, encoded, err = c.ws.Read(context.Background())
	} else {
		encoded, err = c.lines.ReadBytes('\n')
	}
	if err == nil {
		err = json.Unmarshal(encoded, &f)
	}
	return f, err
}

// Close disconnects at once.
func (c *ChatConn) Close() error {
	if c.ws != nil {
		return c.ws.CloseNow()
	}
	return c.Conn.Close()
}
