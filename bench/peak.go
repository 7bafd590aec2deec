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
	// stampede is four times the requests that an API has under way before it sheds them.
	stampede = 4096
	// userBytes is no more than the memory cache takes for one user's row, over both its forms.
	userBytes = 160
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

// An overload is what a stampede of clients gets.
type overload struct {
	point
	ShedPerSecond float64 `json:"shed_per_second"`
}

// A peakRun is a trace while it is measured.
type peakRun struct {
	*deployment
	peak
	op   operation
	pool pool
}

func (d *deployment) measurePeak(ctx context.Context, r *report) error {
	cacheBytes := d.users / 10 * userBytes
	t, err := d.startTrace(ctx, fmt.Sprint("KITH_CACHE_SIZE=", cacheBytes))
	if err != nil {
		return err
	}
	p := &peakRun{deployment: d, peak: peak{Users: d.users, CacheBytes: float64(cacheBytes)}, op: t.tao()}
	if p.pool, err = dialPool(ctx, d.api.addrs["API"], peakCallers); err != nil {
		return err
	}
	defer p.pool.close()
	progress("Warming the caches with %d requests", len(t.draws))
	if _, _, err := p.run(ctx, p.pool, load{count: len(t.draws), patient: true}); err != nil {
		return err
	}
	for _, stage := range []func(context.Context) error{d.pinAll, p.saturate, p.climb, p.weigh, p.overwhelm} {
		if err := stage(ctx); err != nil {
			return err
		}
	}
	r.Peak = &p.peak
	return nil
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

// climb measures latency at fixed fractions of saturation.
func (p *peakRun) climb(ctx context.Context) error {
	for _, fraction := range []float64{0.1, 0.25, 0.5, 0.7, 0.85} {
		rate := fraction * p.Result.PerSecond
		_, done, err := p.run(ctx, p.pool, load{rate: rate, count: int(rate * 4 * p.round.Seconds())})
		if err != nil {
			return err
		}
		at := point{rate, done.milliseconds(0.5), done.milliseconds(0.99)}
		if p.Curve = append(p.Curve, at); fraction == 0.5 {
			p.Result.P50, p.Result.P99 = at.P50, at.P99
		}
	}
	return nil
}

func (p *peakRun) overwhelm(ctx context.Context) error {
	progress("Measuring: overload")
	crowd, err := dialPool(ctx, p.api.addrs["API"], stampede)
	if err != nil {
		return err
	}
	defer crowd.close()
	// The first second goes to opening the connections.
	if _, _, err := p.run(ctx, crowd, load{duration: time.Second, patient: true}); err != nil {
		return err
	}
	_, done, err := p.run(ctx, crowd, load{duration: max(8*p.round, 4*time.Second), patient: true})
	if err == nil {
		p.Overload = overload{point{done.perSecond(), done.milliseconds(0.5), done.milliseconds(0.99)}, float64(done.shed) / done.elapsed.Seconds()}
	}
	return err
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
