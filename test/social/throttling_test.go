package social

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/kith/kith/client"
	. "github.com/kith/kith/internal/kithtest"
)

func TestThrottling(t *testing.T) {
	settings := []string{"KITH_RATELIMIT_ENABLED", "true", "KITH_RATELIMIT_PER_ADDRESS", "1000", "KITH_TRUSTED_PROXIES", "127.0.0.0/8"}
	scenarios(t, settings, map[string]scenario{
		"guessing reveals no account":                    guessingRevealsNothing,
		"guesses from many addresses add up":             guessesAddUp,
		"right passwords cost nothing":                   rightPasswords,
		"a stolen session can't guess the password":      guessingByChange,
		"an idempotency key is no way round the limit":   guessingByKey,
		"a user can look up only so many contacts a day": lookupLimit,
	})
}

const guessesPerAddress, guessesPerLogin = 10, 100

// guess logs in through the proxy, for a client at the address 192.0.2.host.
func guess(t *testing.T, kith *Node, host int, login, password string) reply {
	body := fmt.Sprintf(`{"login": %q, "password": %q}`, login, password)
	return raw(t, kith.Anyone, "POST /v1/sessions", body, "X-Forwarded-For", fmt.Sprint("192.0.2.", host))
}

func guessingRevealsNothing(t *testing.T, kith *Node) {
	held, free := signUp(t, kith.API), Unique("nobody")
	for i := range guessesPerAddress + 1 {
		want := http.StatusUnauthorized
		if i == guessesPerAddress {
			want, held, free = http.StatusTooManyRequests, strings.ToUpper(held), strings.ToUpper(free)
		}
		a, b := guess(t, kith, 1, held, "wrong"), guess(t, kith, 1, free, "wrong")
		Equal(t, "the statuses", [2]int{a.status, b.status}, [2]int{want, want})
		Equal(t, "the answer for a name that is held", a.body, b.body)
		Equal(t, "having Retry-After", a.header.Get("Retry-After") != "", i == guessesPerAddress)
	}
	Equal(t, "the right password from that address", guess(t, kith, 1, held, password).status, http.StatusTooManyRequests)
	Equal(t, "the right password from another", guess(t, kith, 2, held, password).status, http.StatusCreated)
}

func guessesAddUp(t *testing.T, kith *Node) {
	p, user := member(t, kith.API, "target")
	for i := range guessesPerLogin {
		Equal(t, "a guess", guess(t, kith, i, user.Username, "wrong").status, http.StatusUnauthorized)
		guess(t, kith, i, p.ID.String(), "wrong")
	}
	Equal(t, "one more, from a new address", guess(t, kith, 200, user.Username, password).status, http.StatusTooManyRequests)
	// Strangers can't keep the owner from changing the password, even by logging in as their id.
	Check(t, p.ChangePassword(t.Context(), password, "battery staple"))
}

func rightPasswords(t *testing.T, kith *Node) {
	name := signUp(t, kith.API)
	for range guessesPerAddress + 1 {
		Check(t, tryLogIn(t, kith.Anyone, name, password))
	}
}

func guessingByChange(t *testing.T, kith *Node) {
	p, _ := member(t, kith.API, "p")
	for range guessesPerAddress {
		Refused(t, p.ChangePassword(t.Context(), "wrong", "battery staple"), "bad_credentials")
	}
	Refused(t, p.ChangePassword(t.Context(), password, "battery staple"), "rate_limited")
}

// A replay succeeds only with the first request's password, and never reaches the login itself.
func guessingByKey(t *testing.T, kith *Node) {
	name, keyed := signUp(t, kith.API), kith.Anyone.Once(Unique("key"))
	Check(t, tryLogIn(t, keyed, name, password))
	for range guessesPerAddress {
		Refused(t, tryLogIn(t, keyed, name, "wrong"), "idempotency_key_reused")
	}
	Refused(t, tryLogIn(t, keyed, name, password), "rate_limited")
}

func lookupLimit(t *testing.T, kith *Node) {
	p, book := kith.Person(t, "p"), client.Contacts{Emails: slices.Repeat([]string{"nobody@example.com"}, 1000)}
	for range 5 {
		Must(p.LookUp(t.Context(), book))(t)
	}
	book.Emails = book.Emails[:1]
	Refused(t, Err(p.LookUp(t.Context(), book)), "rate_limited")
	Must(kith.Person(t, "other").LookUp(t.Context(), book))(t)
}

// exhaust repeats a call until it is refused for its rate, which must be after its burst of ten.
func exhaust(t *testing.T, call func(i int) reply) {
	t.Helper()
	for i := range 500 {
		if r := call(i); r.status == http.StatusTooManyRequests {
			if i < 10 || r.header.Get("Retry-After") == "" {
				t.Fatalf("call %d was refused with the headers %v", i, r.header)
			}
			return
		}
	}
	t.Fatal("no call was refused")
}

func TestRateLimitsAreForEachUserAndAddress(t *testing.T) {
	Each(t, func(t *testing.T, b Backend) {
		b = b.With("KITH_RATELIMIT_ENABLED", "true", "KITH_RATELIMIT_PER_USER", "1", "KITH_RATELIMIT_PER_ADDRESS", "1")
		via := func(kith *Node, hops string) reply {
			return raw(t, kith.Anyone, "GET /v1/me", "", "X-Forwarded-For", hops)
		}

		t.Run("without trusted proxies", func(t *testing.T) {
			kith := b.Start(t)
			busy, quiet := kith.Person(t, "busy"), kith.Person(t, "quiet")
			exhaust(t, func(int) reply { return raw(t, busy.Client, "GET /v1/me", "") })
			exhaust(t, func(i int) reply { return via(kith, fmt.Sprintf("2001:db8:%x::1", i)) })
			Equal(t, "another user at that address", live(t, quiet.Client), []bool{true})
		})

		t.Run("behind trusted proxies", func(t *testing.T) {
			kith := b.With("KITH_TRUSTED_PROXIES", "127.0.0.0/8,10.0.0.0/8").Start(t)
			// Each is a client of its own, with a whole burst, and none escapes by varying its header.
			for _, hops := range []string{"2001:db8:%x::1, 192.0.2.1", "192.0.2.2, 10.0.%d.1", "192.0.2.3:1%d", "[2001:db8:0:1::%x]:443", "2001:db8::%x"} {
				exhaust(t, func(i int) reply { return via(kith, fmt.Sprintf(hops, i%256)) })
			}
		})
	})
}

func TestRequestsPastTheLimitInFlightAreShed(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		kith := backend.With("KITH_MAX_IN_FLIGHT", "1").Start(t)
		a, b := kith.Person(t, "a"), kith.Person(t, "b")
		waits := map[string]bool{}
		Check(t, overtake(t, kith, "pairs", func() error { return a.Follow(t.Context(), b.ID) }, func() {
			for range 100 {
				refusal := raw(t, b.Client, "GET /v1/me", "")
				Equal(t, "the status", refusal.status, http.StatusServiceUnavailable)
				waits[refusal.header.Get("Retry-After")] = true
			}
		}))
		Equal(t, "the waits that were asked for", waits, map[string]bool{"1": true, "2": true, "3": true})
		Equal(t, "the status once there is room", raw(t, b.Client, "GET /v1/me", "").status, http.StatusOK)
	})
}
