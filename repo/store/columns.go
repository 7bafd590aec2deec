package store

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"sync"
)

// A Section is a run of columns. One function that names each column and points at its field,
// through [Int], [Text] and the like, serves to describe, encode and decode a row.
type Section struct {
	mode    mode
	columns []Column
	encoded []byte
	decoder Decoder
	// whole is this section as all three of a row.
	whole Columns
}

type mode int

const (
	skipping mode = iota
	describing
	encoding
	decoding
)

// Columns are the three sections of a row.
type Columns struct {
	Partition, Clustering, Value *Section
}

func column[T any](s *Section, name string, kind Kind, field *T, put func([]byte, T) []byte, get func(*Decoder) T) {
	switch s.mode {
	case describing:
		s.columns = append(s.columns, Column{name, kind})
	case encoding:
		s.encoded = put(s.encoded, *field)
	case decoding:
		*field = get(&s.decoder)
	}
}

// Int declares an integer column. It is most of every row, so it spares itself the indirect calls.
func Int[T ~int64 | ~int](s *Section, name string, field *T) {
	switch s.mode {
	case describing:
		s.columns = append(s.columns, Column{name, KindInt})
	case encoding:
		s.encoded = AppendInt(s.encoded, int64(*field))
	case decoding:
		*field = T(s.decoder.Int())
	}
}

// Bool declares a boolean column.
func Bool(s *Section, name string, field *bool) {
	column(s, name, KindBool, field, AppendBool, (*Decoder).Bool)
}

// Text declares a column of valid UTF-8.
func Text[T ~string](s *Section, name string, field *T) {
	column(s, name, KindText, field, appendText[T], decodeText[T])
}

// Blob declares a column of any bytes.
func Blob[T ~string | ~[]byte](s *Section, name string, field *T) {
	column(s, name, KindBlob, field, appendText[T], decodeText[T])
}

func appendText[T ~string | ~[]byte](b []byte, v T) []byte { return AppendString(b, string(v)) }

func decodeText[T ~string | ~[]byte](d *Decoder) T { return T(d.Text()) }

// Couple declares two integers as one text, such as "12/34". Cassandra reads many partitions in one
// query only if their key is one column.
func Couple[T ~int64](s *Section, name string, first, second *T) {
	var text string
	if s.mode == encoding {
		text = strconv.FormatInt(int64(*first), 10) + "/" + strconv.FormatInt(int64(*second), 10)
	}
	if Text(s, name, &text); s.mode != decoding {
		return
	}
	before, after, _ := strings.Cut(text, "/")
	a, errA := strconv.ParseInt(before, 10, 64)
	b, errB := strconv.ParseInt(after, 10, 64)
	if *first, *second = T(a), T(b); errA != nil || errB != nil {
		s.decoder.err = errCorrupt
	}
}

// Ints declares a list of integers.
func Ints[T ~int64 | ~int](s *Section, name string, field *[]T) {
	list(s, name, KindInts, field, func(s *Section, v *T) { Int(s, "", v) })
}

// Texts declares a list of texts.
func Texts(s *Section, name string, field *[]string) {
	list(s, name, KindTexts, field, func(s *Section, v *string) { Text(s, "", v) })
}

// Each declares a list of anything, for values that are marshalled rather than kept in a table.
func Each[T any](s *Section, field *[]T, element func(*Section, *T)) {
	list(s, "", "", field, element)
}

func list[T any](s *Section, name string, kind Kind, field *[]T, element func(*Section, *T)) {
	switch s.mode {
	case skipping:
		return
	case describing:
		s.columns = append(s.columns, Column{name, kind})
		return
	case encoding:
		s.encoded = AppendLen(s.encoded, len(*field))
	case decoding:
		*field = nil
		if n := s.decoder.Len(); n > 0 {
			*field = make([]T, n)
		}
	}
	for i := range *field {
		element(s, &(*field)[i])
	}
}

// Marshal encodes the fields that declare names.
func Marshal[T any](v *T, declare func(*Section, *T)) []byte {
	s := sections.Get().(*Section)
	s.mode, s.encoded = encoding, s.encoded[:0]
	if declare(s, v); len(s.encoded) > mostPooled {
		return s.encoded
	}
	defer sections.Put(s)
	return bytes.Clone(s.encoded)
}

// Unmarshal reverses [Marshal].
func Unmarshal[T any](encoded []byte, v *T, declare func(*Section, *T)) error {
	return unmarshal(Decode(encoded), v, declare)
}

// UnmarshalString is [Unmarshal] with texts that share the memory of encoded.
func UnmarshalString[T any](encoded string, v *T, declare func(*Section, *T)) error {
	return unmarshal(decodeString(encoded), v, declare)
}

// mostPooled is the longest encoding whose memory is kept for the next.
const mostPooled = 32 << 10

var sections = sync.Pool{New: func() any { return new(Section) }}

func unmarshal[T any](d Decoder, v *T, declare func(*Section, *T)) error {
	s := sections.Get().(*Section)
	defer sections.Put(s)
	s.mode, s.decoder = decoding, d
	declare(s, v)
	s.decoder.rest = nil
	return s.decoder.Err()
}

// WriteFields declares a [Write], so that one can be marshalled and applied later.
func WriteFields(s *Section, w *Write) {
	var table string
	if w.Table != nil {
		table = w.Table.Name
	}
	Text(s, "table", &table)
	Blob(s, "partition", &w.Partition)
	Blob(s, "clustering", &w.Clustering)
	Blob(s, "value", &w.Value)
	Bool(s, "delete", &w.Delete)
	Int(s, "stamp", &w.Stamp)
	Int(s, "ttl", &w.TTL)
	if w.Table = declared[table]; w.Table == nil {
		s.decoder.err = fmt.Errorf("store: this version of Kith has no table %q", table)
	}
}
