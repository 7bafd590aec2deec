package store

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"github.com/kith/kith/internal/model"
)

// A Table reads rows of type R. Its methods take a row with only the key fields set as a key.
type Table[R any] struct {
	Schema  *Schema
	declare func(*Columns, *R)
}

func newTable[R any](name string, declare func(*Columns, *R)) Table[R] {
	c := Columns{&Section{mode: describing}, &Section{mode: describing}, &Section{mode: describing}}
	declare(&c, new(R))
	schema := &Schema{Name: name, Partition: c.Partition.columns, Clustering: c.Clustering.columns, Values: c.Value.columns}
	if declared[name] != nil || len(schema.Partition) == 0 || len(schema.Clustering) > 1 || len(schema.Values) == 0 {
		panic("store: table " + name + " is declared twice, or breaks the rules of Schema")
	}
	declared[name] = schema
	t := Table[R]{schema, declare}
	schema.Zero = t.encode(new(R), encoding).Value
	return t
}

// A coder is the scratch space for running a declaration.
type coder struct {
	Columns
	sections [3]Section
}

var coders = sync.Pool{New: func() any {
	c := new(coder)
	c.Columns = Columns{&c.sections[0], &c.sections[1], &c.sections[2]}
	return c
}}

func (t *Table[R]) encode(row *R, values mode) Record {
	c := coders.Get().(*coder)
	defer coders.Put(c)
	for i, mode := range [...]mode{encoding, encoding, values} {
		c.sections[i] = Section{mode: mode, encoded: c.sections[i].encoded[:0]}
	}
	t.declare(&c.Columns, row)

	keyed, clustered := len(c.Partition.encoded), len(c.Partition.encoded)+len(c.Clustering.encoded)
	whole := make([]byte, 0, clustered+len(c.Value.encoded))
	for i := range c.sections {
		whole = append(whole, c.sections[i].encoded...)
	}
	return Record{Key{whole[:keyed:keyed], whole[keyed:clustered:clustered]}, whole[clustered:]}
}

// Key encodes a row's key.
func (t *Table[R]) Key(row *R) Key { return t.encode(row, skipping).Key }

// Decode returns the row in a record.
func (t *Table[R]) Decode(record Record) (row R, err error) {
	rows, err := t.decode([]Record{record}, nil)
	if err != nil {
		return row, err
	}
	return rows[0], nil
}

func (t *Table[R]) decode(records []Record, err error) ([]R, error) {
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", t.Schema.Name, err)
	}
	c := coders.Get().(*coder)
	defer coders.Put(c)
	rows := make([]R, len(records))
	for i, record := range records {
		for j, encoded := range [...][]byte{record.Partition, record.Clustering, record.Value} {
			c.sections[j].mode, c.sections[j].decoder = decoding, Decode(encoded)
		}
		t.declare(&c.Columns, &rows[i])
		if err := cmp.Or(c.Partition.decoder.err, c.Clustering.decoder.err, c.Value.decoder.err); err != nil {
			return nil, fmt.Errorf("reading %s: %w", t.Schema.Name, err)
		}
	}
	return rows, nil
}

// Fields declares all of a row in one section, for [Marshal].
func (t *Table[R]) Fields(s *Section, row *R) {
	s.whole = Columns{s, s, s}
	t.declare(&s.whole, row)
}

// Get returns the row with the given key or, if there is none, the key itself.
func (t *Table[R]) Get(ctx context.Context, db Engine, key R) (R, error) {
	rows, err := t.decode(db.Read(ctx, t.Schema, []Key{t.Key(&key)}))
	if len(rows) == 0 {
		return key, err
	}
	return rows[0], nil
}

// GetMany is [Table.Get] for each key.
func (t *Table[R]) GetMany(ctx context.Context, db Engine, keys []R) ([]R, error) {
	found, err := t.read(ctx, db, keys, func(k Key) Key { return k })
	if err != nil {
		return nil, err
	}
	rows := make([]R, len(keys))
	for i := range rows {
		if rows[i] = keys[i]; len(found[i]) > 0 {
			rows[i] = found[i][0]
		}
	}
	return rows, nil
}

