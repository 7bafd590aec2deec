package httpapi

import (
	"net/netip"
	"time"

	"github.com/maypok86/otter/v2"
	"golang.org/x/time/rate"

	"github.com/kith/kith/internal/model"
)

// RateLimits are requests a second, on each API process, so that checking them costs no round trip.
// Ten seconds' worth may be spent at once.
type RateLimits struct {
	Enabled bool
	// PerAddress applies to requests that come without a valid token.
	PerUser, PerAddress int
}

const (
	burstSeconds = 10
	// bucketsKept bounds memory. A caller who is forgotten starts again with a full allowance.
	bucketsKept = 200_000
)

type limiter struct {
	allowUser    func(model.ID) error
	allowAddress func(netip.Addr) error
}

func newLimiter(limits RateLimits) *limiter {
	return &limiter{
		allowEach[model.ID](limits.Enabled, limits.PerUser, "user"),
		allowEach[netip.Addr](limits.Enabled, limits.PerAddress, "address"),
	}
}

// allowEach returns a check that keeps a token bucket for each key.
func allowEach[K comparable](enabled bool, perSecond int, per string) func(K) error {
	if !enabled {
		return func(K) error { return nil }
	}
	buckets := otter.Must(&otter.Options[K, *rate.Limiter]{MaximumSize: bucketsKept})
	refusal := model.RateLimited.Errorf("too many requests: the limit is %d a second for each %s", perSecond, per)
	refusal.RetryAfter = time.Second
	return func(key K) error {
		bucket, _ := buckets.ComputeIfAbsent(key, func() (*rate.Limiter, bool) {
			return rate.NewLimiter(rate.Limit(perSecond), perSecond*burstSeconds), false
		})
		if bucket.Allow() {
			return nil
		}
		return refusal
	}
}
