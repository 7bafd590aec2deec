package kithtest

import (
	"testing"

	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/cassandra"
	"github.com/kith/kith/repo/embedded"
	"github.com/kith/kith/repo/store"
	"github.com/kith/kith/schema/cql"
)

// Engine opens a bare engine of the backend's kind, until the test ends.
func (b Backend) Engine(t testing.TB) (db store.Engine) {
	if cfg := b.Config(t); cfg.Embedded() {
		db = Must(embedded.Open(t.TempDir(), model.Now, Log(t)))(t)
	} else {
		options := cassandra.Options{Hosts: cfg.Cassandra.Hosts, Keyspace: cfg.Cassandra.Keyspace, Migrations: cql.Files, Log: Log(t)}
		db = Must(cassandra.Open(t.Context(), options))(t)
	}
	t.Cleanup(func() { Check(t, db.Close()) })
	return db
}
