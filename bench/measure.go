package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	callers = 64
	// mostInRound bounds the operations of a round whose steps leave things for each other.
	mostInRound = 1 << 15
	// mostWarmUps bounds the rounds that wait for the JVMs' compilers.
	mostWarmUps = 15
)

// A step is one operation, and what to hold it against. One without a name only sets the stage.
type step struct {
	name string
	// routes are the routes and chat operations that it calls.
	routes []string
	op     operation
	// floor and target are by backend, embedded first. No floor means F, and no target means none.
	floor  [2]floor
	target [2]float64
	// recipients, if set, makes it a measure of fan-out: of the cost for each recipient of a post.
	recipients float64
}

// A workload is steps that run in turn. In each round, the first decides how many operations
// there are, and the others take up the same n.
type workload struct {
	steps []step
	// warmUp is how many operations it takes to fill the caches, and most bounds those of a round.
	warmUp, most int
	// writes has Kafka and the worker held while requests are measured. What they then do is measured apart.
	writes bool
	// service is the API unless it is set. before precedes each round.
	service *process
	before  func(context.Context) error
}

// A result is the median of a step's rounds. Times are in microseconds, and latencies in milliseconds.
type result struct {
	Name      string  `json:"name"`
	PerSecond float64 `json:"per_second"`
	Bytes     int     `json:"answer_bytes"`
	// CPU is spent up to the answer, and Later by the relay and the workers of a deployment on servers.
	CPU      cost    `json:"cpu_us"`
	Later    cost    `json:"later_cpu_us,omitempty"`
	Floor    floor   `json:"floor"`
	FloorCPU float64 `json:"floor_cpu_us"`
	Target   float64 `json:"target,omitzero"`
	// P50 and P99 are at half of PerSecond.
	P50 float64 `json:"p50_ms,omitzero"`
	P99 float64 `json:"p99_ms,omitzero"`
}

func (r result) ratio() float64 { return r.CPU.total() / r.FloorCPU }

func quantile[T cmp.Ordered](values []T, q float64) T {
	slices.Sort(values)
	return values[int(q*float64(len(values)-1))]
}

// median returns the round with the middle figure.
func median[Round any](rounds []Round, figure func(Round) float64) Round {
	slices.SortFunc(rounds, func(a, b Round) int { return cmp.Compare(figure(a), figure(b)) })
	return rounds[len(rounds)/2]
}

// load runs a load, and returns the cost of each of its operations.
func (m meter) load(ctx context.Context, p pool, l load) (spent cost, t tally, err error) {
	spent, err = m.during(func() (err error) {
		t, err = p.run(ctx, l)
		return err
	})
	return spent.per(t.operations), t, err
}

// backend indexes what is given for each.
func (d *deployment) backend() int {
	if d.servers {
		return 1
	}
	return 0
}

// settle repeats a round until the JVMs are warm, and then for as often as counts.
func (d *deployment) settle(thorough bool, round func() ([]result, error)) ([]result, error) {
	for warmUps := 1; ; warmUps++ {
		results, err := round()
		if err != nil {
			return nil, err
		}
		if !thorough || results[0].CPU.warm() || warmUps == mostWarmUps {
			break
		}
	}
	var byStep [][]result
	for range d.rounds {
		results, err := round()
		if err != nil {
			return nil, err
		}
		byStep = append(byStep, make([][]result, len(results)-len(byStep))...)
		for i, r := range results {
			byStep[i] = append(byStep[i], r)
		}
	}
	medians := make([]result, len(byStep))
	for i, rounds := range byStep {
		medians[i] = median(rounds, result.ratio)
	}
	return medians, nil
}

// measureAll goes on past a workload that fails, since a run is long. The run then fails at its end.
func (d *deployment) measureAll(ctx context.Context, workloads []workload, into *[]result) error {
	for _, w := range workloads {
		i := slices.IndexFunc(w.steps, func(s step) bool { return s.name != "" && d.only.MatchString(s.name) })
		if i < 0 || ctx.Err() != nil {
			continue
		}
		progress("Measuring: %s", w.steps[i].name)
		results, err := d.measure(ctx, w)
		if err != nil {
			progress("Failed: %v", err)
			d.onClose(func() error { return fmt.Errorf("%s: %w", w.steps[i].name, err) })
		}
		*into = append(*into, results...)
	}
	return ctx.Err()
}

// A trial is a workload while it is measured.
type trial struct {
	*deployment
	workload
	pool     pool
	duration time.Duration
}

func (d *deployment) measure(ctx context.Context, w workload) (results []result, err error) {
	w.service = cmp.Or(w.service, d.api)
	t := trial{deployment: d, workload: w, duration: d.round}
	// Most workloads have no target, and get shorter rounds.
	thorough := slices.ContainsFunc(w.steps, func(s step) bool { return s.target[d.backend()] > 0 })
	if !thorough {
		t.duration /= 4
	}
	if len(w.steps) > 1 {
		t.most = cmp.Or(w.most, mostInRound)
	}
	if t.pool, err = dialPool(ctx, cmp.Or(w.service.addrs["API"], d.api.addrs["API"]), callers); err != nil {
		return nil, err
	}
	defer t.pool.close()

	if w.warmUp > 0 {
		if err := t.eachStep(ctx, load{count: w.warmUp}, t.justRun); err != nil {
			return nil, err
		}
	}
	if results, err = d.settle(thorough, func() ([]result, error) { return t.costs(ctx) }); err != nil {
		return nil, err
	}
	if err := t.addLatencies(ctx, results); err != nil {
		return nil, err
	}
	return results, d.profile(w.service, results[0].Name, func() error {
		return t.eachStep(ctx, load{duration: t.duration, count: t.most}, t.justRun)
	})
}

