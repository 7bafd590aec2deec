package kithtest

import (
	"crypto/rand"
	"net/http"
	"strings"
	"testing"

	"github.com/kith/kith/client"
	"github.com/kith/kith/internal/app"
)

var transport = &http.Transport{MaxIdleConnsPerHost: 256}

// An API is a running Kith as its clients see it.
type API struct {
	Addresses app.Addresses
	// Anyone has no token, and Admin has the server key.
	Anyone, Admin *client.Client
}

func newAPI(addrs app.Addresses) API {
	anyone := client.New("http://" + addrs.HTTP)
	anyone.HTTP = &http.Client{Transport: transport}
	return API{addrs, anyone, anyone.As(AdminKey)}
}

// A Person is a user who is logged in.
type Person struct {
	*client.Client
	ID   client.ID
	Name string
}

// Unique returns a username that starts with prefix, and that no other test uses.
func Unique(prefix string) string { return prefix + "_" + strings.ToLower(rand.Text()[:10]) }

// Person makes a user whose username starts with name.
func (a API) Person(t testing.TB, name string) Person {
	t.Helper()
	user := Must(a.Admin.CreateUser(t.Context(), client.NewUser{Username: Unique(name)}))(t)
	return a.LogIn(t, client.NewSession{UserID: user.ID})
}

// LogIn starts a session with the server key.
func (a API) LogIn(t testing.TB, who client.NewSession) Person {
	t.Helper()
	login := Must(a.Admin.CreateSession(t.Context(), who))(t)
	return Person{a.Anyone.As(login.Token), login.User.ID, login.User.Username}
}

// On returns the same person, with the same session, calling another node.
func (p Person) On(other API) Person {
	p.Client = other.Anyone.As(p.Token)
	return p
}

// Befriend makes a person the friend of each of the others.
func Befriend(t testing.TB, p Person, others ...Person) {
	t.Helper()
	for _, other := range others {
		Check(t, p.Request(t.Context(), other.ID, ""))
		Check(t, other.Accept(t.Context(), p.ID))
	}
}

// Drain waits until all accepted work is delivered.
func (a API) Drain(t testing.TB) {
	t.Helper()
	Eventually(t, "the backlog to drain", func() bool {
		status, err := a.Admin.Status(t.Context())
		return err == nil && status.Backlog == 0
	})
}
