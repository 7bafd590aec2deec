package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"time"
)

const (
	peakCallers = 256
	// stampede is eight times the requests that an API has under way before it sheds them.
	stampede = 4096
	// userBytes is no more than the memory cache takes for one user's row, over both its forms.
	userBytes = 185
)

// A peak is the TAO mix on a graph of which memory holds a tenth at most.
type peak struct {
	Users  int    `json:"users"`
	Result result `json:"result"`
	// Reads are the cached entries that a request reads, by the tier that answers.
	Reads    map[string]float64 `json:"reads_per_request"`
	Curve    []point            `json:"curve"`
	Overload overload           `json:"overload"`

	CacheBytes    float64 `json:"cache_bytes"`
	ResidentBytes float64 `json:"most_resident_bytes"`
	// These are measured on servers alone.
	RedisBytesPerKey float64            `json:"redis_bytes_per_key,omitzero"`
	DiskBytes        map[string]float64 `json:"disk_bytes,omitempty"`
}

// A point is the latency at one fixed rate.
type point struct {
	PerSecond float64 `json:"per_second"`
	P50       float64 `json:"p50_ms"`
	P99       float64 `json:"p99_ms"`
}

func (p point) tail() float64 { return p.P99 }

// An overload is what a stampede of clients gets.
type overload struct {
	point
	// Share is their rate over that of the usual callers, just before.
	Share         float64 `json:"share"`
	ShedPerSecond float64 `json:"shed_per_second"`
}

// A peakRun is a trace while it is measured.
type peakRun struct {
	*deployment
	peak
	op   operation
	pool pool
}

// measurePeaks first finds the cost alone, among a tenth of the users.
func measurePeaks(ctx context.Context, o options, r *report) error {
	fewer := o
	fewer.users /= 10
	err := deploy(ctx, fewer, func(d *deployment) (err error) {
		r.Tenth, err = d.measurePeak(ctx, (*peakRun).saturate, (*peakRun).weigh)
		return err
	})
	if err != nil {
		return err
	}
	return deploy(ctx, o, func(d *deployment) (err error) {
		r.Peak, err = d.measurePeak(ctx, (*peakRun).saturate, (*peakRun).climb, (*peakRun).weigh, (*peakRun).overwhelm)
		return err
	})
}

func (d *deployment) measurePeak(ctx context.Context, stages ...func(*peakRun, context.Context) error) (*peak, error) {
	cacheBytes := max(d.users/10*userBytes, 1<<20)
	t, err := d.startTrace(ctx, fmt.Sprint("KITH_CACHE_SIZE=", cacheBytes))
	if err != nil {
		return nil, err
	}
	p := &peakRun{deployment: d, peak: peak{Users: d.users, CacheBytes: float64(cacheBytes)}, op: t.tao()}
	if p.pool, err = dialPool(ctx, d.api.addrs["API"], peakCallers); err != nil {
		return nil, err
	}
	defer p.pool.close()
	progress("Warming the caches with %d requests", len(t.draws))
	if _, _, err := p.run(ctx, p.pool, load{count: len(t.draws), patient: true}); err != nil {
		return nil, err
	}
	if err := d.pinAll(ctx); err != nil {
		return nil, err
	}
	for _, stage := range stages {
		if err := stage(p, ctx); err != nil {
			return nil, err
		}
	}
	return &p.peak, nil
}

// run goes on along the trace.
func (p *peakRun) run(ctx context.Context, callers pool, l load) (cost, tally, error) {
	l.op, l.first = p.op, p.next
	spent, done, err := p.meter(p.api).load(ctx, callers, l)
	p.next += done.operations + done.shed
	return spent, done, err
}

