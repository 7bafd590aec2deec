// Package storetest is the contract of [store.Engine], as a suite that every engine must pass whole.
package storetest

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/store"
	"github.com/kith/kith/repo/store/storefault"
)

// A row has every kind of column.
type row struct {
	Owner    int64
	Shelf    string
	Position int64
	Flag     bool
	Text     string
	Blob     string
	Ints     []int64
	Texts    []string
}

var rows = store.Plain("test_rows", func(c *store.Columns, r *row) {
	store.Int(c.Partition, "owner", &r.Owner)
	store.Text(c.Partition, "shelf", &r.Shelf)
	store.Int(c.Clustering, "position", &r.Position)
	store.Bool(c.Value, "flag", &r.Flag)
	store.Text(c.Value, "body", &r.Text)
	store.Blob(c.Value, "bytes", &r.Blob)
	store.Ints(c.Value, "ints", &r.Ints)
	store.Texts(c.Value, "texts", &r.Texts)
})

// named has a partition key of one column, which Cassandra reads with IN, and sorts by text.
var named = store.Plain("test_named", func(c *store.Columns, r *row) {
	store.Int(c.Partition, "owner", &r.Owner)
	store.Text(c.Clustering, "shelf", &r.Shelf)
	store.Int(c.Value, "position", &r.Position)
})

type counter struct {
	model.Revision
	ID    int64
	Value int
}

var counters = store.Conditional("test_counters", func(c *store.Columns, r *counter) {
	store.Int(c.Partition, "id", &r.ID)
	store.Int(c.Value, "value", &r.Value)
})

// Tables are the tables that the engine under test must have.
var Tables = []*store.Schema{rows.Schema, named.Schema, counters.Schema, store.Leases.Schema}

// Run tests an engine. Its tables need not be empty.
func Run(t *testing.T, db store.Engine) {
	for name, test := range map[string]func(suite){
		"ValuesComeBackAsTheyWentIn":           valuesComeBack,
		"LargeWritesAreSplit":                  largeWrites,
		"RowsExpireAndStillShadowOlderWrites":  rowsExpire,
		"ScanVisitsEachRowOnceWithItsStamp":    scanVisitsAll,
		"RacingSwapsHaveOneWinner":             racingSwaps,
		"ColumnsThatAreLeftOutKeepTheirValues": sparseWrites,
		"ASwapBeatsASeed":                      swapBeatsSeed,
		"ATimedOutSwapLearnsItsFate":           timedOutSwap,
		"AFenceStopsALateWriter":               fenceStopsLateWriter,
		"ALeaseHasOneHolder":                   leaseHasOneHolder,
		"RandomOperationsAgreeWithAModel":      agreesWithModel,
	} {
		t.Run(name, func(t *testing.T) { test(suite{t, t.Context(), db, rand.Int64()}) })
	}
}

// A suite is one test, with a key that no other uses.
type suite struct {
	*testing.T
	ctx   context.Context
	db    store.Engine
	owner int64
}

type failer interface {
	Helper()
	Fatalf(string, ...any)
}

func must[T any](value T, err error) func(failer) T {
	return func(t failer) T {
		if t.Helper(); err != nil {
			t.Fatalf("unexpected error: %v", err)
		}
		return value
	}
}

func equal[T any](t failer, what string, got, want T) {
	if t.Helper(); !reflect.DeepEqual(got, want) {
		t.Fatalf("%s: got %.500v, want %.500v", what, got, want)
	}
}

func (s suite) write(writes ...store.Write) { must(0, s.db.Write(s.ctx, writes))(s) }

func valuesComeBack(s suite) {
	for _, want := range []row{
		{Owner: s.owner, Shelf: "zeros", Position: 1},
		{Owner: s.owner, Position: math.MinInt64, Flag: true, Text: "'; DROP TABLE x; -- \x00 世界 🙂", Blob: "\x00\x01\x00\xff\xff\x00",
			Ints: []int64{math.MaxInt64, -1, 0}, Texts: []string{"", "a\x00b"}},
	} {
		s.write(rows.Put(want, 1))
		equal(s, "the row", must(rows.Get(s.ctx, s.db, row{Owner: want.Owner, Shelf: want.Shelf, Position: want.Position}))(s), want)
	}
}

func largeWrites(s suite) {
	var writes []store.Write
	var want []row
	for i := range 700 {
		want = append(want, row{Owner: s.owner + int64(i), Text: strings.Repeat("x", i*7), Ints: make([]int64, i+1)})
		writes = append(writes, rows.Put(want[i], 1))
	}
	s.write(writes...)
	keys := model.Map(want, func(r row) row { return row{Owner: r.Owner} })
	equal(s, "the rows", must(rows.GetMany(s.ctx, s.db, keys))(s), want)
}

func rowsExpire(s suite) {
	key := row{Owner: s.owner}
	s.write(rows.Put(row{Owner: s.owner, Text: "brief"}, 5).Expiring(time.Hour))
	equal(s, "the text before it expires", must(rows.Get(s.ctx, s.db, key))(s).Text, "brief")
	s.write(rows.Put(row{Owner: s.owner, Text: "briefer"}, 6).Expiring(time.Second))
	for deadline := time.Now().Add(time.Minute); len(must(rows.Partition(s.ctx, s.db, key))(s)) > 0; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.Fatal("the row never expired")
		}
	}
	s.write(rows.Put(row{Owner: s.owner, Text: "older"}, 4))
	equal(s, "the text after an older write", must(rows.Get(s.ctx, s.db, key))(s).Text, "")
}

