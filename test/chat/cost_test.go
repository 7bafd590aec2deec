package chat

import (
	"bytes"
	"fmt"
	"net"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	. "github.com/kith/kith/internal/kithtest"
)

// BenchmarkDelivery has 10 rooms of 10 members all talk at once. The CPU time includes the
// clients', which only count lines.
func BenchmarkDelivery(b *testing.B) {
	const rooms, members, burst = 10, 10, 20
	kith := Embedded(b).Start(b)
	var lines []*line
	for i := range rooms * members {
		lines = append(lines, connect(b, tcp(kith.API), kith.Person(b, "p"), fmt.Sprint(i%rooms)))
	}
	for _, l := range lines {
		l.ask(frame{Op: "ping"}, "pong")
	}
	buffers, began := make([][32 << 10]byte, len(lines)), cpuTime(b)
	for b.Loop() {
		var talking sync.WaitGroup
		for i, l := range lines {
			talking.Go(func() {
				say := fmt.Sprintf(`{"op":"say","room":"%d","text":"a message of a usual length, more or less"}`+"\n", i%rooms)
				_, err := l.Write([]byte(strings.Repeat(say, burst)))
				for n, due := 0, burst*(members+1); err == nil && due > 0; due -= bytes.Count(buffers[i][:n], []byte("\n")) {
					n, err = l.Read(buffers[i][:])
				}
				if err != nil {
					b.Error(err)
				}
			})
		}
		talking.Wait()
	}
	b.ReportMetric(float64(cpuTime(b)-began)/float64(b.N*len(lines)*burst*members), "cpu-ns/delivery")
}

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	Check(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkIdleConnection reports heap and stacks, with the client's bare socket, for TCP
// connections that have joined a room.
func BenchmarkIdleConnection(b *testing.B) {
	const connections = 2000
	kith := Embedded(b).With("KITH_CHAT_MAX_DEVICES", "10000").Start(b)
	requests := []byte(`{"op":"hello","v":1,"token":"` + kith.Person(b, "ada").Token + `"}` + "\n" + `{"op":"join","room":"lobby"}` + "\n")
	inUse := func() float64 {
		var memory runtime.MemStats
		for range 4 { // each collection can halve a stack
			runtime.GC()
		}
		runtime.ReadMemStats(&memory)
		return float64(memory.HeapInuse + memory.StackInuse)
	}
	for b.Loop() {
		before, sockets, answers := inUse(), make([]net.Conn, connections), make([]byte, 1024)
		for i := range sockets {
			sockets[i] = Must(new(net.Dialer).DialContext(b.Context(), "tcp", tcp(kith.API)))(b)
			Must(sockets[i].Write(requests))(b)
			for !bytes.Contains(answers[:Must(sockets[i].Read(answers))(b)], []byte("joined")) {
			}
		}
		b.ReportMetric((inUse()-before)/connections, "B/connection")
		for _, socket := range sockets {
			Check(b, socket.Close())
		}
	}
}
