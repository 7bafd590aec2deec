package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A report is what some suites measured on one backend.
type report struct {
	Servers    bool      `json:"servers"`
	Machine    string    `json:"machine"`
	Operations []result  `json:"operations,omitempty"`
	Delay      *delay    `json:"delay,omitempty"`
	Scale      []result  `json:"scale,omitempty"`
	Chat       []result  `json:"chat,omitempty"`
	Idle       *idleCost `json:"idle,omitempty"`
	Peak       *peak     `json:"peak,omitempty"`
	// Tenth is the same mix among a tenth of the users, with a tenth of the memory.
	Tenth *peak `json:"tenth,omitempty"`
}

// A page is Markdown.
type page []byte

func (p *page) say(format string, args ...any) { *p = fmt.Appendf(*p, "\n"+format+"\n", args...) }

// table aligns every column but the first to the right.
func (p *page) table(header string, rows ...string) {
	p.say("| %s |\n|---|%s\n| %s |", header, strings.Repeat("--:|", strings.Count(header, "|")), strings.Join(rows, " |\n| "))
}

func (r *report) markdown() []byte {
	p := page("Measured on " + r.Machine + ".\n")
	worstFirst := slices.Concat(r.Operations, r.Chat)
	slices.SortStableFunc(worstFirst, func(a, b result) int {
		return cmp.Or(cmp.Compare(b.overTarget(), a.overTarget()), cmp.Compare(b.ratio(), a.ratio()))
	})
	targeted := len(worstFirst) - len(slices.DeleteFunc(slices.Clone(worstFirst), func(r result) bool { return r.Target > 0 }))
	p.results("Against targets", worstFirst[:targeted])
	if r.Delay != nil {
		p.say("A post is on the timelines of 1,000 friends after %.0f ms at the median, and %.0f ms at most.", r.Delay.P50, r.Delay.Max)
	}
	if r.Idle != nil {
		p.say("Each of %d idle chat connections takes %.1f KB.", r.Idle.Connections, r.Idle.Bytes/1000)
	}
	p.results("Every other operation", worstFirst[targeted:])
	p.results("At ten times the size", r.Scale)
	if r.Peak != nil {
		p.peak(r.Peak, r.Tenth)
	}
	p.plan(r)
	return p
}

func (r result) overTarget() float64 {
	if r.Target == 0 {
		return 0
	}
	return r.ratio() / r.Target
}

func unlessZero(format string, value float64) string {
	if value == 0 {
		return ""
	}
	return fmt.Sprintf(format, value)
}

func (p *page) results(title string, results []result) {
	if len(results) == 0 {
		return
	}
	rows := make([]string, len(results))
	for i, r := range results {
		rows[i] = fmt.Sprintf("%s | %s | %.1f | %.1f %s | %.2f | %s | %s | %.0f | %s | %s", r.Name, unlessZero("%.0f", float64(r.Bytes)), r.CPU.total(), r.FloorCPU, r.Floor,
			r.ratio(), unlessZero("%.2g", r.Target), unlessZero("%.0f", r.Later.total()), r.PerSecond, unlessZero("%.1f", r.P50), unlessZero("%.1f", r.P99))
	}
	p.say("### %s", title)
	p.table("Work | Answer, B | CPU, µs | Floor, µs | Ratio | Target | Later, µs | A second | p50, ms | p99, ms", rows...)
}

func (p *page) peak(k, tenth *peak) {
	const mebibyte = 1 << 20
	p.say("### Peak load")
	row := func(k *peak) string {
		r := k.Result
		return fmt.Sprintf("%d | %.1f | %.2f | %.1f | %.1f | %.1f | %.1f | %.0f | %.1f | %.0f", k.Users, r.CPU.total(), r.ratio(),
			r.CPU[kith], r.CPU[redis], r.CPU[cassandra], r.CPU[kafka], r.PerSecond, k.CacheBytes/mebibyte, k.ResidentBytes/mebibyte)
	}
	p.table("Users | CPU, µs | In F | Kith | Redis | Cassandra | Kafka | A second | Cache, MiB | API's resident memory, MiB", row(tenth), row(k))
	p.say("At that cost, %d requests a second take %.1f cores. Each read %.2f entries from memory, %.2f from Redis and %.3f from the store.",
		readsPerSecond, readsPerSecond*k.Result.CPU.total()/1e6, k.Reads["memory"], k.Reads["redis"], k.Reads["store"])
	var rows []string
	for _, at := range k.Curve {
		rows = append(rows, fmt.Sprintf("%.0f | %.1f | %.1f", at.PerSecond, at.P50, at.P99))
	}
	p.table("Requests a second | p50, ms | p99, ms", rows...)
	p.say("Under %d clients at once it answered %.0f a second, %.0f%% of its peak, with a p99 of %.0f ms, and refused %.0f a second with 503.",
		stampede, k.Overload.PerSecond, 100*k.Overload.Share, k.Overload.P99, k.Overload.ShedPerSecond)
}