// eachStep takes one round through the steps. Those without a name don't reach run.
func (t trial) eachStep(ctx context.Context, l load, run func(context.Context, step, load) (tally, error)) error {
	if t.before != nil {
		if err := t.before(ctx); err != nil {
			return err
		}
	}
	l.first = t.next
	for _, s := range t.steps {
		runStep := run
		if l.op = s.op; s.name == "" {
			runStep = t.justRun
		}
		done, err := runStep(ctx, s, l)
		if err != nil {
			return fmt.Errorf("%s: %w", cmp.Or(s.name, "preparing"), err)
		}
		l.count, l.duration = done.operations, 0
	}
	t.next += l.count
	return nil
}

func (t trial) justRun(ctx context.Context, _ step, l load) (tally, error) {
	done, err := t.pool.run(ctx, l)
	return done, cmp.Or(err, t.drainWrites(ctx))
}

func (t trial) drainWrites(ctx context.Context) error {
	if !t.writes {
		return nil
	}
	return drain(ctx, t.admin)
}

// costs runs each step as fast as it goes, and then its floor.
func (t trial) costs(ctx context.Context) (results []result, err error) {
	err = t.eachStep(ctx, load{duration: t.duration, count: t.most}, func(ctx context.Context, s step, l load) (tally, error) {
		r, done, err := t.costOf(ctx, s, l)
		if err == nil {
			r.FloorCPU, err = t.costOfFloor(ctx, r.Floor, r.Bytes, callers, t.duration/2)
		}
		results = append(results, r)
		return done, err
	})
	return results, err
}

func (t trial) costOf(ctx context.Context, s step, l load) (r result, done tally, err error) {
	r = result{Name: s.name, Floor: cmp.Or(s.floor[t.backend()], bareHTTP), Target: s.target[t.backend()]}
	m, started := t.meter(t.service), time.Now()
	if t.writes {
		if err := t.signalBackground(syscall.SIGSTOP); err != nil {
			return r, done, err
		}
	}
	r.CPU, done, err = m.load(ctx, t.pool, l)
	if t.writes {
		later, laterErr := m.during(func() error { return errors.Join(t.signalBackground(syscall.SIGCONT), drain(ctx, t.admin)) })
		r.Later, err = later.per(done.operations), errors.Join(err, laterErr)
	}
	r.Bytes, r.PerSecond = done.bytes/max(done.operations, 1), float64(done.operations)/time.Since(started).Seconds()
	switch {
	case !t.servers: // one process does it all, as it goes
		r.CPU, r.Later = r.CPU.plus(1, r.Later), nil
	case s.recipients > 0:
		r.CPU, r.Later = r.Later, nil
	}
	if s.recipients > 0 {
		r.CPU, r.Bytes, r.PerSecond = cost{}.plus(1/s.recipients, r.CPU), 0, r.PerSecond*s.recipients
	}
	return r, done, err
}

// addLatencies runs each step on a fixed schedule, at half of what it can do. A read keeps the round
// with the middle p99.
func (t trial) addLatencies(ctx context.Context, results []result) error {
	if t.steps[0].recipients > 0 {
		return nil
	}
	count, rounds := max(int(results[0].PerSecond/2*t.duration.Seconds()), 10), t.rounds
	if t.writes {
		rounds = 1
	}
	points := make([][]point, len(results))
	for range rounds {
		i := 0
		err := t.eachStep(ctx, load{count: min(count, cmp.Or(t.most, count))}, func(ctx context.Context, s step, l load) (tally, error) {
			l.rate = results[i].PerSecond / 2
			done, err := t.justRun(ctx, s, l)
			if err == nil {
				points[i] = append(points[i], pointAt(l.rate, done))
			}
			i++
			return done, err
		})
		if err != nil {
			return err
		}
	}
	for i := range results {
		at := median(points[i], point.tail)
		results[i].P50, results[i].P99 = at.P50, at.P99
	}
	return nil
}

var notInNames = regexp.MustCompile(`\W+`)

// profile repeats work for as long as a CPU profile of the service takes, if profiles are wanted.
func (d *deployment) profile(service *process, name string, work func() error) error {
	if d.profiles == "" {
		return nil
	}
	var fetching errgroup.Group
	fetching.Go(func() error {
		profile, err := service.ops("/debug/pprof/profile?seconds=4")
		return cmp.Or(err, os.WriteFile(filepath.Join(d.profiles, notInNames.ReplaceAllString(name, "-")+".pprof"), profile, 0o600))
	})
	var err error
	for started := time.Now(); err == nil && time.Since(started) < 4*time.Second; {
		err = work()
	}
	return errors.Join(err, fetching.Wait())
}
