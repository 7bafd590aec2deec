// Package client is the Go client of Kith. It imports none of the server's code.
//
//	kith := client.New("http://127.0.0.1:8080")
//	login, err := kith.LogIn(ctx, client.Credentials{Login: "ada", Password: password})
//	ada := kith.As(login.Token)
//	post, err := ada.Publish(ctx, client.Draft{Text: "Hello"})
package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// An ID names a user, a post or any other thing. Of two ids, the greater is the newer.
type ID int64

func (id ID) String() string { return strconv.FormatInt(int64(id), 10) }

// MarshalText makes ids strings in JSON.
func (id ID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

// UnmarshalText reverses [ID.MarshalText].
func (id *ID) UnmarshalText(text []byte) error {
	n, err := strconv.ParseInt(string(text), 10, 64)
	*id = ID(n)
	return err
}

// A Client calls Kith as one caller. It is safe for concurrent use.
type Client struct {
	BaseURL string
	// Token is a session's token, or the server key. It is empty for signing up and logging in.
	Token string
	HTTP  *http.Client

	idempotencyKey string
}

// New returns a client without a token.
func New(baseURL string) *Client {
	return &Client{BaseURL: strings.TrimSuffix(baseURL, "/"), HTTP: http.DefaultClient}
}

// As returns a client that calls with the given token or server key.
func (c Client) As(token string) *Client {
	c.Token = token
	return &c
}

// Once returns a client for one write, which acts once however often it is retried within a day.
func (c Client) Once(idempotencyKey string) *Client {
	c.idempotencyKey = idempotencyKey
	return &c
}

// An Error is a refusal by the server.
type Error struct {
	Status int    `json:"status"`
	Code   string `json:"code"`
	Detail string `json:"detail"`
	// RetryAfter is set with the statuses 429 and 503.
	RetryAfter time.Duration `json:"-"`
}

func (e *Error) Error() string {
	if e.Status == 0 { // chat has no statuses
		return fmt.Sprintf("kith: %s: %s", e.Code, e.Detail)
	}
	return fmt.Sprintf("kith: %d %s: %s", e.Status, e.Code, e.Detail)
}

// Code returns the stable code of a refusal, such as "not_found", or "" for any other error.
func Code(err error) string {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return refusal.Code
	}
	return ""
}

// none stands for a body that a call does not have.
type none struct{}

func (c *Client) request(ctx context.Context, method, path string, body io.Reader) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, method, c.BaseURL+path, body)
	if err != nil {
		return nil, err
	}
	if c.Token != "" {
		req.Header.Set("Authorization", "Bearer "+c.Token)
	}
	if c.idempotencyKey != "" {
		req.Header.Set("Idempotency-Key", c.idempotencyKey)
	}
	if body != nil {
		req.Header.Set("Content-Type", "application/json")
	}
	return c.do(req)
}

// do turns a refusal into an error.
func (c *Client) do(req *http.Request) (*http.Response, error) {
	resp, err := c.HTTP.Do(req)
	if err != nil || resp.StatusCode < http.StatusBadRequest {
		return resp, err
	}
	defer resp.Body.Close()
	refusal := &Error{Status: resp.StatusCode, Detail: resp.Status}
	_ = json.NewDecoder(resp.Body).Decode(refusal) // a proxy's answer may not be a problem document
	if seconds, err := strconv.Atoi(resp.Header.Get("Retry-After")); err == nil {
		refusal.RetryAfter = time.Duration(seconds) * time.Second
	}
	return nil, refusal
}

func call[Out, In any](ctx context.Context, c *Client, method, path string, in In) (out Out, err error) {
	var body io.Reader
	if _, empty := any(in).(none); !empty {
		encoded, err := json.Marshal(in)
		if err != nil {
			return out, err
		}
		body = bytes.NewReader(encoded)
	}
	resp, err := c.request(ctx, method, path, body)
	if err != nil {
		return out, err
	}
	defer resp.Body.Close()
	answer, err := io.ReadAll(resp.Body)
	if err != nil || len(answer) == 0 {
		return out, err
	}
	err = json.Unmarshal(answer, &out)
	return out, err
}

func get[Out any](ctx context.Context, c *Client, path string) (Out, error) {
	return call[Out](ctx, c, http.MethodGet, path, none{})
}

func send[In any](ctx context.Context, c *Client, method, path string, in In) error {
	_, err := call[none](ctx, c, method, path, in)
	return err
}

func (c *Client) act(ctx context.Context, method, path string) error {
	return send(ctx, c, method, path, none{})
}
