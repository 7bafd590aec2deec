package cql_test

import (
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"testing"

	_ "github.com/kith/kith/internal/app" // declares every table
	. "github.com/kith/kith/internal/kithtest"
	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/store"
	"github.com/kith/kith/schema/cql"
)

var (
	comment     = regexp.MustCompile(`[ ]*--.*`)
	createTable = regexp.MustCompile(`(?s)CREATE TABLE IF NOT EXISTS (\w+) \((.*?)PRIMARY KEY \(([^\n]*)\)\n`)
)

func TestMigrationsMatchTheTablesDeclaredInGo(t *testing.T) {
	type table struct {
		columns []string
		key     string
	}
	written := map[string]table{}
	for _, name := range Must(fs.Glob(cql.Files, "*.cql"))(t) {
		text := comment.ReplaceAllString(string(Must(cql.Files.ReadFile(name))(t)), "")
		for _, match := range createTable.FindAllStringSubmatch(text, -1) {
			columns := model.Map(strings.Split(strings.Trim(match[2], " ,\n"), ","), strings.TrimSpace)
			written[match[1]] = table{slices.Sorted(slices.Values(columns)), match[3]}
		}
	}

	name := func(c store.Column) string { return c.Name }
	for _, schema := range store.Schemas() {
		partition := strings.Join(model.Map(schema.Partition, name), ", ")
		if len(schema.Partition) > 1 {
			partition = "(" + partition + ")"
		}
		columns := model.Map(schema.Columns(), func(c store.Column) string { return c.Name + " " + string(c.Kind) })
		key := strings.Join(append([]string{partition}, model.Map(schema.Clustering, name)...), ", ")
		Equal(t, "the CQL of "+schema.Name, written[schema.Name], table{slices.Sorted(slices.Values(columns)), key})
		delete(written, schema.Name)
	}
	Equal(t, "tables that Go does not declare", written, map[string]table{})
}