// Partitions returns the whole partition of each key, in clustering order.
func (t *Table[R]) Partitions(ctx context.Context, db Engine, keys []R) ([][]R, error) {
	return t.read(ctx, db, keys, func(k Key) Key { return Key{Partition: k.Partition} })
}

// Partition returns the whole partition of one key.
func (t *Table[R]) Partition(ctx context.Context, db Engine, key R) ([]R, error) {
	return t.decode(db.Read(ctx, t.Schema, []Key{{Partition: t.Key(&key).Partition}}))
}

// read returns, for each key, the rows whose keys agree with it in the part that scope keeps.
func (t *Table[R]) read(ctx context.Context, db Engine, keys []R, scope func(Key) Key) ([][]R, error) {
	if len(keys) == 0 {
		return nil, nil
	}
	name := func(k Key) string { return string(k.Partition) + string(k.Clustering) }
	groups := make(map[string][]R, len(keys))
	names := make([]string, len(keys))
	distinct := make([]Key, 0, len(keys))
	for i := range keys {
		key := scope(t.Key(&keys[i]))
		names[i] = name(key)
		if _, repeated := groups[names[i]]; !repeated {
			groups[names[i]], distinct = nil, append(distinct, key)
		}
	}

	records, err := db.Read(ctx, t.Schema, distinct)
	rows, err := t.decode(records, err)
	if err != nil {
		return nil, err
	}
	for start, end := 0, 0; start < len(rows); start = end {
		group := name(scope(records[start].Key))
		for end = start + 1; end < len(rows) && name(scope(records[end].Key)) == group; {
			end++
		}
		groups[group] = rows[start:end:end]
	}
	return model.Map(names, func(name string) []R { return groups[name] }), nil
}

// Range returns up to limit rows of from's partition, starting next to from and excluding it.
func (t *Table[R]) Range(ctx context.Context, db Engine, from R, dir Direction, limit int) ([]R, error) {
	return t.decode(db.Range(ctx, t.Schema, t.Key(&from), dir, limit))
}

// Scan passes all of the table to visit, a batch at a time.
func (t *Table[R]) Scan(ctx context.Context, db Engine, visit func([]R) error) error {
	return Scan(ctx, db, t.Schema, func(writes []Write) error {
		rows, err := t.decode(model.Map(writes, func(w Write) Record { return w.Record }), nil)
		if err != nil {
			return err
		}
		return visit(rows)
	})
}

// Scan passes all of a table to visit, a batch at a time, as the writes that would restore it. The
// rows of a partition come together and in order.
func Scan(ctx context.Context, db Engine, table *Schema, visit func([]Write) error) error {
	const batch = 1000
	for cursor := []byte(nil); ; {
		writes, next, err := db.Scan(ctx, table, cursor, batch)
		if err != nil {
			return fmt.Errorf("reading %s: %w", table.Name, err)
		}
		if err := visit(writes); err != nil || len(next) == 0 {
			return err
		}
		cursor = next
	}
}

// A PlainTable is written blindly: on each row, the highest stamp wins.
type PlainTable[R any] struct{ Table[R] }

// Plain declares a plain table.
func Plain[R any](name string, declare func(*Columns, *R)) *PlainTable[R] {
	return &PlainTable[R]{newTable(name, declare)}
}

// Put returns the write that stores row.
func (t *PlainTable[R]) Put(row R, stamp model.Time) Write {
	return Write{Table: t.Schema, Record: t.encode(&row, encoding), Stamp: stamp}
}

// PutNew is [PlainTable.Put] for a row that has had no other value. It spares writing the zeros.
func (t *PlainTable[R]) PutNew(row R, stamp model.Time) Write {
	return t.Put(row, stamp).over(t.Schema.Zero)
}

// Delete returns the write that deletes the row with the given key.
func (t *PlainTable[R]) Delete(key R, stamp model.Time) Write {
	return Write{Table: t.Schema, Record: Record{Key: t.Key(&key)}, Delete: true, Stamp: stamp}
}

// Set is [PlainTable.Put] if present, and otherwise [PlainTable.Delete].
func (t *PlainTable[R]) Set(row R, present bool, stamp model.Time) Write {
	if present {
		return t.Put(row, stamp)
	}
	return t.Delete(row, stamp)
}
