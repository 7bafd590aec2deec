package httpapi

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"reflect"
	"regexp"
	"strconv"
	"sync"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/kith/kith/internal/model"
)

// A route is one operation. The same value drives its handling and its entry in the OpenAPI document.
type route struct {
	pattern, name, summary string
	endpoint
	who caller
	// status is that of success, if not 200 with a body or 204 without.
	status int
	// pageLimit, if set, makes the route take limit and cursor. idLimit makes it take ids.
	pageLimit, idLimit int
	// query documents any other query parameters, by name.
	query map[string]string
	// refusals are the codes that are particular to the route.
	refusals []model.Code
	// hasPassword keeps a fast hash of the body out of the store.
	hasPassword bool
	etag        bool

	// pathIDs names the path's wildcards, which are all ids.
	pathIDs   []string
	durations prometheus.ObserverVec
	// successes is the one of them that nearly every request wants.
	successes func() prometheus.Observer
}

var wildcard = regexp.MustCompile(`\{(\w+)\}`)

// complete fills in what follows from the rest of the route.
func (r *route) complete() {
	for _, match := range wildcard.FindAllStringSubmatch(r.pattern, -1) {
		r.pathIDs = append(r.pathIDs, match[1])
	}
	if r.status == 0 && r.out == nil {
		r.status = http.StatusNoContent
	}
	r.status = cmp.Or(r.status, http.StatusOK)
	r.successes = sync.OnceValue(func() prometheus.Observer { return r.durations.WithLabelValues(strconv.Itoa(r.status)) })
}

func (r *route) observe(status int, took time.Duration) {
	if status == r.status {
		r.successes().Observe(took.Seconds())
	} else {
		r.durations.WithLabelValues(strconv.Itoa(status)).Observe(took.Seconds())
	}
}

// A caller is who may use a route.
type caller int

const (
	aUser caller = iota
	anyone
	theServer
)

// The most that a page of people, or of anything else, may hold.
const (
	people = 1000
	things = 100
)

// An endpoint is a handler with the types of its bodies.
type endpoint struct {
	handle  func(context.Context, *call) error
	in, out reflect.Type
	// streams is the media type of a handler that reads or writes its body itself.
	streams string
}

// answers is an endpoint without a request body.
func answers[Out any](h func(context.Context, *call) (Out, error)) endpoint {
	return endpoint{out: reflect.TypeFor[Out](), handle: func(ctx context.Context, c *call) error {
		out, err := h(ctx, c)
		return encode(c, &out, err)
	}}
}

// does is an endpoint without bodies.
func does(h func(context.Context, *call) error) endpoint { return endpoint{handle: h} }

// takes is an endpoint without a response body.
func takes[In any](h func(context.Context, *call, *In) error) endpoint {
	registry := newSchemas()
	schema := registry.Schema(reflect.TypeFor[In](), false, "")
	return endpoint{in: reflect.TypeFor[In](), handle: func(ctx context.Context, c *call) error {
		in := new(In)
		if err := decode(c.body, registry, schema, in); err != nil {
			return err
		}
		return h(ctx, c, in)
	}}
}

// exchanges is an endpoint with both bodies.
func exchanges[In, Out any](h func(context.Context, *call, *In) (Out, error)) endpoint {
	e := takes(func(ctx context.Context, c *call, in *In) error {
		out, err := h(ctx, c, in)
		return encode(c, &out, err)
	})
	e.out = reflect.TypeFor[Out]()
	return e
}

// decode reads a body as JSON whatever its Content-Type says, and an empty one as an empty object.
func decode[In any](body []byte, registry huma.Registry, schema *huma.Schema, into *In) error {
	if len(bytes.TrimSpace(body)) == 0 {
		body = []byte("{}")
	}
	if err := checkShape(body); err != nil {
		return err
	}
	if len(body) > int(smallBody) {
		decodingLarge.Lock()
		defer decodingLarge.Unlock()
	}
	var parsed any
	if err := json.Unmarshal(body, &parsed); err != nil {
		return model.BadRequest.Errorf("the body is not valid JSON: %v", err)
	}
	var result huma.ValidateResult
	huma.Validate(registry, schema, huma.NewPathBuffer([]byte("body"), len("body")), huma.ModeWriteToServer, parsed, &result)
	if detail, ok := errors.AsType[*huma.ErrorDetail](errors.Join(result.Errors...)); ok {
		// The value is left out, since it may be a password.
		return model.Invalid.Errorf("%.200s: %s", detail.Location, detail.Message)
	}
	err := json.Unmarshal(body, into)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return model.Invalid.Errorf("body.%s: expected %s", mismatch.Field, mismatch.Type)
	} else if err != nil {
		return model.Invalid.Errorf("body: %v", err)
	}
	return nil
}

// onID is an endpoint by which the caller acts on whatever the path names.
func onID(act func(ctx context.Context, me, id model.ID) error) endpoint {
	return does(func(ctx context.Context, c *call) error { return act(ctx, c.me.ID, c.id) })
}

// listsOfID is an endpoint by which the caller reads a list of whatever the path names.
func listsOfID[T, Row any](list func(ctx context.Context, me, id model.ID, w model.Window) (model.Page[Row], error), shape func(Row) T) endpoint {
	// A page's items are done with once they are encoded, and are much of what a read allocates.
	spare := sync.Pool{New: func() any { return new(List[T]) }}
	return endpoint{out: reflect.TypeFor[List[T]](), handle: func(ctx context.Context, c *call) error {
		page, err := list(ctx, c.me.ID, c.id, c.window)
		out := spare.Get().(*List[T])
		defer spare.Put(out)
		*out = listInto(out.Items, c, page, shape)
		return encode(c, out, err)
	}}
}

// listsOwn is an endpoint by which the caller reads a list of their own.
func listsOwn[T, Row any](list func(ctx context.Context, me model.ID, w model.Window) (model.Page[Row], error), shape func(Row) T) endpoint {
	return listsOfID(func(ctx context.Context, me, _ model.ID, w model.Window) (model.Page[Row], error) {
		return list(ctx, me, w)
	}, shape)
}
