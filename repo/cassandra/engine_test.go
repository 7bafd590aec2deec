//go:build servers

package cassandra_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/kith/kith/internal/kithtest"
	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/cassandra"
	"github.com/kith/kith/repo/store"
	"github.com/kith/kith/repo/store/storetest"
)

func TestMain(m *testing.M) { kithtest.Main(m) }

func TestContract(t *testing.T) {
	var cql strings.Builder
	names := func(columns []store.Column) []string {
		return model.Map(columns, func(c store.Column) string { return c.Name })
	}
	for _, table := range storetest.Tables {
		columns := model.Map(table.Columns(), func(c store.Column) string { return c.Name + " " + string(c.Kind) })
		key := append([]string{"(" + strings.Join(names(table.Partition), ", ") + ")"}, names(table.Clustering)...)
		fmt.Fprintf(&cql, "CREATE TABLE %s (%s, PRIMARY KEY (%s));", table.Name, strings.Join(columns, ", "), strings.Join(key, ", "))
	}
	cfg := kithtest.UnmigratedServers(t).Config(t).Cassandra
	options := cassandra.Options{
		Hosts: cfg.Hosts, Keyspace: cfg.Keyspace, Log: kithtest.Log(t),
		Migrations: fstest.MapFS{"test.cql": {Data: []byte(cql.String())}},
	}
	kithtest.Must(cassandra.Migrate(t.Context(), options))(t)
	db := kithtest.Must(cassandra.Open(t.Context(), options))(t)
	defer db.Close()
	storetest.Run(t, db)
}
