// Package cql holds Cassandra's migrations, so that they ship inside the binaries.
package cql

import "embed"

// Files are applied in the order of their names. Each statement must be safe to repeat.
//
//go:embed *.cql
var Files embed.FS
