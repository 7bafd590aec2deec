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
	RateLimits
	users     *otter.Cache[model.ID, *rate.Limiter]
	addresses *otter.Cache[netip.Addr, *rate.Limiter]
}

func newLimiter(limits RateLimits) *limiter {
	return &limiter{
		limits,
		otter.Must(&otter.Options[model.ID, *rate.Limiter]{MaximumSize: bucketsKept}),
		otter.Must(&otter.Options[netip.Addr, *rate.Limiter]{MaximumSize: bucketsKept}),
	}
}

func (l *limiter) allowUser(user model.ID) error {
	return allow(l.Enabled, l.users, user, l.PerUser, "user")
}

func (l *limiter) allowAddress(addr netip.Addr) error {
	return allow(l.Enabled, l.addresses, addr, l.PerAddress, "address")
}

func allow[K comparable](enabled bool, buckets *otter.Cache[K, *rate.Limiter], key K, perSecond int, per string) error {
	if !enabled {
		return nil
	}
	bucket, _ := buckets.ComputeIfAbsent(key, func() (*rate.Limiter, bool) {
		return rate.NewLimiter(rate.Limit(perSecond), perSecond*burstSeconds), false
	})
	if bucket.Allow() {
		return nil
	}
	refusal := model.RateLimited.Errorf("too many requests: the limit is %d a second for each %s", perSecond, per)
	refusal.RetryAfter = time.Second
	return refusal
}
