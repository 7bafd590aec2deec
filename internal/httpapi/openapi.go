package httpapi

import (
	"encoding/json"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"

	"github.com/kith/kith/internal/model"
)

// idText stands in for model.ID in schemas.
type idText string

func (idText) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeString, Pattern: "^0*[1-9][0-9]{0,18}$", PatternDescription: "an id, which is a positive decimal number in a string"}
}

func newSchemas() huma.Registry {
	registry := huma.NewMapRegistry("#/components/schemas/", huma.DefaultSchemaNamer)
	registry.RegisterTypeAlias(reflect.TypeFor[model.ID](), reflect.TypeFor[idText]())
	return registry
}

// A document is the OpenAPI description of the routes that were added to it.
type document struct{ huma.OpenAPI }

func newDocument() *document {
	return &document{huma.OpenAPI{
		OpenAPI: "3.1.0",
		Info:    &huma.Info{Title: "Kith", Version: "1", License: &huma.License{Name: "Apache-2.0", Identifier: "Apache-2.0"}},
		Components: &huma.Components{
			Schemas: newSchemas(),
			SecuritySchemes: map[string]*huma.SecurityScheme{
				"token":     {Type: "http", Scheme: "bearer", Description: "A session's token."},
				"cookie":    {Type: "apiKey", In: "cookie", Name: cookieName},
				"serverKey": {Type: "http", Scheme: "bearer", Description: "The value of KITH_ADMIN_KEY."},
			},
		},
	}}
}

// A heading groups routes in the document.
type heading struct {
	title  string
	routes []*route
}

// describe keeps only the text of the document, since the collector would mark all its objects for ever.
func describe(headings []heading) http.HandlerFunc {
	encoded := sync.OnceValues(func() ([]byte, error) {
		d := newDocument()
		for _, heading := range headings {
			d.Tags = append(d.Tags, &huma.Tag{Name: heading.title})
			for _, r := range heading.routes {
				d.add(heading.title, r)
			}
		}
		return json.Marshal(&d.OpenAPI)
	})
	return func(w http.ResponseWriter, _ *http.Request) {
		body, err := encoded()
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		w.Header()["Content-Type"] = jsonType
		_, _ = w.Write(body) // a client that has gone needs no answer
	}
}

func (d *document) content(mediaType string, t reflect.Type) map[string]*huma.MediaType {
	return map[string]*huma.MediaType{mediaType: {Schema: d.Components.Schemas.Schema(t, true, "")}}
}

func (d *document) add(heading string, r *route) {
	method, path, _ := strings.Cut(r.pattern, " ")
	op := &huma.Operation{
		Method: method, Path: path, OperationID: r.name, Summary: r.summary, Tags: []string{heading},
		Parameters: parameters(r, method),
		Responses:  d.responses(r),
		Security: [...][]map[string][]string{
			aUser:     {{"token": {}}, {"cookie": {}}},
			anyone:    {},
			theServer: {{"serverKey": {}}},
		}[r.who],
	}
	switch stream := map[string]*huma.MediaType{r.streams: {}}; {
	case r.in != nil:
		required := len(d.Components.Schemas.Schema(r.in, false, "").Required) > 0
		op.RequestBody = &huma.RequestBody{Required: required, Content: d.content(jsonType[0], r.in)}
	case r.streams != "" && method == http.MethodGet:
		op.Responses[strconv.Itoa(r.status)].Content = stream
	case r.streams != "":
		op.RequestBody = &huma.RequestBody{Required: true, Content: stream}
	}
	d.AddOperation(op)
}

func parameters(r *route, method string) (all []*huma.Param) {
	id, text := idText("").Schema(nil), &huma.Schema{Type: huma.TypeString}
	for _, name := range r.pathIDs {
		all = append(all, &huma.Param{Name: name, In: "path", Required: true, Schema: id})
	}
	if r.pageLimit > 0 {
		limit := &huma.Schema{Type: huma.TypeInteger, Minimum: new(1.0), Maximum: new(float64(r.pageLimit)), Default: model.DefaultLimit}
		all = append(all,
			&huma.Param{Name: "limit", In: "query", Schema: limit},
			&huma.Param{Name: "cursor", In: "query", Schema: text, Description: "The next of the page before."})
	}
	if r.idLimit > 0 {
		all = append(all, &huma.Param{Name: "ids", In: "query", Explode: new(false), Schema: &huma.Schema{Type: huma.TypeArray, Items: id, MaxItems: &r.idLimit}})
	}
	for _, name := range slices.Sorted(maps.Keys(r.query)) {
		all = append(all, &huma.Param{Name: name, In: "query", Schema: text, Description: r.query[name]})
	}
	if method != http.MethodGet && r.streams == "" {
		all = append(all, &huma.Param{Name: "Idempotency-Key", In: "header", Schema: text, Description: "Makes a repeat within a day act once."})
	}
	return all
}

func (d *document) responses(r *route) map[string]*huma.Response {
	problem, success := d.content(problemType[0], reflect.TypeFor[Problem]()), &huma.Response{Description: http.StatusText(r.status)}
	if r.out != nil {
		success.Content = d.content(jsonType[0], r.out)
	}
	all := map[string]*huma.Response{strconv.Itoa(r.status): success, "default": {Description: "A refusal.", Content: problem}}
	if r.etag {
		all["304"] = &huma.Response{Description: "The page still has the ETag in If-None-Match."}
	}
	for _, code := range r.refusals {
		status := strconv.Itoa(statusOf(code))
		if all[status] == nil {
			all[status] = &huma.Response{Description: "Codes include:", Content: problem}
		}
		all[status].Description += " `" + string(code) + "`"
	}
	return all
}
