package cassandra

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/store"
)

// statements are all the CQL that one table needs. Only names from a schema are ever spliced in.
type statements struct {
	columns []store.Column

	row, partition, partitions string
	ascending, descending      string
	scan                       string
	put, delete                string
	create, replace, remove    string
}

func newStatements(table *store.Schema) *statements {
	join := func(columns []store.Column, suffix, separator string) string {
		return strings.Join(model.Map(columns, func(c store.Column) string { return c.Name + suffix }), separator)
	}
	s := &statements{columns: table.Columns()}
	var (
		names       = join(s.columns, "", ", ")
		inPartition = join(table.Partition, " = ?", " AND ")
		atKey       = join(slices.Concat(table.Partition, table.Clustering), " = ?", " AND ")
		selectWhere = fmt.Sprintf("SELECT %s FROM %s WHERE ", names, table.Name)
		insert      = fmt.Sprintf("INSERT INTO %s (%s) VALUES (?%s)", table.Name, names, strings.Repeat(", ?", len(s.columns)-1))
	)
	s.row = selectWhere + atKey
	s.partition = selectWhere + inPartition
	s.partitions = selectWhere + table.Partition[0].Name + " IN ?"
	for _, c := range table.Clustering {
		s.ascending = fmt.Sprintf("%s AND %s > ? ORDER BY %[2]s ASC LIMIT ?", s.partition, c.Name)
		s.descending = fmt.Sprintf("%s AND %s < ? ORDER BY %[2]s DESC LIMIT ?", s.partition, c.Name)
	}
	s.scan = fmt.Sprintf("SELECT %s, WRITETIME(%s), TTL(%[2]s) FROM %s", names, table.Values[0].Name, table.Name)
	s.put = insert + " USING TIMESTAMP ? AND TTL ?"
	s.delete = fmt.Sprintf("DELETE FROM %s USING TIMESTAMP ? WHERE %s", table.Name, atKey)
	s.create = insert + " IF NOT EXISTS USING TTL ?"
	s.replace = fmt.Sprintf("UPDATE %s USING TTL ? SET %s WHERE %s IF version = ?", table.Name, join(table.Values, " = ?", ", "), atKey)
	s.remove = fmt.Sprintf("DELETE FROM %s WHERE %s IF version = ?", table.Name, atKey)
	return s
}
