package embedded

import (
	"bytes"
	"encoding/binary"
	"io"
	"math"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/store"
)

// A cell is what Pebble holds for a row: the stamp, a tombstone flag, the time of death, then the
// value. In that order, the write that should win is the one with the greater bytes.
type cell []byte

const (
	flagAt  = 8
	deathAt = 9
	valueAt = 17

	immortal model.Time = math.MaxInt64
)

var absent = appendCell(nil, &store.Write{Delete: true}, 0)

func appendCell(b []byte, w *store.Write, now model.Time) cell {
	death := immortal
	if w.Delete {
		death = now
	} else if w.TTL > 0 {
		death = now.Add(time.Duration(w.TTLSeconds()) * time.Second)
	}
	b = binary.BigEndian.AppendUint64(b, uint64(w.Stamp))
	b = store.AppendBool(b, w.Delete)
	b = binary.BigEndian.AppendUint64(b, uint64(death))
	return append(b, w.Value...)
}

func (c cell) stamp() model.Time { return model.Time(binary.BigEndian.Uint64(c)) }

func (c cell) death() model.Time { return model.Time(binary.BigEndian.Uint64(c[deathAt:])) }

func (c cell) value() []byte { return c[valueAt:] }

func (c cell) live(now model.Time) bool { return c[flagAt] == 0 && now < c.death() }

func (c cell) ttl(now model.Time) time.Duration {
	if c.death() == immortal {
		return 0
	}
	return c.death().Sub(now)
}

// lastWriteWins settles rival writes when they are read or compacted, so a write needs no read.
var lastWriteWins = &pebble.Merger{
	Name: "kith.last-write-wins",
	Merge: func(_, value []byte) (pebble.ValueMerger, error) {
		return &winner{bytes.Clone(value)}, nil
	},
}

type winner struct{ cell []byte }

func (w *winner) MergeNewer(rival []byte) error {
	if bytes.Compare(rival, w.cell) > 0 {
		w.cell = append(w.cell[:0], rival...)
	}
	return nil
}

func (w *winner) MergeOlder(rival []byte) error { return w.MergeNewer(rival) }

func (w *winner) Finish(bool) ([]byte, io.Closer, error) { return w.cell, nil, nil }
