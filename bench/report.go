package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
)

// report prints the results that are furthest past their targets first, and those without one last.
func report(out io.Writer, results []result, asJSON bool) error {
	overTarget := func(r result) float64 {
		if r.Target == 0 {
			return 0
		}
		return r.Ratio / r.Target
	}
	slices.SortStableFunc(results, func(a, b result) int {
		return cmp.Or(cmp.Compare(overTarget(b), overTarget(a)), cmp.Compare(b.Ratio, a.Ratio))
	})
	if asJSON {
		return json.NewEncoder(out).Encode(results)
	}

	var table strings.Builder
	table.WriteString("| Work | Answer, B | CPU, µs | Floor, µs | Ratio | Target | A second | p50, ms | p99, ms |\n|---|--:|--:|--:|--:|--:|--:|--:|--:|\n")
	unlessZero := func(format string, value float64) string {
		if value == 0 {
			return ""
		}
		return fmt.Sprintf(format, value)
	}
	for _, r := range results {
		fmt.Fprintf(&table, "| %s | %d | %.1f | %.1f (%s) | %.2f | %s | %.0f | %s | %s |\n", r.Name, r.Bytes, r.CPU, r.FloorCPU, r.Floor, r.Ratio,
			unlessZero("%.2g", r.Target), r.PerSecond, unlessZero("%.1f", r.P50), unlessZero("%.1f", r.P99))
	}
	_, err := io.WriteString(out, table.String())
	return err
}
