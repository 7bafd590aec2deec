package main

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/gocql/gocql"
)

// A floor is the least that something like an operation can cost.
type floor string

const (
	bareHTTP        floor = "F"
	bareInsert      floor = "insert"
	bareConditional floor = "conditional write"
)

// serveFloor answers GET /N with N fixed bytes.
func serveFloor() error {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	fmt.Printf("http://%s\n", listener.Addr())
	body := bytes.Repeat([]byte("x"), 1<<20)
	return http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		size, _ := strconv.Atoi(r.URL.Path[1:]) // only the benchmark calls it
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Content-Length", r.URL.Path[1:])
		_, _ = w.Write(body[:size])
	}))
}

// bareCassandra runs plain gocql loops on a table of its own.
type bareCassandra struct {
	session  *gocql.Session
	keyspace string
}

func openBareCassandra(hosts, keyspace string) (*bareCassandra, error) {
	cluster := gocql.NewCluster(strings.Split(hosts, ",")...)
	cluster.Keyspace, cluster.ProtoVersion, cluster.Timeout, cluster.WriteCoalesceWaitTime = keyspace, 4, time.Minute, 0
	cluster.Consistency, cluster.SerialConsistency = gocql.LocalQuorum, gocql.LocalSerial
	session, err := cluster.CreateSession()
	if err != nil {
		return nil, err
	}
	return &bareCassandra{session, keyspace}, session.Query("CREATE TABLE floor (id bigint PRIMARY KEY, body text)").Exec()
}

func (b *bareCassandra) operation(f floor) operation {
	cql := "INSERT INTO floor (id, body) VALUES (?, ?)"
	if f == bareConditional {
		cql += " IF NOT EXISTS"
	}
	return func(*connection) error { return b.session.Query(cql, rand.Int64(), postText).Exec() }
}

func (b *bareCassandra) dropKeyspace() error {
	defer b.session.Close()
	return b.session.Query("DROP KEYSPACE " + b.keyspace).Exec()
}
