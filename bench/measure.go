package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strconv"
	"syscall"
	"time"
)

// A workload is an operation, and what to hold it against.
type workload struct {
	name string
	op   operation
	// floor and target are per backend: embedded first. No floor means F, and no target means none.
	floor  [2]floor
	target [2]float64
	// warmUp is how many operations it takes to fill the caches that the workload is about.
	warmUp int64
	// writes has the worker held while the requests are measured, on servers.
	writes bool
	// recipients, if set, makes it a measure of fan-out: of the cost for each recipient of a post.
	recipients             int
	serversOnly, fromRedis bool
}

// A result is the medians of a workload's rounds.
type result struct {
	Name      string  `json:"name"`
	PerSecond float64 `json:"per_second"`
	Bytes     int     `json:"answer_bytes"`
	CPU       float64 `json:"cpu_us"`
	Floor     floor   `json:"floor"`
	FloorCPU  float64 `json:"floor_cpu_us"`
	Ratio     float64 `json:"ratio"`
	Target    float64 `json:"target,omitzero"`
	// P50 and P99 are at half of PerSecond.
	P50 float64 `json:"p50_ms,omitzero"`
	P99 float64 `json:"p99_ms,omitzero"`
}

// spent runs work, and returns the microseconds of CPU that the processes took for each operation.
func spent(pids []int, work func() (tally, error)) (float64, tally, error) {
	before, err := cpuOf(pids)
	if err != nil {
		return 0, tally{}, err
	}
	t, workErr := work()
	after, err := cpuOf(pids)
	return float64((after - before).Microseconds()) / float64(t.operations), t, errors.Join(workErr, err)
}

func quantile[T cmp.Ordered](values []T, q float64) T {
	slices.Sort(values)
	return values[int(q*float64(len(values)-1))]
}

func (d *deployment) measure(ctx context.Context, w workload) (result, error) {
	backend, api := 0, d.api
	if d.servers {
		backend = 1
	}
	if w.fromRedis {
		api = d.smallAPI
	}
	r := result{Name: w.name, Floor: cmp.Or(w.floor[backend], bareHTTP), Target: w.target[backend]}
	closed := load{addr: api.addr, op: w.op, duration: d.round}
	if _, err := (load{addr: api.addr, op: w.op, duration: time.Minute, limit: cmp.Or(w.warmUp, 100)}).run(ctx); err != nil {
		return r, err
	}

	var cpus, floors, ratios, rates []float64
	// The first round is not counted: it is for the JVMs' compilers.
	for round := range d.rounds + 1 {
		cpu, t, err := d.costOf(ctx, w, closed, d.pids(api))
		if err != nil {
			return r, err
		}
		r.Bytes = t.bytes / t.operations
		floorCPU, err := d.costOfFloor(ctx, r.Floor, r.Bytes)
		if err != nil {
			return r, err
		}
		if round > 0 {
			cpus, floors, ratios = append(cpus, cpu), append(floors, floorCPU), append(ratios, cpu/floorCPU)
			rates = append(rates, float64(t.operations)/t.elapsed.Seconds())
		}
	}
	r.CPU, r.FloorCPU, r.Ratio, r.PerSecond = quantile(cpus, 0.5), quantile(floors, 0.5), quantile(ratios, 0.5), quantile(rates, 0.5)
	if w.recipients > 0 {
		return r, nil
	}

	open := closed
	open.rate = r.PerSecond / 2
	t, err := open.run(ctx)
	if err == nil && len(t.latencies) > 0 {
		r.P50, r.P99 = quantile(t.latencies, 0.5).Seconds()*1000, quantile(t.latencies, 0.99).Seconds()*1000
	}
	return r, err
}

func (d *deployment) costOf(ctx context.Context, w workload, l load, pids []int) (cpu float64, t tally, err error) {
	if err := d.drain(ctx); err != nil {
		return 0, t, err
	}
	if w.writes {
		if err := d.signalWorker(syscall.SIGSTOP); err != nil {
			return 0, t, err
		}
	}
	cpu, t, err = spent(pids, func() (tally, error) {
		if w.recipients == 0 {
			return l.run(ctx)
		}
		const posts = 200
		started := time.Now()
		l.limit, l.duration = posts, time.Minute
		t, err := l.run(ctx)
		err = errors.Join(err, d.signalWorker(syscall.SIGCONT), d.drain(ctx))
		return tally{operations: t.operations * w.recipients, elapsed: time.Since(started)}, err
	})
	return cpu, t, errors.Join(err, d.signalWorker(syscall.SIGCONT), d.drain(ctx))
}

// costOfFloor counts the driver's side of a Cassandra floor too, as Kith's own is counted.
func (d *deployment) costOfFloor(ctx context.Context, f floor, size int) (float64, error) {
	path := "/" + strconv.Itoa(size)
	l := load{addr: d.floor.addr, duration: d.round, op: func(c *connection) error { return c.call("GET", path, adminKey, "", "") }}
	pids := []int{d.floor.Process.Pid}
	if f != bareHTTP {
		l.op, pids = d.cassandra.operation(f), append([]int{os.Getpid()}, d.stack...)
	}
	cpu, _, err := spent(pids, func() (tally, error) { return l.run(ctx) })
	return cpu, err
}
