// Package social tests accounts and relationships through the public client.
package social

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/kith/kith/client"
	. "github.com/kith/kith/internal/kithtest"
	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/store"
	"github.com/kith/kith/repo/store/storefault"
)

func TestMain(m *testing.M) { Main(m) }

// A scenario makes its own people, so that many can share one node.
type scenario func(t *testing.T, kith *Node)

func scenarios(t *testing.T, settings []string, all map[string]scenario) {
	Each(t, func(t *testing.T, b Backend) {
		kith := b.With(settings...).Start(t)
		for _, name := range slices.Sorted(maps.Keys(all)) {
			t.Run(name, func(t *testing.T) { all[name](t, kith) })
		}
	})
}

const password = "correct horse"

var phones atomic.Int64

// applicant returns a new user with every name that a sign-up can have.
func applicant(prefix string) client.NewUser {
	name := Unique(prefix)
	return client.NewUser{Username: name, Password: password, Email: name + "@example.com", Phone: fmt.Sprint("+1415", 5_550_000+phones.Add(1))}
}

// member makes a user with a password and verified contacts.
func member(t *testing.T, kith API, prefix string) (Person, client.NewUser) {
	t.Helper()
	user := applicant(prefix)
	return kith.LogIn(t, client.NewSession{UserID: Must(kith.Admin.CreateUser(t.Context(), user))(t).ID}), user
}

func logIn(t *testing.T, kith API, login, device string) *client.Client {
	t.Helper()
	return kith.Anyone.As(Must(kith.Anyone.LogIn(t.Context(), client.Credentials{Login: login, Password: password, Device: device}))(t).Token)
}

func tryLogIn(t *testing.T, from *client.Client, login, password string) error {
	return Err(from.LogIn(t.Context(), client.Credentials{Login: login, Password: password}))
}

// crowd makes n people, in the order of their ids.
func crowd(t *testing.T, kith API, n int) []Person {
	t.Helper()
	people := make([]Person, n)
	for i := range people {
		people[i] = kith.Person(t, "p")
	}
	return people
}

func idsOf(people ...Person) []client.ID {
	return model.Map(people, func(p Person) client.ID { return p.ID })
}

func listed(t Failer, list client.List[client.User]) []client.ID {
	t.Helper()
	return UserIDs(Must(list.All(context.Background()))(t))
}

// together makes n calls at the same moment, and returns the code of each: "" for success.
func together(t *testing.T, n int, call func(i int) error) []string {
	t.Helper()
	errs, start := make([]error, n), make(chan struct{})
	var calls sync.WaitGroup
	for i := range n {
		calls.Go(func() {
			<-start
			errs[i] = Persist(t.Context(), func() error { return call(i) })
		})
	}
	close(start)
	calls.Wait()
	for _, err := range errs {
		if client.Code(err) == "" {
			Check(t, err)
		}
	}
	return model.Map(errs, client.Code)
}

func tally(codes []string) map[string]int {
	counts := map[string]int{}
	for _, code := range codes {
		counts[code]++
	}
	return counts
}

// tablesHolding returns the name of a table for each of its rows that has one of the texts.
func tablesHolding(t *testing.T, kith *Node, texts ...string) (tables []string) {
	t.Helper()
	for _, table := range store.Schemas() {
		kith.VisitRows(t, table, func(row store.Record) {
			whole := slices.Concat(row.Partition, row.Clustering, row.Value)
			if slices.ContainsFunc(texts, func(text string) bool { return bytes.Contains(whole, []byte(text)) }) {
				tables = append(tables, table.Name)
			}
		})
	}
	return tables
}

// overtake starts slow, holds up its first write to a table while fast runs, and returns its error.
func overtake(t *testing.T, kith *Node, table string, slow func() error, fast func()) error {
	held, result := make(chan struct{}), make(chan error, 1)
	holding, release := context.WithCancel(t.Context())
	defer release()
	var caught atomic.Bool
	kith.Faults.Inject(func(writes []store.Write) storefault.Fault {
		if writes[0].Table.Name == table && !caught.Swap(true) {
			close(held)
			<-holding.Done()
		}
		return storefault.None
	})
	go func() { result <- slow() }()
	select {
	case <-held:
	case err := <-result:
		t.Fatalf("the call ended without writing to %s: %v", table, err)
	}
	fast()
	release()
	return <-result
}

// A reply is an answer as it came over the wire.
type reply struct {
	status int
	header http.Header
	body   string
}

// raw sends what the client can't. route is a method and a path; headers are a name and a value in turn.
func raw(t *testing.T, from *client.Client, route, body string, headers ...string) reply {
	t.Helper()
	method, path, _ := strings.Cut(route, " ")
	req := Must(http.NewRequestWithContext(t.Context(), method, from.BaseURL+path, strings.NewReader(body)))(t)
	if from.Token != "" {
		req.Header.Set("Authorization", "Bearer "+from.Token)
	}
	for pair := range slices.Chunk(headers, 2) {
		req.Header.Set(pair[0], pair[1])
	}
	resp, err := from.HTTP.Do(req)
	Check(t, err)
	defer resp.Body.Close()
	return reply{resp.StatusCode, resp.Header, string(Must(io.ReadAll(resp.Body))(t))}
}
