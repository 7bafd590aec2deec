package store

import (
	"maps"
	"slices"
	"strings"
)

// A Kind is a column's type, spelt as in CQL.
type Kind string

// The kinds of column. Lists can't be part of a key.
const (
	KindInt   Kind = "bigint"
	KindBool  Kind = "boolean"
	KindText  Kind = "text"
	KindBlob  Kind = "blob"
	KindInts  Kind = "frozen<list<bigint>>"
	KindTexts Kind = "frozen<list<text>>"
)

// A Column is a name and a type.
type Column struct {
	Name string
	Kind Kind
}

// A Schema describes a table. It has at most one clustering column, and at least one value.
type Schema struct {
	Name                          string
	Partition, Clustering, Values []Column
	// Conditional tables have the version as their first value.
	Conditional bool
	// Zero is the value of a row whose columns are all zero.
	Zero []byte
}

// Columns returns the key columns, then the values.
func (s *Schema) Columns() []Column { return slices.Concat(s.Partition, s.Clustering, s.Values) }

// declared is filled while packages initialise, and only read afterwards.
var declared = map[string]*Schema{}

// Declared reports whether the program declares a table of that name.
func Declared(name string) bool { return declared[name] != nil }

// Schemas returns every table that the program declares, by name.
func Schemas() []*Schema {
	return slices.SortedFunc(maps.Values(declared), func(a, b *Schema) int { return strings.Compare(a.Name, b.Name) })
}
