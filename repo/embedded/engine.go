// Package embedded is the store engine for a single process: Pebble in a folder, with Cassandra's
// rules for timestamps, tombstones and TTLs. Every write is on disk before it is acknowledged.
package embedded

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"log/slog"
	"os"
	"slices"
	"sync"
	"syscall"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/store"
)

// An Engine is an open data folder.
type Engine struct {
	db    *pebble.DB
	lock  *pebble.Lock
	clock model.Clock

	// Lock order: purging, then one of rows.
	purging sync.RWMutex
	rows    [1024]sync.Mutex
	seed    maphash.Seed

	// writes share their syncs. Pebble's own commits do so only if they overlap, which on one core is seldom.
	writes store.Batcher[store.Write]

	stopPurging func()
}

var _ store.Engine = (*Engine)(nil)

// Open opens the folder, creating it if need be, and keeps other processes out of it.
func Open(dir string, clock model.Clock, log *slog.Logger) (*Engine, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("creating the data folder: %w", err)
	}
	lock, err := pebble.LockDirectory(dir, vfs.Default)
	if errors.Is(err, syscall.EAGAIN) {
		return nil, fmt.Errorf("the data folder %s is in use by another Kith process: stop that one, or choose another folder with --data", dir)
	} else if err != nil {
		return nil, fmt.Errorf("locking the data folder %s: %w", dir, err)
	}

	options := &pebble.Options{
		Lock:               lock,
		Merger:             lastWriteWins,
		Logger:             pebbleLog{log},
		FormatMajorVersion: pebble.FormatTableFormatV6,
		CacheSize:          128 << 20,
		MemTableSize:       32 << 20,
	}
	options.Levels[0].FilterPolicy = bloom.FilterPolicy(10)
	db, err := pebble.Open(dir, options)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("opening the data folder %s: %w", dir, err), lock.Close())
	}
	e := &Engine{db: db, lock: lock, clock: clock, seed: maphash.MakeSeed()}
	e.writes.Limit, e.writes.Send = 1000, e.commit
	e.stopPurging = e.purgeDaily(log)
	return e, nil
}

// Close releases the folder.
func (e *Engine) Close() error {
	e.stopPurging()
	return errors.Join(e.db.Close(), e.lock.Close())
}

func appendKey(b []byte, table *store.Schema, key store.Key) []byte {
	b = append(append(b, table.Name...), 0)
	return append(append(b, key.Partition...), key.Clustering...)
}

// pastPrefix returns the first key that is greater than every key with the prefix.
func pastPrefix(prefix []byte) []byte {
	last := len(prefix) - 1
	for prefix[last] == 0xff {
		last--
	}
	return append(slices.Clone(prefix[:last]), prefix[last]+1)
}

// Read implements [store.Engine].
func (e *Engine) Read(ctx context.Context, table *store.Schema, keys []store.Key) ([]store.Record, error) {
	var records []store.Record
	for _, key := range keys {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		whole := appendKey(nil, table, key)
		if len(key.Clustering) == 0 && len(table.Clustering) > 0 {
			err := e.walk(table, whole, pastPrefix(whole), store.Ascending, func(record store.Record, _ cell) bool {
				records = append(records, record)
				return true
			})
			if err != nil {
				return nil, err
			}
			continue
		}
		stored, err := e.get(whole)
		if err != nil {
			return nil, err
		}
		if stored.live(e.clock()) {
			records = append(records, store.Record{Key: key, Value: stored.value()})
		}
	}
	return records, nil
}

func (e *Engine) get(key []byte) (cell, error) {
	value, closer, err := e.db.Get(key)
	if errors.Is(err, pebble.ErrNotFound) {
		return absent, nil
	} else if err != nil {
		return nil, err
	}
	return bytes.Clone(value), closer.Close()
}

// Range implements [store.Engine].
func (e *Engine) Range(ctx context.Context, table *store.Schema, from store.Key, dir store.Direction, limit int) ([]store.Record, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	bound := appendKey(nil, table, from)
	partition := bound[:len(bound)-len(from.Clustering)]
	lower, upper := partition, bound
	if dir == store.Ascending {
		lower, upper = pastPrefix(bound), pastPrefix(partition)
	}
	var records []store.Record
	err := e.walk(table, lower, upper, dir, func(record store.Record, _ cell) bool {
		records = append(records, record)
		return len(records) < limit
	})
	return records, err
}

