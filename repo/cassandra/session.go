// Package cassandra is the store engine for a cluster, and its migrations. It is the only package
// that imports gocql.
package cassandra

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"strings"
	"time"

	"github.com/gocql/gocql"

	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/store"
)

// Options say which cluster and keyspace to use.
type Options struct {
	Hosts    []string
	Keyspace string
	// Datacenter defaults to that of the first host to answer.
	Datacenter string
	// Replication is used when the keyspace is created. Zero is three, or every node if fewer.
	Replication int
	// Migrations holds the .cql files.
	Migrations fs.FS
	Log        *slog.Logger
}

const (
	// queryTimeout is just above the server's own. A change of schema has none, and waits for disks.
	queryTimeout  = 6 * time.Second
	schemaTimeout = time.Minute
)

// connect opens a session on the keyspace, or on none if it is empty.
func (o Options) connect(keyspace string, timeout time.Duration) (*gocql.Session, error) {
	cluster := gocql.NewCluster(o.Hosts...)
	cluster.Keyspace = keyspace
	cluster.ProtoVersion = 4
	cluster.Consistency = gocql.LocalQuorum
	cluster.SerialConsistency = gocql.LocalSerial
	cluster.Timeout = timeout
	cluster.ConnectTimeout = 5 * time.Second
	cluster.ReconnectInterval = time.Second
	cluster.WriteCoalesceWaitTime = 0
	cluster.Logger = slog.NewLogLogger(o.Log.Handler(), slog.LevelDebug)
	if o.Datacenter != "" {
		cluster.PoolConfig.HostSelectionPolicy = gocql.TokenAwareHostPolicy(
			gocql.DCAwareRoundRobinPolicy(o.Datacenter), gocql.ShuffleReplicas())
	}
	session, err := cluster.CreateSession()
	if err != nil {
		return nil, fmt.Errorf("cannot reach Cassandra at %s: %w", strings.Join(o.Hosts, ", "), err)
	}
	return session, nil
}

// survey opens a session on no keyspace, and fills in the options that default to the cluster's.
func (o *Options) survey(ctx context.Context) (*gocql.Session, error) {
	session, err := o.connect("", schemaTimeout)
	if err != nil {
		return nil, err
	}
	// Both queries go to whichever node the driver picks, so the count assumes one datacenter.
	var datacenter string
	var peers int
	err = cmp.Or(
		session.Query("SELECT data_center FROM system.local").WithContext(ctx).Scan(&datacenter),
		session.Query("SELECT count(*) FROM system.peers").WithContext(ctx).Scan(&peers))
	if err != nil {
		session.Close()
		return nil, classify(err)
	}
	o.Datacenter = cmp.Or(o.Datacenter, datacenter)
	o.Replication = cmp.Or(o.Replication, min(peers+1, 3))
	return session, nil
}

// classify tells a fault in the statement from an outage of the server.
func classify(err error) error {
	if err == nil {
		return nil
	}
	if request, ok := errors.AsType[gocql.RequestError](err); ok {
		switch request.Code() {
		case gocql.ErrCodeSyntax, gocql.ErrCodeInvalid, gocql.ErrCodeConfig, gocql.ErrCodeUnauthorized:
			return fmt.Errorf("refused by Cassandra: %w", err)
		}
	}
	return model.Unreachable("Cassandra", err)
}

// classifyWrite also marks a write that may have been applied: all but those that never left.
// The server reports too few replicas in the middle of a Paxos round too, so that is unknown.
func classifyWrite(err error) error {
	classified := classify(err)
	if !errors.Is(classified, model.Unavailable) || errors.Is(err, gocql.ErrNoConnections) {
		return classified
	}
	return fmt.Errorf("%w: %w", store.ErrUnknown, classified)
}