func scanVisitsAll(s suite) {
	const n = 250
	for i := range int64(n) {
		s.write(named.Put(row{Owner: s.owner + i%7, Shelf: strings.Repeat("s", int(i)+1), Position: s.owner}, model.Time(i+1)).Expiring(time.Hour))
	}
	own, stamps := store.AppendInt(nil, s.owner), map[model.Time]int{}
	for cursor, first := []byte(nil), true; first || len(cursor) > 0; first = false {
		writes, next, err := s.db.Scan(s.ctx, named.Schema, cursor, 40)
		cursor = must(next, err)(s)
		for _, w := range writes {
			if string(w.Value) == string(own) {
				stamps[w.Stamp]++
				equal(s, "that the TTL is what is left", w.TTL > 50*time.Minute && w.TTL <= time.Hour, true)
			}
		}
	}
	for stamp := range model.Time(n) {
		equal(s, "visits to a row", stamps[stamp+1], 1)
	}
}

// increment adds one to the counter, if it is still as it was read.
func (s suite) increment(db store.Engine, read counter) (bool, error) {
	next := counter{read.Next(model.ID(rand.Int64()), model.Now()), s.owner, read.Value + 1}
	return counters.Swap(s.ctx, db, read, next)
}

func (s suite) counter() counter { return must(counters.Get(s.ctx, s.db, counter{ID: s.owner}))(s) }

func racingSwaps(s suite) {
	for round := range 5 {
		read := s.counter()
		var winners atomic.Int64
		must(0, store.Spread(s.ctx, make([]int, 6), 6, func(context.Context, int) error {
			won, err := s.increment(s.db, read)
			if won {
				winners.Add(1)
			}
			return err
		}))(s)
		equal(s, "winners", winners.Load(), 1)
		equal(s, "the value", s.counter().Value, round+1)
	}
	stale := s.counter()
	stale.Version--
	equal(s, "removing at a stale version", must(counters.Remove(s.ctx, s.db, stale))(s), false)
	equal(s, "removing at the current version", must(counters.Remove(s.ctx, s.db, s.counter()))(s), true)
	equal(s, "creating it again", must(s.increment(s.db, counter{}))(s), true)
}

func sparseWrites(s suite) {
	random := rand.New(rand.NewPCG(1, 0))
	for position := range int64(20) {
		want := row{Owner: s.owner, Shelf: "sparse", Position: position}
		for stamp := range model.Time(5) {
			before := rows.Put(want, 0)
			text := []string{"", "\x00\x01", "text"}[random.IntN(3)]
			want.Flag, want.Text = random.IntN(2) == 0, text
			if random.IntN(2) == 0 {
				want.Blob, want.Ints, want.Texts = text, [][]int64{nil, {0}, {1, 2}}[random.IntN(3)], [][]string{nil, {text, ""}}[random.IntN(2)]
			}
			write := rows.PutNew(want, 1+stamp)
			if stamp > 0 {
				write.Replaces = before.Value
			}
			s.write(write)
			equal(s, "the row", must(rows.Get(s.ctx, s.db, row{Owner: s.owner, Shelf: "sparse", Position: position, Text: "missing"}))(s), want)
		}
	}
}

func swapBeatsSeed(s suite) {
	seed := counters.Seed(counter{model.Revision{Version: 7}, s.owner, 100}, 1)
	s.write(seed)
	equal(s, "creating over a seed", must(s.increment(s.db, counter{}))(s), false)
	equal(s, "swapping a seed", must(s.increment(s.db, s.counter()))(s), true)
	s.write(seed)
	equal(s, "the value after the seed came again", s.counter().Value, 101)
}

func timedOutSwap(s suite) {
	for _, c := range []struct {
		fault            storefault.Fault
		rivals           int
		applied, unknown bool
	}{
		{storefault.Lost, 0, true, false}, {storefault.Lost, 1, false, false}, {storefault.Lost, 2, false, true},
		{storefault.Landed, 0, true, false}, {storefault.Landed, 1, true, false}, {storefault.Landed, 2, false, true},
	} {
		var faults storefault.Injector
		tries, before := 0, s.counter()
		faults.Inject(func([]store.Write) storefault.Fault {
			if tries++; tries == 1 {
				return c.fault
			}
			for ; c.rivals > 0; c.rivals-- {
				equal(s, "a rival's swap", must(s.increment(s.db, s.counter()))(s), true)
			}
			return storefault.None
		})
		applied, err := s.increment(faults.Wrap(s.db), before)
		equal(s, "applied", applied, c.applied)
		equal(s, "unknown", errors.Is(err, store.ErrUnknown), c.unknown)
	}
}

func fenceStopsLateWriter(s suite) {
	for range 2 { // first without a row, then with one
		read := s.counter()
		fenced := must(counters.Fence(s.ctx, s.db, counter{ID: s.owner}, read.Version))(s)
		equal(s, "the late swap", must(s.increment(s.db, read))(s), false)
		equal(s, "fencing again", must(counters.Fence(s.ctx, s.db, counter{ID: s.owner}, read.Version))(s), fenced)
	}
}

func leaseHasOneHolder(s suite) {
	name := model.ID(s.owner).String()
	first := must(store.Keep(s.ctx, s.db, name, model.Now, false))(s)
	if _, err := store.Keep(s.ctx, s.db, name, model.Now, false); err == nil || !first.Holds() {
		s.Fatalf("a second holder got the error %v, and the first holds: %t", err, first.Holds())
	}
	must(0, first.Release(s.ctx))(s)
	must(0, must(store.Keep(s.ctx, s.db, name, model.Now, false))(s).Release(s.ctx))(s)
}
