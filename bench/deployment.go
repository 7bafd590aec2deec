package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"

	"github.com/kith/kith/client"
)

const adminKey = "a-server-key-for-the-benchmark-alone"

// A deployment is the binaries under test, and the floors beside them.
type deployment struct {
	options
	dir string
	env []string

	// Embedded, api is chat too, and there is no worker.
	api, chat, worker *process
	floor             *process
	cassandra         *bareCassandra
	stack             meter

	admin *client.Client
	// next is the first n that no operation has had.
	next    int
	closers []func() error
}

// deploy builds the binaries, starts the floors, and stops everything once use has returned.
func deploy(ctx context.Context, o options, use func(*deployment) error) (err error) {
	d := &deployment{options: o, stack: meter{}}
	defer func() {
		for _, closer := range slices.Backward(d.closers) {
			err = errors.Join(err, closer())
		}
	}()
	if d.dir, err = os.MkdirTemp("", "kith-bench"); err != nil {
		return err
	}
	d.onClose(func() error { return os.RemoveAll(d.dir) })
	if _, err := command(ctx, nil, "go", "build", "-o", d.dir, "./cmd/..."); err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	if d.floor, err = d.launch(ctx, nil, self, "floor"); err != nil {
		return err
	}
	return use(d)
}

func (d *deployment) onClose(closer func() error) { d.closers = append(d.closers, closer) }

func (d *deployment) path(name string) string { return filepath.Join(d.dir, name) }

func (d *deployment) kith(ctx context.Context, args ...string) error {
	_, err := command(ctx, d.env, d.path("kith"), args...)
	return err
}

func (d *deployment) launch(ctx context.Context, env []string, program string, args ...string) (*process, error) {
	p, err := spawn(context.WithoutCancel(ctx), slices.Concat(d.env, env), program, args...)
	if err == nil {
		d.onClose(p.stop)
	}
	return p, err
}

// openStore chooses the folder, and the keyspace on servers, that everything after it uses.
func (d *deployment) openStore(ctx context.Context, folder, keyspace string) (err error) {
	d.env = []string{
		"KITH_DATA=" + folder, "KITH_ADMIN_KEY=" + adminKey, "KITH_RATELIMIT_ENABLED=false", "KITH_LOG_LEVEL=error",
		"KITH_HTTP=127.0.0.1:0", "KITH_OPS=127.0.0.1:0", "KITH_CHAT_ADDR=127.0.0.1:0",
	}
	if !d.servers {
		return nil
	}
	d.env = append(d.env, "KITH_CASSANDRA_KEYSPACE="+keyspace, "KITH_NAMESPACE="+keyspace)
	for _, variable := range []string{"KITH_CASSANDRA_HOSTS", "KITH_REDIS_ADDRS", "KITH_KAFKA_BROKERS"} {
		d.env = append(d.env, variable+"="+os.Getenv(variable))
	}
	if err := d.kith(ctx, "migrate"); err != nil {
		return err
	}
	if d.cassandra, err = openBareCassandra(os.Getenv("KITH_CASSANDRA_HOSTS"), keyspace); err != nil {
		return err
	}
	d.onClose(d.cassandra.close)
	d.stack, err = stackMeter(ctx)
	return err
}

func (d *deployment) importFriends(ctx context.Context, edges []byte) error {
	if err := os.WriteFile(d.path("graph"), edges, 0o600); err != nil {
		return err
	}
	return d.kith(ctx, "import", "friends", d.path("graph"))
}

// serve starts the API and, on servers, a worker.
func (d *deployment) serve(ctx context.Context, env ...string) (err error) {
	if !d.servers {
		d.api, err = d.launch(ctx, env, d.path("kith"), "serve")
		d.chat = d.api
	} else if d.api, err = d.launch(ctx, env, d.path("api")); err == nil {
		d.worker, err = d.launch(ctx, nil, d.path("fanout-worker"))
	}
	if err == nil {
		d.admin = client.New("http://" + d.api.addrs["API"]).As(adminKey)
	}
	return err
}

// pinAll confines the servers that were running already, and the generator, until the end.
func (d *deployment) pinAll(ctx context.Context) error {
	everyCore := fmt.Sprint("0-", runtime.NumCPU()-1)
	cores := map[int]string{os.Getpid(): generatorCore}
	for pid := range d.stack {
		cores[pid] = serverCore
	}
	for pid, core := range cores {
		d.onClose(func() error { return pin(context.Background(), pid, everyCore) })
		if err := pin(ctx, pid, core); err != nil {
			return err
		}
	}
	threads := runtime.GOMAXPROCS(1)
	d.onClose(func() error {
		runtime.GOMAXPROCS(threads)
		return nil
	})
	return nil
}

// meter counts a service, the worker and the servers.
func (d *deployment) meter(service *process) meter {
	m := maps.Clone(d.stack)
	if m[service.Process.Pid] = kith; d.worker != nil {
		m[d.worker.Process.Pid] = kith
	}
	return m
}

// signalBackground stops or resumes what follows an answer: the worker, and with Kafka the relay.
func (d *deployment) signalBackground(signal syscall.Signal) error {
	var errs []error
	for pid, who := range d.stack {
		if who == kafka {
			errs = append(errs, syscall.Kill(pid, signal), d.worker.Process.Signal(signal))
		}
	}
	return errors.Join(errs...)
}

func (d *deployment) askRedis(ctx context.Context, args ...string) ([]byte, error) {
	host, port, err := net.SplitHostPort(os.Getenv("KITH_REDIS_ADDRS"))
	if err != nil {
		return nil, err
	}
	return command(ctx, nil, "redis-cli", append([]string{"-h", host, "-p", port}, args...)...)
}

// drain asks ever more seldom, since asking costs the servers something too.
func drain(ctx context.Context, admin *client.Client) error {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Minute)
	defer cancel()
	for pause := 5 * time.Millisecond; ; pause = min(2*pause, 300*time.Millisecond) {
		status, err := admin.Status(ctx)
		if err == nil && status.Backlog == 0 || err != nil && client.Code(err) != "unavailable" {
			return err
		}
		time.Sleep(pause)
	}
}
