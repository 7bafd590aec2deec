// Package httpapi is Kith's HTTP interface: its routes, their OpenAPI document, live events, and the
// one place where an error becomes a status. It holds no rules of its own.
package httpapi

import (
	"bytes"
	"context"
	"log/slog"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"github.com/kith/kith/internal/account"
	"github.com/kith/kith/internal/chat"
	"github.com/kith/kith/internal/feed"
	"github.com/kith/kith/internal/graph"
	"github.com/kith/kith/internal/media"
	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/internal/moderation"
	"github.com/kith/kith/internal/notify"
	"github.com/kith/kith/internal/presence"
	"github.com/kith/kith/internal/telemetry"
	"github.com/kith/kith/repo"
)

// Services are what the routes call.
type Services struct {
	Repo     *repo.Repo
	Accounts *account.Accounts
	Codes    *account.Codes
	Hasher   *account.Hasher
	Graph    *graph.Graph
	Presence *presence.Presence
	Feed     *feed.Feed
	Notifier *notify.Notifier
	Media    *media.Library
	Office   *chat.Office
	Reports  *moderation.Reports
	// Disk is nil if media are kept elsewhere.
	Disk *media.Disk
	// Secret is the same for every process of a deployment.
	Secret []byte
	// Backlog counts accepted work that is not yet delivered, apart from parked events.
	Backlog func(context.Context) (int, error)
}

// Options are the settings of the HTTP interface.
type Options struct {
	// AdminKey is the keys that each open /v1/admin. Without any, nothing does.
	AdminKey []model.Secret
	// PublicURL is the API's address as clients know it. Empty, it is taken from each request.
	PublicURL      string
	TrustedProxies []netip.Prefix
	CORS           CORS
	RateLimits     RateLimits
	// MaxInFlight is the number of requests under way past which more are refused with 503.
	MaxInFlight int
	// Chat is nil if another service has that role.
	Chat *chat.Server

	Log         *slog.Logger
	LogRequests bool
	Metrics     prometheus.Registerer
	// Tracer is nil if traces are off.
	Tracer *telemetry.Tracer
}

// A Server is an [http.Handler] of the whole API.
type Server struct {
	Services
	Options
	*http.ServeMux

	origins         *http.CrossOriginProtection
	limiter         *limiter
	cursors         cursors
	streams, bodies *shares
	inFlight        atomic.Int64
	// bodyMemory is shared by the large bodies.
	bodyMemory *semaphore.Weighted
	// outages keeps an outage from flooding the log.
	outages rate.Sometimes

	draining chan struct{}
	drain    func()
}

// New returns the API.
func New(services Services, options Options) *Server {
	s := &Server{
		Services: services, Options: options, ServeMux: http.NewServeMux(),
		origins:  http.NewCrossOriginProtection(),
		limiter:  newLimiter(options.RateLimits),
		cursors:  newCursors(services.Secret),
		streams:  newShares(),
		bodies:   newShares(),
		outages:  rate.Sometimes{Interval: time.Second},
		draining: make(chan struct{}),
	}
	s.bodyMemory = semaphore.NewWeighted(int64(max(largeBodies, s.Repo.Limits.BodyBytes)))
	s.drain = sync.OnceFunc(func() { close(s.draining) })

	durations := prometheus.NewHistogramVec(prometheus.HistogramOpts{
		Name:    "kith_http_request_duration_seconds",
		Help:    "Time to answer a request, by route and status.",
		Buckets: prometheus.ExponentialBuckets(0.00025, 4, 9),
	}, []string{"route", "status"})
	options.Metrics.MustRegister(durations)

	headings := []heading{
		{"Accounts", slices.Concat(s.accountRoutes(), s.codeRoutes())},
		{"Sessions", s.sessionRoutes()},
		{"Friends", slices.Concat(s.friendRoutes(), s.circleRoutes())},
		{"Follows", s.followRoutes()},
		{"Blocks and mutes", s.restrictionRoutes()},
		{"Relations", s.relationRoutes()},
		{"Posts", slices.Concat(s.postRoutes(), s.mediaRoutes())},
		{"Likes and comments", s.reactionRoutes()},
		{"Notifications", s.badgeRoutes()},
		{"Moderation", s.moderationRoutes()},
		{"Export", s.exportRoutes()},
		{"Admin", slices.Concat(s.adminRoutes(), s.adminUserRoutes(), s.adminChatRoutes())},
	}
	for _, heading := range headings {
		for _, r := range heading.routes {
			r.complete()
			r.durations = durations.MustCurryWith(prometheus.Labels{"route": r.pattern})
			s.HandleFunc(r.pattern, func(w http.ResponseWriter, req *http.Request) { s.serve(r, w, req) })
		}
	}
	s.HandleFunc("GET /openapi.json", describe(headings))
	s.routeChat()
	s.HandleFunc("/", s.unrouted)
	return s
}

// Drain ends the event streams, which would otherwise keep a shutdown waiting.
func (s *Server) Drain() { s.drain() }

// methods are those that routes have.
var methods = []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete}

func (s *Server) unrouted(w http.ResponseWriter, r *http.Request) {
	var allowed []string
	for _, method := range methods {
		if _, pattern := s.Handler(&http.Request{Method: method, URL: r.URL}); pattern != "/" {
			allowed = append(allowed, method)
		}
	}
	refusal := model.NotFound.Errorf("there is no such path: /openapi.json lists them")
	if len(allowed) > 0 {
		w.Header().Set("Allow", strings.Join(allowed, ", "))
		refusal = methodNotAllowed.Errorf("this path takes %s", strings.Join(allowed, ", "))
	}
	s.turnAway(w, r, refusal)
}

// turnAway refuses a request that no route serves.
func (s *Server) turnAway(w http.ResponseWriter, r *http.Request, refusal error) {
	c := &call{w: w, r: r, answer: answer{Status: http.StatusNotFound, Body: new(bytes.Buffer)}}
	if s.watches() {
		defer s.watch(c)()
	}
	s.refuse(c, refusal)
	c.send()
}
