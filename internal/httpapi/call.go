package httpapi

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"runtime/debug"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/kith/kith/internal/account"
	"github.com/kith/kith/internal/model"
)

// A call is one request, parsed as its route declares, and its answer.
type call struct {
	w http.ResponseWriter
	r *http.Request
	// me is the caller, on a route for users, and token is what they came with.
	me    account.Caller
	token string

	// id and subID are the path's first and second wildcards.
	id, subID model.ID
	query     url.Values
	window    model.Window
	ids       []model.ID
	body      []byte
	cursors   cursors
	// releaseBody is set if the body holds some of the memory for large ones.
	releaseBody func()

	deadline lazyDeadline
	answer   answer
}

// An answer is held back until it is whole, so that it can be replayed, tagged or replaced.
type answer struct {
	// Status is zero once a handler has written to the client itself.
	Status int
	Cookie string
	Body   *bytes.Buffer
}

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func (s *Server) serve(route *route, w http.ResponseWriter, r *http.Request) {
	started := time.Now()
	c := &call{w: w, r: r, cursors: s.cursors, answer: answer{Status: route.status, Body: buffers.Get().(*bytes.Buffer)}}
	if s.watches() {
		defer s.watch(c)()
	}
	if err := s.run(route, c); err != nil {
		s.refuse(c, err)
	} else if route.etag {
		c.tag()
	}
	c.send()
	if c.answer.Status != 0 {
		route.observe(c.answer.Status, time.Since(started))
	}
	c.answer.Body.Reset()
	buffers.Put(c.answer.Body)
}

func (s *Server) run(route *route, c *call) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	ctx, reads := c.r.Context(), c.r.Method == http.MethodGet || c.r.Method == http.MethodHead
	if !reads {
		// Finishing a write is cheaper than having the relay pick it up when the client hangs up.
		ctx = context.WithoutCancel(ctx)
	}
	if route.in != nil {
		defer func() {
			if c.releaseBody != nil {
				c.releaseBody()
			}
		}()
		if err := s.readBody(ctx, route, c); err != nil {
			return err
		}
	}
	c.deadline.parent, c.deadline.at = ctx, time.Now().Add(deadline)
	ctx = &c.deadline
	defer c.deadline.release()
	if route.streams == "" {
		defer s.inFlight.Add(-1)
		if s.inFlight.Add(1) > int64(s.MaxInFlight) {
			return overloaded()
		}
	}

	if err := s.admit(ctx, route, c); err != nil {
		return err
	}
	if err := c.parse(route); err != nil {
		return err
	}
	if key := c.r.Header.Get("Idempotency-Key"); key != "" && !reads && route.streams == "" {
		return s.once(ctx, route, c, key)
	}
	return route.handle(ctx, c)
}

// overloaded asks for a wait of one to three seconds. Each refusal costs something too, and
// those who are refused together should not come back together.
func overloaded() error {
	return &model.Error{Code: model.Unavailable, Detail: "the server is overloaded", RetryAfter: rand.N(3 * time.Second)}
}

func (c *call) parse(route *route) (err error) {
	for i, name := range route.pathIDs {
		if *[...]*model.ID{&c.id, &c.subID}[i], err = model.ParseID(c.r.PathValue(name)); err != nil {
			return err
		}
	}
	if c.r.URL.RawQuery != "" {
		if c.query, err = url.ParseQuery(c.r.URL.RawQuery); err != nil {
			return model.BadRequest.Errorf("the query is malformed: %v", err)
		}
	}
	if route.pageLimit > 0 {
		if c.window, err = c.parseWindow(route.pageLimit); err != nil {
			return err
		}
	}
	if route.idLimit > 0 {
		c.ids, err = parseIDs(strings.Join(c.query["ids"], ","), route.idLimit)
	}
	return err
}

// parseIDs keeps the order of the ids, and drops repeats.
func parseIDs(list string, limit int) (ids []model.ID, err error) {
	seen := map[model.ID]bool{}
	for text := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || r == ' ' }) {
		id, err := model.ParseID(text)
		if err != nil {
			return nil, err
		}
		if !seen[id] {
			seen[id], ids = true, append(ids, id)
		}
		if len(ids) > limit {
			return nil, model.Invalid.Errorf("ids takes at most %d ids", limit)
		}
	}
	return ids, nil
}

// tag gives the answer an ETag, and empties it if the client has it already.
func (c *call) tag() {
	tag := strconv.Quote(strconv.FormatUint(xxhash.Sum64(c.answer.Body.Bytes()), 36))
	c.w.Header().Set("ETag", tag)
	if strings.Contains(c.r.Header.Get("If-None-Match"), tag) {
		c.answer.Status = http.StatusNotModified
		c.answer.Body.Reset()
	}
}

var (
	jsonType    = []string{"application/json"}
	problemType = []string{"application/problem+json"}
	// Answers depend on who asks and when, so no cache may reuse one without asking again.
	revalidate = []string{"private, no-cache"}
)

func (c *call) send() {
	a, header := &c.answer, c.w.Header()
	if a.Status == 0 {
		return
	}
	if a.Cookie != "" {
		header.Set("Set-Cookie", a.Cookie)
	}
	if a.Body.Len() > 0 {
		if header["Content-Type"] = jsonType; a.Status >= http.StatusBadRequest {
			header["Content-Type"] = problemType
		}
		header["Content-Length"], header["Cache-Control"] = []string{strconv.Itoa(a.Body.Len())}, revalidate
	}
	c.w.WriteHeader(a.Status)
	writeBody(c.w, c.r, a.Body.Bytes())
}

// origin is the scheme and host by which the client reached the API.
func (s *Server) origin(c *call) string {
	scheme := "http://"
	if c.r.TLS != nil || c.r.Header.Get("X-Forwarded-Proto") == "https" {
		scheme = "https://"
	}
	return cmp.Or(s.PublicURL, scheme+c.r.Host)
}
