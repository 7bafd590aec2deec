package cassandra

import (
	"context"

	"github.com/gocql/gocql"

	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/store"
)

// An Engine is a session on one keyspace, reading and writing at local quorum.
type Engine struct {
	session    *gocql.Session
	statements map[*store.Schema]*statements
	lookups    map[*store.Schema]*store.Batcher[*lookup]
	writes     store.Batcher[store.Write]
	// batchSlots bounds the batches in flight: past that, Cassandra times out instead of queueing.
	batchSlots chan struct{}
}

var _ store.Engine = (*Engine)(nil)

// Open connects to a keyspace that [Migrate] has brought up to date.
func Open(ctx context.Context, o Options) (*Engine, error) {
	admin, _, err := o.survey(ctx)
	if err != nil {
		return nil, err
	}
	defer admin.Close()
	if err := o.requireReplicas(ctx, admin); err != nil {
		return nil, err
	}
	session, err := o.connect(ctx, queryTimeout)
	if err != nil {
		return nil, err
	}
	if err := o.requireMigrated(ctx, session); err != nil {
		session.Close()
		return nil, err
	}
	e := &Engine{
		session: session, batchSlots: make(chan struct{}, 32),
		statements: map[*store.Schema]*statements{}, lookups: map[*store.Schema]*store.Batcher[*lookup]{},
	}
	e.writes.Limit, e.writes.Send = batchRows, e.writeTogether
	for _, table := range store.Schemas() {
		e.statements[table] = newStatements(table)
		e.lookups[table] = &store.Batcher[*lookup]{Limit: keysPerQuery, Send: func(all []*lookup) error { return e.readTogether(table, all) }}
	}
	return e, nil
}

// Close ends the session.
func (e *Engine) Close() error {
	e.session.Close()
	return nil
}

// Swap implements [store.Engine].
func (e *Engine) Swap(ctx context.Context, w store.Write, expected model.Time) (bool, error) {
	var (
		statements = e.statements[w.Table]
		cql        string
		args       []any
	)
	switch {
	case w.Delete:
		cql, args = statements.remove, append(bindKey(nil, w.Table, w.Key), int64(expected))
	case expected == 0:
		cql, args = statements.create, append(bindValue(bindKey(nil, w.Table, w.Key), &w), w.TTLSeconds())
	default:
		args = bindValue([]any{w.TTLSeconds()}, &w)
		cql, args = statements.replace, append(bindKey(args, w.Table, w.Key), int64(expected))
	}
	applied, err := e.session.Query(cql, args...).WithContext(ctx).MapScanCAS(map[string]any{})
	return applied, classifyWrite(err)
}
