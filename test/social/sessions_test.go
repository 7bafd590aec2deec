package social

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/kith/kith/client"
	. "github.com/kith/kith/internal/kithtest"
	"github.com/kith/kith/internal/model"
)

func TestSessions(t *testing.T) {
	scenarios(t, []string{"KITH_LIMITS_SESSIONS", "4"}, map[string]scenario{
		"a login replaces its device's session":              sameDevice,
		"the oldest session makes way at the limit":          sessionLimit,
		"one logs out one device or all":                     loggingOut,
		"a password change ends the other sessions":          passwordChange,
		"a login can't outlive a password change":            loginOvertaken,
		"the server key logs in a user without a password":   vouching,
		"the cookie works, but not for another site's pages": cookie,
	})
}

// live reports which of the clients are still logged in.
func live(t *testing.T, clients ...*client.Client) []bool {
	t.Helper()
	return model.Map(clients, func(c *client.Client) bool {
		_, err := c.Me(t.Context())
		if err != nil {
			Refused(t, err, "unauthorized")
		}
		return err == nil
	})
}

func signUp(t *testing.T, kith API) (username string) {
	t.Helper()
	return Must(kith.Anyone.SignUp(t.Context(), applicant("p")))(t).Username
}

func devices(t *testing.T, c *client.Client) (names []string) {
	t.Helper()
	for session, err := range c.Sessions().Items(t.Context(), 2) {
		Check(t, err)
		if session.Current {
			session.Device += " (current)"
		}
		names = append(names, session.Device)
	}
	return names
}

func sameDevice(t *testing.T, kith *Node) {
	name := signUp(t, kith.API)
	logins := model.Map([]string{"", "phone", "", "phone"}, func(device string) *client.Client { return logIn(t, kith.API, name, device) })
	Equal(t, "live sessions", live(t, logins...), []bool{true, false, true, true})
	Equal(t, "devices", devices(t, logins[3]), []string{"phone (current)", "", ""})
}

func sessionLimit(t *testing.T, kith *Node) {
	name := signUp(t, kith.API)
	logins := model.Map([]string{"a", "b", "c", "d", "e"}, func(device string) *client.Client { return logIn(t, kith.API, name, device) })
	Equal(t, "live sessions", live(t, logins...), []bool{false, true, true, true, true})
}

func loggingOut(t *testing.T, kith *Node) {
	ctx, name := t.Context(), signUp(t, kith.API)
	logins := model.Map([]string{"a", "b", "c", "d"}, func(device string) *client.Client { return logIn(t, kith.API, name, device) })
	newest := Must(logins[0].Sessions().All(ctx))(t)[0].ID

	Refused(t, kith.Person(t, "stranger").EndSession(ctx, newest), "not_found")
	Check(t, logins[0].EndSession(ctx, newest))
	Check(t, logins[0].LogOut(ctx))
	Equal(t, "live sessions", live(t, logins...), []bool{false, true, true, false})
	Check(t, logins[1].LogOutEverywhere(ctx))
	Equal(t, "live sessions after logging out everywhere", live(t, logins...), make([]bool, 4))
	Equal(t, "devices after a new login", devices(t, logIn(t, kith.API, name, "e")), []string{"e (current)"})
}

func passwordChange(t *testing.T, kith *Node) {
	ctx, name := t.Context(), signUp(t, kith.API)
	mine, thief := logIn(t, kith.API, name, "mine"), logIn(t, kith.API, name, "thief")
	Refused(t, mine.ChangePassword(ctx, "a wrong guess", "battery staple"), "bad_credentials")
	Refused(t, mine.ChangePassword(ctx, password, "short"), "invalid")
	Equal(t, "live sessions after refusals", live(t, mine, thief), []bool{true, true})

	Check(t, mine.ChangePassword(ctx, password, "battery staple"))
	Equal(t, "devices", devices(t, mine), []string{"mine (current)"})
	Refused(t, tryLogIn(t, kith.Anyone, name, password), "bad_credentials")
	Check(t, tryLogIn(t, kith.Anyone, name, "battery staple"))
	Equal(t, "live sessions", live(t, mine, thief), []bool{true, false})
	Check(t, mine.LogOutEverywhere(ctx))
	Equal(t, "the kept session after logging out everywhere", live(t, mine), []bool{false})
}

// The slow login has checked the old password. It must neither work, nor replace the session that
// its device has kept.
func loginOvertaken(t *testing.T, kith *Node) {
	ctx, name := t.Context(), signUp(t, kith.API)
	mine := logIn(t, kith.API, name, "phone")
	var slow client.Login
	Check(t, overtake(t, kith, "sessions", func() (err error) {
		slow, err = kith.Anyone.LogIn(ctx, client.Credentials{Login: name, Password: password, Device: "phone"})
		return err
	}, func() { Check(t, mine.ChangePassword(ctx, password, "battery staple")) }))
	Equal(t, "live sessions", live(t, mine, kith.Anyone.As(slow.Token)), []bool{true, false})
}