// Scan implements [store.Engine].
func (e *Engine) Scan(ctx context.Context, table *store.Schema, cursor []byte, limit int) (rows []store.Write, next []byte, err error) {
	if err := ctx.Err(); err != nil {
		return nil, nil, err
	}
	prefix, now := appendKey(nil, table, store.Key{}), e.clock()
	err = e.walk(table, slices.Concat(prefix, cursor), pastPrefix(prefix), store.Ascending, func(record store.Record, stored cell) bool {
		if len(rows) == limit {
			next = slices.Concat(record.Partition, record.Clustering)
			return false
		}
		rows = append(rows, store.Write{Table: table, Record: record, Stamp: stored.stamp(), TTL: stored.ttl(now)})
		return true
	})
	return rows, next, err
}

// walk visits the live rows in [lower, upper) until visit returns false.
func (e *Engine) walk(table *store.Schema, lower, upper []byte, dir store.Direction, visit func(store.Record, cell) bool) error {
	it, err := e.db.NewIter(&pebble.IterOptions{LowerBound: lower, UpperBound: upper})
	if err != nil {
		return err
	}
	first, step := it.First, it.Next
	if dir == store.Descending {
		first, step = it.Last, it.Prev
	}
	now := e.clock()
	for more := first(); more; more = step() {
		stored := cell(it.Value())
		if !stored.live(now) {
			continue
		}
		key := it.Key()[len(table.Name)+1:]
		row := slices.Concat(key, stored.value())
		columns := store.Decode(row)
		partition := columns.Skip(table.Partition)
		record := store.Record{Key: store.Key{Partition: partition, Clustering: row[len(partition):len(key)]}, Value: row[len(key):]}
		if !visit(record, stored) {
			break
		}
	}
	return it.Close()
}

// Write implements [store.Engine].
func (e *Engine) Write(ctx context.Context, writes []store.Write) error {
	if err := ctx.Err(); err != nil || len(writes) == 0 {
		return err
	}
	// No write may outlast its call, since the engine could be closed under it.
	return e.writes.Add(writes...).Err()
}

func (e *Engine) commit(writes []store.Write) error {
	batch, now := e.db.NewBatch(), e.clock()
	var key, value []byte
	for i := range writes {
		w := &writes[i]
		key, value = appendKey(key[:0], w.Table, w.Key), appendCell(value[:0], w, now)
		if err := batch.Merge(key, value, nil); err != nil {
			return errors.Join(err, batch.Close())
		}
	}
	e.purging.RLock()
	defer e.purging.RUnlock()
	return errors.Join(batch.Commit(pebble.Sync), batch.Close())
}

// Swap implements [store.Engine].
func (e *Engine) Swap(ctx context.Context, w store.Write, expected model.Time) (bool, error) {
	if err := ctx.Err(); err != nil {
		return false, err
	}
	key := appendKey(nil, w.Table, w.Key)
	e.purging.RLock()
	defer e.purging.RUnlock()
	row := &e.rows[maphash.Bytes(e.seed, key)%uint64(len(e.rows))]
	row.Lock()
	defer row.Unlock()

	stored, err := e.get(key)
	if err != nil {
		return false, err
	}
	now, version := e.clock(), model.Time(0)
	if stored.live(now) {
		columns := store.Decode(stored.value())
		version = model.Time(columns.Int())
	}
	if version != expected {
		return false, nil
	}
	w.Stamp = max(stored.stamp()+1, now)
	if err := e.db.Set(key, appendCell(nil, &w, now), pebble.Sync); err != nil {
		return false, fmt.Errorf("%w: %w", store.ErrUnknown, err)
	}
	return true, nil
}

type pebbleLog struct{ log *slog.Logger }

func (p pebbleLog) Infof(format string, args ...any) { p.log.Debug(fmt.Sprintf(format, args...)) }

func (p pebbleLog) Errorf(format string, args ...any) { p.log.Error(fmt.Sprintf(format, args...)) }

// Fatalf must not return: Pebble calls it when it can't go on safely, such as on a full disk.
func (p pebbleLog) Fatalf(format string, args ...any) {
	p.Errorf(format, args...)
	os.Exit(1)
}
