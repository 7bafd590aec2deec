// Command bench measures what Kith's binaries spend on each operation, against floors that it
// measures in the same run. It needs Linux, taskset and two cores. docs/performance.md has the method.
//
//	go run ./bench [--servers] [--json] [operations] [scale] [chat] [peak]
//	go run ./bench [--chart FILE] report RESULTS.json...
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"syscall"
	"time"
)

type options struct {
	servers, json          bool
	only                   *regexp.Regexp
	graph, profiles, chart string
	users, rounds          int
	round                  time.Duration
}

func main() {
	o := options{only: regexp.MustCompile("")}
	flag.BoolVar(&o.servers, "servers", false, "run on the servers of scripts/stack, whose settings are in the environment")
	flag.BoolVar(&o.json, "json", false, "print JSON, which report reads, instead of tables")
	flag.TextVar(o.only, "only", o.only, "run the workloads whose names match")
	flag.StringVar(&o.graph, "graph", "", "a `file` of real friendships, to measure fan-out on as well")
	flag.StringVar(&o.profiles, "profiles", "", "a `folder` for a CPU profile of each workload")
	flag.StringVar(&o.chart, "chart", "", "a `file` for the SVG chart of latency against load")
	flag.IntVar(&o.users, "users", 1_000_000, "the size of the graph at peak load")
	flag.IntVar(&o.rounds, "rounds", 3, "rounds of each workload and of its floor, in turn")
	flag.DurationVar(&o.round, "round", time.Second, "the length of a round")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	var err error
	switch flag.Arg(0) {
	case "floor":
		stop()
		err = serveFloor()
	case "report":
		err = reprint(o, flag.Args()[1:])
	case "":
		err = run(ctx, o, []string{"operations", "scale", "chat"})
	default:
		err = run(ctx, o, flag.Args())
	}
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

// suites share one community, and run in this order: the writes change what the reads would find.
var suites = []struct {
	name string
	run  func(*deployment, context.Context, *community, *report) error
}{
	{"operations", (*deployment).measureReads},
	{"scale", (*deployment).measureScale},
	{"chat", (*deployment).measureChat},
	{"operations", (*deployment).measureWrites},
}

func run(ctx context.Context, o options, names []string) error {
	for _, name := range names {
		if !slices.Contains([]string{"operations", "scale", "chat", "peak"}, name) {
			return fmt.Errorf("there is no suite %q: they are operations, scale, chat and peak, and flags go before them", name)
		}
	}
	r := &report{Servers: o.servers, Machine: describeMachine()}
	var err error
	if slices.ContainsFunc(names, func(name string) bool { return name != "peak" }) {
		err = deploy(ctx, o, func(d *deployment) error { return d.runSuites(ctx, names, r) })
	}
	if err == nil && slices.Contains(names, "peak") {
		err = measurePeaks(ctx, o, r)
	}
	return errors.Join(err, o.print(r))
}

func (d *deployment) runSuites(ctx context.Context, names []string, r *report) error {
	m, err := d.startCommunity(ctx)
	for _, suite := range suites {
		if err == nil && slices.Contains(names, suite.name) {
			err = suite.run(d, ctx, m, r)
		}
	}
	return err
}

// reprint joins the results of several runs on one backend.
func reprint(o options, files []string) error {
	r := new(report)
	for _, file := range files {
		saved, err := os.ReadFile(file)
		if err == nil {
			err = json.Unmarshal(saved, r)
		}
		if err != nil {
			return fmt.Errorf("reading %s: %w", file, err)
		}
	}
	return o.print(r)
}

func (o options) print(r *report) error {
	if o.chart != "" && r.Peak != nil {
		if err := os.WriteFile(o.chart, chart(r.Peak.Curve), 0o644); err != nil {
			return err
		}
	}
	if o.json {
		return json.NewEncoder(os.Stdout).Encode(r)
	}
	_, err := os.Stdout.Write(r.markdown())
	return err
}

func progress(format string, args ...any) { fmt.Fprintf(os.Stderr, format+"\n", args...) }
