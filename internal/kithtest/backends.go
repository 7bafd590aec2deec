// Package kithtest starts Kith for tests: in the test's own process or as the real binaries, on an
// embedded store or on the servers that `scripts/stack up` runs.
//
// Tests that are built with the tag "servers" run on both. Those of one package share a keyspace
// and its backlog, so they must not run in parallel, and must not assume an empty store.
package kithtest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gocql/gocql"
	"go.uber.org/goleak"

	"github.com/kith/kith/internal/app"
	"github.com/kith/kith/internal/config"
)

// AdminKey is the server key of everything that this package starts.
const AdminKey = "a-server-key-for-tests"

// A Backend is where a deployment keeps its data. Its settings are by variable name.
type Backend struct {
	Settings map[string]string
}

// Embedded returns a new, empty data folder.
func Embedded(t testing.TB) Backend {
	return Backend{map[string]string{
		"KITH_DATA": t.TempDir(), "KITH_HTTP": "127.0.0.1:0", "KITH_OPS": "127.0.0.1:0", "KITH_CHAT_ADDR": "127.0.0.1:0",
		"KITH_ADMIN_KEY": AdminKey, "KITH_RATELIMIT_ENABLED": "false", "KITH_PASSWORDS_MEMORY": "64KiB", "KITH_LOG_LEVEL": "warn",
	}}
}

// With returns the backend with more settings, given as a name and a value in turn.
func (b Backend) With(settings ...string) Backend {
	merged := maps.Clone(b.Settings)
	for pair := range slices.Chunk(settings, 2) {
		merged[pair[0]] = pair[1]
	}
	return Backend{merged}
}

// Config returns the settings as Kith reads them.
func (b Backend) Config(t testing.TB) config.Config {
	t.Helper()
	cfg, err := config.Load("", b.variables(), nil)
	Check(t, err)
	return cfg
}

func (b Backend) variables() (all []string) {
	for name, value := range b.Settings {
		all = append(all, name+"="+value)
	}
	return all
}

// Each runs a test on an embedded store and, with the tag "servers", on the real servers.
func Each(t *testing.T, test func(*testing.T, Backend)) { each(t, Servers, test) }

// EachEmpty is [Each] for a test that needs a store which has never been used.
func EachEmpty(t *testing.T, test func(*testing.T, Backend)) { each(t, EmptyServers, test) }

func each(t *testing.T, servers func(testing.TB) Backend, test func(*testing.T, Backend)) {
	t.Run("embedded", func(t *testing.T) { test(t, Embedded(t)) })
	if withServers {
		t.Run("servers", func(t *testing.T) { test(t, servers(t)) })
	}
}

// Stack returns the address of one of the real servers, by the variable that `scripts/stack env` sets.
func Stack(t testing.TB, variable string) string {
	t.Helper()
	value := os.Getenv(variable)
	if value == "" {
		t.Fatalf(`%s is not set. Run: scripts/stack up && eval "$(scripts/stack env)"`, variable)
	}
	return value
}

var (
	sharedName    = newName()
	sharedMigrate sync.Once
)

func newName() string { return "test_" + strings.ToLower(rand.Text()[:12]) }

func named(t testing.TB, name string) Backend {
	b := Embedded(t).With("KITH_CASSANDRA_KEYSPACE", name, "KITH_NAMESPACE", name, "KITH_KAFKA_PARTITIONS", "4")
	for _, variable := range []string{"KITH_CASSANDRA_HOSTS", "KITH_REDIS_ADDRS", "KITH_KAFKA_BROKERS"} {
		b.Settings[variable] = Stack(t, variable)
	}
	return b
}

// Servers returns the keyspace that this package's tests share.
func Servers(t testing.TB) Backend {
	b := named(t, sharedName)
	sharedMigrate.Do(func() {
		atExit = append(atExit, func() error { return dropKeyspace(b) })
		migrate(t, b)
	})
	return b
}

// UnmigratedServers returns the name of a keyspace that does not exist yet.
func UnmigratedServers(t testing.TB) Backend {
	b := named(t, newName())
	t.Cleanup(func() { Check(t, dropKeyspace(b)) })
	return b
}

// EmptyServers returns a keyspace of the test's own, which takes a few seconds to make.
func EmptyServers(t testing.TB) Backend {
	b := UnmigratedServers(t)
	migrate(t, b)
	return b
}

func migrate(t testing.TB, b Backend) {
	_, err := app.Migrate(context.Background(), b.Config(t), app.Environment{Log: Log(t)})
	Check(t, err)
}

// CQL returns a plain client of the backend's Cassandra, for the caller to close.
func (b Backend) CQL() (*gocql.Session, error) {
	cluster := gocql.NewCluster(strings.Split(b.Settings["KITH_CASSANDRA_HOSTS"], ",")...)
	cluster.ProtoVersion, cluster.Timeout = 4, time.Minute
	return cluster.CreateSession()
}

func dropKeyspace(b Backend) error {
	session, err := b.CQL()
	if err != nil {
		return err
	}
	defer session.Close()
	return session.Query("DROP KEYSPACE IF EXISTS " + b.Settings["KITH_CASSANDRA_KEYSPACE"]).Exec()
}

// Log returns a logger that writes warnings to the test's output.
func Log(t testing.TB) *slog.Logger {
	return slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))
}

// atExit holds what is left to clean up after the last test.
var atExit []func() error

// Main is the TestMain of a package that uses this one. It fails if a goroutine is left running.
func Main(m *testing.M) {
	code := m.Run()
	transport.CloseIdleConnections()
	var errs []error
	for _, cleanUp := range atExit {
		errs = append(errs, cleanUp())
	}
	if code == 0 {
		errs = append(errs, goleak.Find(leaksOfLibraries...))
	}
	if err := errors.Join(errs...); err != nil {
		fmt.Fprintln(os.Stderr, err)
		code = 1
	}
	os.Exit(code)
}

// These end by themselves, but later than the check waits.
var leaksOfLibraries = []goleak.Option{
	goleak.IgnoreAnyFunction("github.com/segmentio/kafka-go.(*connPool).discover"),
	goleak.IgnoreAnyFunction("github.com/segmentio/kafka-go.(*conn).run"),
	goleak.IgnoreAnyFunction("github.com/cockroachdb/pebble/v2/vfs.(*diskHealthCheckingFS).startTickerLocked.func1"),
}