func (p *peakRun) saturate(ctx context.Context) error {
	progress("Measuring: TAO's mix")
	tiers := []string{"memory", "redis", "store"}
	answers := func() ([]float64, error) {
		var names []string
		for _, tier := range tiers {
			names = append(names, `kith_cache_answers_total{tier="`+tier+`"}`)
		}
		return p.api.metrics(names...)
	}
	first := p.next
	before, err := answers()
	if err != nil {
		return err
	}
	results, err := p.settle(true, func() ([]result, error) {
		spent, done, err := p.run(ctx, p.pool, load{duration: 3 * p.round})
		if err != nil {
			return nil, err
		}
		r := result{Name: "TAO's mix", PerSecond: done.perSecond(), Bytes: done.bytes / done.operations, CPU: spent, Floor: bareHTTP, Target: 3}
		r.FloorCPU, err = p.costOfFloor(ctx, bareHTTP, r.Bytes, peakCallers, p.round)
		return []result{r}, err
	})
	after, answersErr := answers()
	if err := cmp.Or(err, answersErr); err != nil {
		return err
	}
	p.Result, p.Reads = results[0], map[string]float64{}
	for i, tier := range tiers {
		p.Reads[tier] = (after[i] - before[i]) / float64(p.next-first)
	}
	return p.profile(p.api, p.Result.Name, func() error {
		_, _, err := p.run(ctx, p.pool, load{duration: p.round})
		return err
	})
}

// climb measures latency at fixed fractions of saturation. Each keeps the round with the middle p99.
func (p *peakRun) climb(ctx context.Context) error {
	progress("Measuring: latency against load")
	fractions := []float64{0.1, 0.25, 0.5, 0.7, 0.85}
	rounds := make([][]point, len(fractions))
	for range p.rounds {
		for i, fraction := range fractions {
			rate := fraction * p.Result.PerSecond
			_, done, err := p.run(ctx, p.pool, load{rate: rate, count: int(rate * 3 * p.round.Seconds())})
			if err != nil {
				return err
			}
			rounds[i] = append(rounds[i], pointAt(rate, done))
		}
	}
	for i, fraction := range fractions {
		at := median(rounds[i], point.tail)
		if p.Curve = append(p.Curve, at); fraction == 0.5 {
			p.Result.P50, p.Result.P99 = at.P50, at.P99
		}
	}
	return nil
}

func pointAt(rate float64, done tally) point {
	return point{rate, done.milliseconds(0.5), done.milliseconds(0.99)}
}

// overwhelm keeps the round with the middle share.
func (p *peakRun) overwhelm(ctx context.Context) error {
	progress("Measuring: overload")
	var rounds []overload
	for range p.rounds {
		_, calm, err := p.run(ctx, p.pool, load{duration: 3 * p.round})
		if err != nil {
			return err
		}
		done, err := p.stampede(ctx)
		if err != nil {
			return err
		}
		rounds = append(rounds, overload{pointAt(done.perSecond(), done), done.perSecond() / calm.perSecond(), float64(done.shed) / done.elapsed.Seconds()})
	}
	p.Overload = median(rounds, func(o overload) float64 { return o.Share })
	return nil
}

func (p *peakRun) stampede(ctx context.Context) (done tally, err error) {
	crowd, err := dialPool(ctx, p.api.addrs["API"], stampede)
	if err != nil {
		return done, err
	}
	defer crowd.close()
	// The first second goes to opening the connections.
	if _, _, err = p.run(ctx, crowd, load{duration: time.Second, patient: true}); err == nil {
		_, done, err = p.run(ctx, crowd, load{duration: max(5*p.round, 4*time.Second), patient: true})
	}
	return done, err
}

// weigh reads what the API has taken of memory at most, and what the servers hold.
func (p *peakRun) weigh(ctx context.Context) error {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.api.Process.Pid))
	kibibytes, parseErr := numberAfter(status, "VmHWM:")
	if p.ResidentBytes = kibibytes * 1024; err != nil || parseErr != nil || !p.servers {
		return cmp.Or(err, parseErr)
	}
	info, err := p.askRedis(ctx, "info")
	used, usedErr := numberAfter(info, "used_memory:")
	keys, keysErr := numberAfter(info, "db0:keys=")
	if err := cmp.Or(err, usedErr, keysErr); err != nil {
		return err
	}
	p.RedisBytesPerKey = used / keys
	p.DiskBytes, err = p.cassandra.diskUsage()
	return err
}
