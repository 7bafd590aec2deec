package cassandra

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/gocql/gocql"

	"github.com/kith/kith/repo/store"
)

// bind appends the encoded columns to args, as the values that gocql takes for them.
func bind(args []any, columns []store.Column, encoded []byte) []any {
	d := store.Decode(encoded)
	for _, column := range columns {
		switch column.Kind {
		case store.KindInt:
			args = append(args, d.Int())
		case store.KindBool:
			args = append(args, d.Bool())
		case store.KindText, store.KindBlob:
			args = append(args, d.Text())
		case store.KindInts:
			args = append(args, decodeList(&d, d.Int))
		case store.KindTexts:
			args = append(args, decodeList(&d, d.Text))
		}
	}
	return args
}

// bindValue leaves unset the columns that are known to stay zero, except the first: a scan takes the
// row's stamp from that one.
func bindValue(args []any, w *store.Write) []any {
	first := len(args)
	if args = bind(args, w.Table.Values, w.Value); w.Replaces == nil {
		return args
	}
	zeros, stored, next := store.Decode(w.Table.Zero), store.Decode(w.Replaces), store.Decode(w.Value)
	for i := range w.Table.Values {
		column := w.Table.Values[i : i+1]
		zero, before, after := zeros.Skip(column), stored.Skip(column), next.Skip(column)
		if i > 0 && bytes.Equal(before, zero) && bytes.Equal(after, zero) {
			args[first+i] = gocql.UnsetValue
		}
	}
	return args
}

// decodeList never returns nil, which would write a tombstone.
func decodeList[T any](d *store.Decoder, element func() T) []T {
	list := make([]T, d.Len())
	for i := range list {
		list[i] = element()
	}
	return list
}

func bindKey(args []any, table *store.Schema, key store.Key) []any {
	args = bind(args, table.Partition, key.Partition)
	if len(key.Clustering) == 0 {
		return args
	}
	return bind(args, table.Clustering, key.Clustering)
}

// A rowReader turns the rows of a result into records.
type rowReader struct {
	table    *store.Schema
	sections [3][]byte
	// targets has one receiver for each column.
	targets []any
}

func newRowReader(table *store.Schema) *rowReader {
	r := &rowReader{table: table}
	for i, columns := range [...][]store.Column{table.Partition, table.Clustering, table.Values} {
		for _, column := range columns {
			r.targets = append(r.targets, &receiver{column.Kind, &r.sections[i]})
		}
	}
	return r
}

func (r *rowReader) next(it *gocql.Iter) (store.Record, bool) {
	for i := range r.sections {
		r.sections[i] = r.sections[i][:0]
	}
	if !it.Scan(r.targets...) {
		return store.Record{}, false
	}
	row := slices.Concat(r.sections[:]...)
	keyed, clustered := len(r.sections[0]), len(r.sections[0])+len(r.sections[1])
	return store.Record{Key: store.Key{Partition: row[:keyed], Clustering: row[keyed:clustered]}, Value: row[clustered:]}, true
}

// A receiver appends one column to its section, straight from the wire. Null reads as zero.
type receiver struct {
	kind    store.Kind
	section *[]byte
}

func (r *receiver) UnmarshalCQL(info gocql.TypeInfo, data []byte) (err error) {
	switch r.kind {
	case store.KindInt:
		var wire [8]byte
		copy(wire[:], data)
		*r.section = store.AppendInt(*r.section, int64(binary.BigEndian.Uint64(wire[:])))
	case store.KindBool:
		*r.section = store.AppendBool(*r.section, len(data) > 0 && data[0] != 0)
	case store.KindText, store.KindBlob:
		*r.section = store.AppendString(*r.section, string(data))
	case store.KindInts:
		*r.section, err = appendList(*r.section, info, data, store.AppendInt)
	case store.KindTexts:
		*r.section, err = appendList(*r.section, info, data, store.AppendString)
	}
	return err
}

func appendList[T any](b []byte, info gocql.TypeInfo, data []byte, element func([]byte, T) []byte) ([]byte, error) {
	var list []T
	err := gocql.Unmarshal(info, data, &list)
	b = store.AppendLen(b, len(list))
	for _, v := range list {
		b = element(b, v)
	}
	return b, err
}
