// Package cassandra is the store engine for a cluster, and its migrations. It is the only package
// that imports gocql.
package cassandra

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"time"

	"github.com/gocql/gocql"

	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/internal/remote"
	"github.com/kith/kith/repo/store"
)

// Options say which cluster and keyspace to use.
type Options struct {
	Hosts    []string
	Keyspace string
	remote.Access
	// Datacenter is the only one that is used. It may be empty if the cluster has no other.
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

func (o *Options) cluster(timeout time.Duration) *gocql.ClusterConfig {
	cluster := gocql.NewCluster(o.Hosts...)
	cluster.ProtoVersion = 4
	cluster.Consistency = gocql.LocalQuorum
	cluster.SerialConsistency = gocql.LocalSerial
	cluster.Timeout = timeout
	cluster.ConnectTimeout = 5 * time.Second
	cluster.ReconnectInterval = time.Second
	cluster.WriteCoalesceWaitTime, cluster.Dialer = 0, &gatheringDialer{net.Dialer{Timeout: cluster.ConnectTimeout}}
	cluster.NumConns = 1
	cluster.Logger = slog.NewLogLogger(o.Log.Handler(), slog.LevelDebug)
	if o.Username != "" {
		cluster.Authenticator = gocql.PasswordAuthenticator{Username: o.Username, Password: o.Password.Reveal()}
	}
	return cluster
}

func (o *Options) open(ctx context.Context, cluster *gocql.ClusterConfig) (*gocql.Session, error) {
	secure, err := o.TLS.Config()
	if err != nil {
		return nil, fmt.Errorf("TLS for Cassandra: %w", err)
	} else if secure != nil {
		cluster.SslOpts = &gocql.SslOptions{Config: secure}
	}
	session, err := cluster.CreateSession()
	if errors.Is(err, gocql.ErrNoConnectionsStarted) && secure != nil && o.TLS.ServerName == "" {
		err = fmt.Errorf("%w: nodes are dialled by IP address, so if their certificates have only a name, set KITH_CASSANDRA_TLS_SERVER_NAME", err)
	}
	if err != nil {
		addrs := model.Map(o.Hosts, func(host string) string { return gocql.JoinHostPort(host, cluster.Port) })
		return nil, o.Explain(ctx, "Cassandra", addrs, err)
	}
	return session, nil
}

// connect opens a session on the keyspace. It never falls back on another datacenter, whose local
// quorum would be a different one.
func (o *Options) connect(ctx context.Context, timeout time.Duration) (*gocql.Session, error) {
	cluster := o.cluster(timeout)
	cluster.Keyspace = o.Keyspace
	cluster.HostFilter = gocql.DataCentreHostFilter(o.Datacenter)
	cluster.PoolConfig.HostSelectionPolicy = &silentLast{
		HostSelectionPolicy: gocql.TokenAwareHostPolicy(gocql.RoundRobinHostPolicy(), gocql.ShuffleReplicas()),
	}
	return o.open(ctx, cluster)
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
