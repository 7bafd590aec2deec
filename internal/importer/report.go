package importer

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
)

// A Reason is why a row was skipped.
type Reason string

// The reasons, as the report words them.
const (
	BadLine   Reason = "bad line"
	SelfLoop  Reason = "self-loop"
	Duplicate Reason = "duplicate"
	OverLimit Reason = "over the limit"
	Blocked   Reason = "blocked"
)

// An outcome is what became of a row. It has no reason if the row was loaded.
type outcome struct {
	reason Reason
	detail string
}

// A report names this many rows for each reason. Bad lines get more, since each needs mending.
const (
	linesShown    = 5
	badLinesShown = 100
)

// A Report is what an import did.
type Report struct {
	Users, Edges int
	Skipped      map[Reason]int
	examples     map[Reason][]string
	preamble     []row
}

func newReport(preamble []row) *Report {
	return &Report{Skipped: map[Reason]int{}, examples: map[Reason][]string{}, preamble: preamble}
}

func (r *Report) record(line int, o outcome) {
	if o.reason == "" {
		r.Edges++
		return
	}
	r.Skipped[o.reason]++
	if n := r.Skipped[o.reason]; o.reason == BadLine && n <= badLinesShown {
		r.examples[o.reason] = append(r.examples[o.reason], fmt.Sprintf("\n  line %d: %s", line, o.detail))
	} else if n <= linesShown {
		r.examples[o.reason] = append(r.examples[o.reason], fmt.Sprint(" ", line))
	}
}

// Format words the report. edges is what the edges became, such as "friendships".
func (r *Report) Format(edges string) string {
	var b strings.Builder
	for _, heading := range r.preamble {
		fmt.Fprintf(&b, "Took line %d for a title or header: %.60q\n", heading.line, heading.text)
	}
	fmt.Fprintf(&b, "Imported %s %s and %s new users.\n", humanize.Comma(int64(r.Edges)), edges, humanize.Comma(int64(r.Users)))
	for _, reason := range []Reason{SelfLoop, Duplicate, OverLimit, Blocked, BadLine} {
		count, examples := r.Skipped[reason], r.examples[reason]
		if count == 0 {
			continue
		}
		fmt.Fprintf(&b, "Skipped %s: %s", humanize.Comma(int64(count)), reason)
		if reason == BadLine {
			b.WriteString(strings.Join(examples, ""))
		} else {
			b.WriteString(", at line" + strings.Join(examples, ","))
		}
		if count > len(examples) {
			b.WriteString(" …")
		}
		b.WriteString("\n")
	}
	return b.String()
}
