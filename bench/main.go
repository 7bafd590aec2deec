// Command bench measures what Kith's binaries spend on each operation, against floors that it
// measures in the same run. It needs Linux, taskset and two cores. docs/performance.md has the method.
//
//	go run ./bench [--servers] [--only REGEXP] [--json]
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"time"
)

type options struct {
	servers, json bool
	only          *regexp.Regexp
	users, rounds int
	round         time.Duration
}

func main() {
	o := options{only: regexp.MustCompile("")}
	flag.BoolVar(&o.servers, "servers", false, "run on the servers of scripts/stack, whose settings are in the environment")
	flag.BoolVar(&o.json, "json", false, "print JSON instead of a table")
	flag.TextVar(o.only, "only", o.only, "run the workloads whose names match")
	flag.IntVar(&o.users, "users", 20_000, "the size of the generated graph")
	flag.IntVar(&o.rounds, "rounds", 3, "rounds of each workload and of its floor, in turn")
	flag.DurationVar(&o.round, "round", time.Second, "the length of a round")
	floor := flag.Bool("floor", false, "be the fixed-response server")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	var err error
	if *floor {
		err = serveFloor()
	} else {
		err = run(ctx, o)
	}
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, o options) (err error) {
	if o.users < minUsers {
		return fmt.Errorf("--users must be at least %d", minUsers)
	}
	d := &deployment{options: o}
	defer func() { err = errors.Join(err, d.close()) }()
	if err := d.start(ctx); err != nil {
		return err
	}
	c, err := populate(ctx, d)
	if err != nil {
		return err
	}
	var results []result
	for _, w := range c.workloads() {
		if !o.only.MatchString(w.name) || w.serversOnly && !o.servers {
			continue
		}
		fmt.Fprintln(os.Stderr, "Measuring:", w.name)
		r, err := d.measure(ctx, w)
		if err != nil {
			return fmt.Errorf("%s: %w", w.name, err)
		}
		results = append(results, r)
	}
	return report(os.Stdout, results, o.json)
}
