// Package store is the narrow interface to a database, and typed tables on top of it. It promises
// only what Cassandra gives, so that rules written above it hold on either engine.
package store

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/kith/kith/internal/model"
)

// ErrUnknown is wrapped by the error of a write that may have been applied, or may yet be. Any
// other error from [Engine.Swap] means that it was not.
var ErrUnknown = errors.New("the outcome of the write is unknown")

// LastStamp is later than every other write timestamp.
const LastStamp model.Time = math.MaxInt64

// An Engine stores encoded rows. A read sees every write that was acknowledged before it began.
type Engine interface {
	// Read returns the rows with the given distinct keys. A key without a clustering part stands
	// for its whole partition, whose rows come together and in order. The keys come in any order.
	Read(ctx context.Context, table *Schema, keys []Key) ([]Record, error)

	// Range returns up to limit rows of one partition, starting next to from and excluding it.
	Range(ctx context.Context, table *Schema, from Key, dir Direction, limit int) ([]Record, error)

	// Scan returns some of a table's rows, as the writes that would restore them, and the cursor
	// from which to go on. The first cursor is empty, and so is the one after the last row.
	Scan(ctx context.Context, table *Schema, cursor []byte, limit int) (rows []Write, next []byte, err error)

	// Write applies the writes in any order and not atomically: after an error, any of them may
	// have been applied. On each row the highest stamp wins, and a delete wins a tie. Two puts of
	// one row with one stamp may blend, column by column.
	Write(ctx context.Context, writes []Write) error

	// Swap applies w if the row's version is expected, zero standing for no row. Swaps of a row
	// are linearizable. The stamp of w is ignored: the engine picks one from its own clock.
	Swap(ctx context.Context, w Write, expected model.Time) (applied bool, err error)

	Close() error
}

// A Direction is the order in which a range is read.
type Direction bool

// The directions.
const (
	Ascending  Direction = false
	Descending Direction = true
)

// A Key is a row's encoded key columns. Clustering keys sort as bytes.
type Key struct {
	Partition, Clustering []byte
}

// A Record is an encoded row.
type Record struct {
	Key
	Value []byte
}

// A Write puts or deletes one row.
type Write struct {
	Table *Schema
	Record
	Delete bool
	Stamp  model.Time
	// TTL is rounded up to whole seconds. Zero keeps the row for good.
	TTL time.Duration
	// Replaces, if set, is the value that the row is known to have, [Schema.Zero] standing for no row.
	// An engine need not write the columns that are zero in both.
	Replaces []byte
}

func (w Write) over(stored []byte) Write {
	w.Replaces = stored
	return w
}

// Expiring returns w with a TTL of at least a second.
func (w Write) Expiring(ttl time.Duration) Write {
	w.TTL = max(ttl, time.Second)
	return w
}

// TTLSeconds is the TTL as engines apply it.
func (w *Write) TTLSeconds() int64 { return int64((w.TTL + time.Second - 1) / time.Second) }