func vouching(t *testing.T, kith *Node) {
	ctx, user := t.Context(), client.NewUser{Username: Unique("vouched"), ExternalID: Unique("ext")}
	id := Must(kith.Admin.CreateUser(ctx, user))(t).ID
	for _, who := range []client.NewSession{{UserID: id}, {Username: strings.ToUpper(user.Username)}, {ExternalID: user.ExternalID}} {
		Equal(t, "who is logged in", kith.LogIn(t, who).ID, id)
	}
	Refused(t, tryLogIn(t, kith.Anyone, user.Username, ""), "bad_credentials")
	Refused(t, Err(kith.Admin.CreateSession(ctx, client.NewSession{UserID: id, Username: user.Username})), "invalid")
	Refused(t, Err(kith.Admin.CreateSession(ctx, client.NewSession{ExternalID: "nobody"})), "not_found")
	user.Username = Unique("twin")
	Refused(t, Err(kith.Admin.CreateUser(ctx, user)), "external_id_taken")
}

func cookie(t *testing.T, kith *Node) {
	browser, credentials := kith.Anyone, fmt.Sprintf(`{"login": %q, "password": %q}`, signUp(t, kith.API), password)
	cookieOf := func(r reply) *http.Cookie { return Must(http.ParseSetCookie(r.header.Get("Set-Cookie")))(t) }
	c := cookieOf(raw(t, browser, "POST /v1/sessions", credentials, "X-Forwarded-Proto", "https"))
	if !c.HttpOnly || !c.Secure || c.SameSite != http.SameSiteLaxMode {
		t.Fatalf("the cookie is open to scripts, plain HTTP or other sites: %v", c)
	}
	sent := c.Name + "=" + c.Value
	Equal(t, "a read", raw(t, browser, "GET /v1/me", "", "Cookie", sent).status, http.StatusOK)
	for from, want := range map[[2]string]int{
		{"Sec-Fetch-Site", "same-origin"}: http.StatusNoContent,
		{"Origin", browser.BaseURL}:       http.StatusNoContent,
		{"Sec-Fetch-Site", "same-site"}:   http.StatusForbidden,
		{"Sec-Fetch-Site", "cross-site"}:  http.StatusForbidden,
		{"Origin", "https://example.com"}: http.StatusForbidden,
		{"Origin", "null"}:                http.StatusForbidden,
	} {
		Equal(t, fmt.Sprint("a write with ", from), raw(t, browser, "POST /v1/me/heartbeat", "", "Cookie", sent, from[0], from[1]).status, want)
	}
	Equal(t, "another site's write with a token", raw(t, browser.As(c.Value), "POST /v1/me/heartbeat", "", "Sec-Fetch-Site", "cross-site").status, http.StatusNoContent)

	// Nor can another site plant a cookie by replaying a login that its owner made.
	key := Unique("key")
	raw(t, browser, "POST /v1/sessions", credentials, "Idempotency-Key", key)
	for _, key := range []string{"", key} {
		foreign := raw(t, browser, "POST /v1/sessions", credentials, "Sec-Fetch-Site", "cross-site", "Idempotency-Key", key)
		Equal(t, "the cookie of another site's login", foreign.header.Get("Set-Cookie"), "")
	}

	Equal(t, "the cookie after logout", cookieOf(raw(t, browser, "DELETE /v1/sessions/current", "", "Cookie", sent)).Value, "")
	Equal(t, "a read after logout", raw(t, browser, "GET /v1/me", "", "Cookie", sent).status, http.StatusUnauthorized)
}

func TestWithASingleDeviceOnlyOneLoginStands(t *testing.T) {
	Each(t, func(t *testing.T, b Backend) {
		kith := b.With("KITH_SESSIONS_SINGLE_DEVICE", "true").Start(t)
		name := signUp(t, kith.API)
		Equal(t, "live sessions", live(t, logIn(t, kith.API, name, "a"), logIn(t, kith.API, name, "b")), []bool{false, true})

		racing := make([]*client.Client, 6)
		Equal(t, "racing logins", tally(together(t, len(racing), func(i int) error {
			login, err := kith.Anyone.LogIn(t.Context(), client.Credentials{Login: name, Password: password, Device: "c"})
			racing[i] = kith.Anyone.As(login.Token)
			return err
		})), map[string]int{"": len(racing)})
		Equal(t, "live sessions after a race", strings.Count(fmt.Sprint(live(t, racing...)), "true"), 1)
	})
}

func TestEveryNodeKnowsOfALoginAndALogoutAtOnce(t *testing.T) {
	Each(t, func(t *testing.T, b Backend) {
		ctx, here, user := t.Context(), b.Start(t), applicant("roamer")
		there := here
		if cfg := b.Config(t); !cfg.Embedded() {
			there = b.Start(t)
		}
		Refused(t, tryLogIn(t, there.Anyone, user.Username, password), "bad_credentials")
		Must(here.Anyone.SignUp(ctx, user))(t)
		for _, end := range []func(*client.Client) error{
			func(c *client.Client) error { return c.LogOut(ctx) },
			func(c *client.Client) error { return c.LogOutEverywhere(ctx) },
			func(c *client.Client) error { return c.DeleteMe(ctx) },
		} {
			away := logIn(t, there.API, user.Username, "")
			home := here.Anyone.As(away.Token)
			Equal(t, "the session on each node", live(t, home, away), []bool{true, true})
			Check(t, end(home))
			Equal(t, "the ended session on each node", live(t, away, home), []bool{false, false})
		}
	})
}
