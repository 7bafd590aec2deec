package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// Every server shares one core, and the generator has the other.
const serverCore, generatorCore = "0", "1"

// A process is a server that the benchmark started.
type process struct {
	*exec.Cmd
	// addr is the first address that it printed.
	addr string
}

var printedAddr = regexp.MustCompile(`http://(\S+)`)

func spawn(ctx context.Context, env []string, program string, args ...string) (*process, error) {
	p := &process{Cmd: exec.CommandContext(ctx, "taskset", append([]string{"-c", serverCore, program}, args...)...)}
	p.Env, p.Stderr = env, os.Stderr
	stdout, err := p.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := p.Start(); err != nil {
		return nil, err
	}
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		if match := printedAddr.FindStringSubmatch(lines.Text()); match != nil {
			p.addr = match[1]
			go io.Copy(io.Discard, stdout) //nolint:errcheck // it ends with the process
			return p, nil
		}
	}
	return nil, errors.Join(fmt.Errorf("%s did not start", filepath.Base(program)), p.Wait())
}

func (p *process) stop() error {
	err := errors.Join(p.Process.Signal(syscall.SIGCONT), p.Process.Signal(syscall.SIGTERM))
	_ = p.Wait() // the fixed-response server reports the signal
	return err
}

func command(ctx context.Context, env []string, program string, args ...string) error {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = env
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s %s: %w\n%s", filepath.Base(program), strings.Join(args, " "), err, output)
	}
	return nil
}

func pin(ctx context.Context, pid int, cores string) error {
	return command(ctx, nil, "taskset", "--all-tasks", "--pid", "--cpu-list", cores, strconv.Itoa(pid))
}

// stackPIDs returns the processes of Cassandra, Kafka and Redis that scripts/stack started.
func stackPIDs(ctx context.Context) (pids []int, err error) {
	output, err := exec.CommandContext(ctx, "scripts/stack", "pids").Output()
	if err != nil {
		return nil, fmt.Errorf("asking scripts/stack for its servers: %w", err)
	}
	for field := range strings.FieldsSeq(string(output)) {
		pid, err := strconv.Atoi(field)
		if err != nil {
			return nil, err
		}
		pids = append(pids, pid)
	}
	return pids, nil
}

// cpuOf sums the user and system time that the processes have had.
func cpuOf(pids []int) (total time.Duration, err error) {
	const tick, userField, systemField = 10 * time.Millisecond, 11, 12
	for _, pid := range pids {
		stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		if err != nil {
			return 0, err
		}
		fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
		for _, field := range []int{userField, systemField} {
			ticks, err := strconv.Atoi(fields[field])
			if err != nil {
				return 0, err
			}
			total += time.Duration(ticks) * tick
		}
	}
	return total, nil
}
