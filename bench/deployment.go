package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/kith/kith/client"
)

const adminKey = "a-server-key-for-the-benchmark"

// A deployment is the binaries under test, and the floors beside them.
type deployment struct {
	options
	dir string
	env []string

	// api is all of Kith when it is embedded. The other two exist only on servers: smallAPI has next
	// to no memory cache, so it reads from Redis.
	api, smallAPI, worker *process
	floor                 *process
	cassandra             *bareCassandra
	stack                 []int

	admin   *client.Client
	closers []func() error
}

func (d *deployment) start(ctx context.Context) (err error) {
	if d.dir, err = os.MkdirTemp("", "kith-bench"); err != nil {
		return err
	}
	d.closers = append(d.closers, func() error { return os.RemoveAll(d.dir) })
	if err := command(ctx, nil, "go", "build", "-o", d.dir, "./cmd/..."); err != nil {
		return err
	}
	if err := d.prepareStore(ctx); err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}

	launch := func(program string, env []string, args ...string) (p *process) {
		if err == nil {
			if p, err = spawn(ctx, slices.Concat(d.env, env), program, args...); err == nil {
				d.closers = append(d.closers, p.stop)
			}
		}
		return p
	}
	d.floor = launch(self, nil, "--floor")
	if d.servers {
		d.api = launch(d.binary("api"), nil)
		d.smallAPI = launch(d.binary("api"), []string{"KITH_CACHE_SIZE=1MiB"})
		d.worker = launch(d.binary("fanout-worker"), nil)
	} else {
		d.api = launch(d.binary("kith"), nil, "serve")
	}
	if err != nil {
		return err
	}
	d.admin = client.New("http://" + d.api.addr).As(adminKey)
	return d.pinAll(ctx)
}

func (d *deployment) binary(name string) string { return filepath.Join(d.dir, name) }

func (d *deployment) prepareStore(ctx context.Context) (err error) {
	d.env = []string{
		"KITH_DATA=" + d.binary("data"), "KITH_ADMIN_KEY=" + adminKey, "KITH_RATELIMIT_ENABLED=false", "KITH_LOG_LEVEL=error",
		"KITH_HTTP=127.0.0.1:0", "KITH_OPS=127.0.0.1:0", "KITH_CHAT_ADDR=127.0.0.1:0",
	}
	if d.servers {
		name := "bench_" + strings.ToLower(rand.Text()[:10])
		d.env = append(d.env, "KITH_CASSANDRA_KEYSPACE="+name, "KITH_NAMESPACE="+name)
		for _, variable := range []string{"KITH_CASSANDRA_HOSTS", "KITH_REDIS_ADDRS", "KITH_KAFKA_BROKERS"} {
			d.env = append(d.env, variable+"="+os.Getenv(variable))
		}
		if err := command(ctx, d.env, d.binary("kith"), "migrate"); err != nil {
			return err
		}
		if d.cassandra, err = openBareCassandra(os.Getenv("KITH_CASSANDRA_HOSTS"), name); err != nil {
			return err
		}
		d.closers = append(d.closers, d.cassandra.dropKeyspace)
	}
	if err := os.WriteFile(d.binary("graph"), generateGraph(d.users), 0o600); err != nil {
		return err
	}
	return command(ctx, d.env, d.binary("kith"), "import", "friends", d.binary("graph"))
}

func (d *deployment) pinAll(ctx context.Context) (err error) {
	if d.servers {
		if d.stack, err = stackPIDs(ctx); err != nil {
			return err
		}
	}
	everyCore := fmt.Sprint("0-", runtime.NumCPU()-1)
	for _, pid := range d.stack {
		d.closers = append(d.closers, func() error { return pin(context.Background(), pid, everyCore) })
		if err := pin(ctx, pid, serverCore); err != nil {
			return err
		}
	}
	runtime.GOMAXPROCS(1)
	return pin(ctx, os.Getpid(), generatorCore)
}

// pids are the processes whose CPU time counts for a request to api.
func (d *deployment) pids(api *process) []int {
	pids := append([]int{api.Process.Pid}, d.stack...)
	if d.worker != nil {
		pids = append(pids, d.worker.Process.Pid)
	}
	return pids
}

func (d *deployment) signalWorker(signal syscall.Signal) error {
	if d.worker == nil {
		return nil
	}
	return d.worker.Process.Signal(signal)
}

func (d *deployment) drain(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Minute)
	defer cancel()
	for pause := 5 * time.Millisecond; ; pause = min(2*pause, 200*time.Millisecond) {
		status, err := d.admin.Status(ctx)
		if err == nil && status.Backlog == 0 || err != nil && client.Code(err) != "unavailable" {
			return err
		}
		time.Sleep(pause)
	}
}

func (d *deployment) close() error {
	var errs []error
	for _, closer := range slices.Backward(d.closers) {
		errs = append(errs, closer())
	}
	return errors.Join(errs...)
}
