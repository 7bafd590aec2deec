package store

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"unsafe"
)

// A row is its columns laid end to end, each in a form that sorts as its value does and shows
// where it ends. Columns missing from the end read as zero, so a table can gain columns.

var errCorrupt = errors.New("store: a stored row is corrupt")

const (
	signBit = 1 << 63
	// A string ends with terminator; a zero byte within it is written as escapedZero.
	terminator  = "\x00\x01"
	escapedZero = "\x00\xff"
)

// AppendInt appends an integer column to b.
func AppendInt(b []byte, v int64) []byte { return binary.BigEndian.AppendUint64(b, uint64(v)^signBit) }

// AppendBool appends a boolean column to b.
func AppendBool(b []byte, v bool) []byte {
	if v {
		return append(b, 1)
	}
	return append(b, 0)
}

// AppendString appends a text or blob column to b.
func AppendString(b []byte, v string) []byte {
	b = slices.Grow(b, len(v)+len(terminator))
	for zero := strings.IndexByte(v, 0); zero >= 0; zero = strings.IndexByte(v, 0) {
		b, v = append(append(b, v[:zero]...), escapedZero...), v[zero+1:]
	}
	return append(append(b, v...), terminator...)
}

// AppendLen starts a list column. Its n elements follow.
func AppendLen(b []byte, n int) []byte { return binary.AppendUvarint(b, uint64(n)) }

// A Decoder reads columns in turn.
type Decoder struct {
	rest []byte
	// immutable says that rest is a string's, so that texts need no copies.
	immutable bool
	err       error
}

// Decode returns a decoder of encoded.
func Decode(encoded []byte) Decoder { return Decoder{rest: encoded} }

func decodeString(encoded string) Decoder {
	return Decoder{rest: unsafe.Slice(unsafe.StringData(encoded), len(encoded)), immutable: true}
}

// Err reports whether any column so far was malformed.
func (d *Decoder) Err() error { return d.err }

func (d *Decoder) take(n int) []byte {
	if n < 0 || n > len(d.rest) {
		if len(d.rest) > 0 {
			d.rest, d.err = nil, errCorrupt
		}
		return nil
	}
	taken := d.rest[:n]
	d.rest = d.rest[n:]
	return taken
}

// Int reads an integer.
func (d *Decoder) Int() int64 {
	if b := d.take(8); b != nil {
		return int64(binary.BigEndian.Uint64(b) ^ signBit)
	}
	return 0
}

// Bool reads a boolean.
func (d *Decoder) Bool() bool {
	b := d.take(1)
	return b != nil && b[0] == 1
}

// Text reads a text or a blob.
func (d *Decoder) Text() string {
	escaped, plain := d.takeText()
	switch {
	case !plain:
		return strings.ReplaceAll(string(escaped), escapedZero, "\x00")
	case d.immutable && len(escaped) > 0:
		return unsafe.String(&escaped[0], len(escaped))
	}
	return string(escaped)
}

// takeText reads a text as it is stored. Most are plain: they have no zero of their own.
func (d *Decoder) takeText() (escaped []byte, plain bool) {
	end := bytes.IndexByte(d.rest, 0)
	if plain = end >= 0 && bytes.HasPrefix(d.rest[end:], []byte(terminator)); !plain {
		end = bytes.Index(d.rest, []byte(terminator))
	}
	escaped = d.take(end)
	d.take(len(terminator))
	return escaped, plain
}

// Len reads the length of a list.
func (d *Decoder) Len() int {
	n, size := binary.Uvarint(d.rest)
	if size <= 0 || n > uint64(len(d.rest)) {
		d.take(-1)
		return 0
	}
	d.take(size)
	return int(n)
}

// Skip reads past the given columns, and returns their bytes.
func (d *Decoder) Skip(columns []Column) []byte {
	start := d.rest
	for _, column := range columns {
		d.skip(column.Kind)
	}
	return start[:len(start)-len(d.rest)]
}

func (d *Decoder) skip(kind Kind) {
	switch kind {
	case KindInt:
		d.Int()
	case KindBool:
		d.Bool()
	case KindText, KindBlob:
		d.takeText()
	case KindInts:
		d.take(8 * d.Len())
	case KindTexts:
		for range d.Len() {
			d.takeText()
		}
	}
}
