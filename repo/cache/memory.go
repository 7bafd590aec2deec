package cache

import (
	"math/rand/v2"
	"sync/atomic"

	"github.com/maypok86/otter/v2"

	"github.com/kith/kith/internal/model"
)

// memory is a process's own tier. The entries that are read most are kept as objects. Once those
// have filled their share, the others are kept packed, and are decoded each time.
//
// It may be read at any time, but its writers must take turns.
type memory struct {
	objects objects
	crowded atomic.Bool
	packed  *packed
	// choosy says that what memory lacks is cheap to fetch.
	choosy bool
}

// objects is an otter cache. With that type in a field, each package that imports this one would
// compile all of otter's generic code again, for seconds.
type objects interface {
	GetIfPresent(Key) (object, bool)
	Set(Key, object) (object, bool)
	Invalidate(Key) (object, bool)
	InvalidateAll()
}

type object struct {
	value  any
	weight uint32
}

// An entry is a value in both its forms.
type entry struct {
	value   any
	encoded string
}

const (
	// One byte in objectShare is for objects. Each is charged three times the bytes that it takes beyond
	// its contents, since the collector's time goes by their number.
	objectShare    = 4
	objectOverhead = 768

	// A choosy memory that is full takes one new key in admitEvery. Nearly all the rest would go unread,
	// and a popular one soon has its turn. One read in promoteEvery makes a packed entry an object.
	admitEvery   = 8
	promoteEvery = 64
)

func newMemory(size model.Bytes, choosy bool) *memory {
	m := &memory{packed: newPacked(int64(size - size/objectShare)), choosy: choosy}
	m.objects = otter.Must(&otter.Options[Key, object]{
		MaximumWeight: uint64(size / objectShare),
		Weigher:       func(_ Key, o object) uint32 { return o.weight },
		OnAtomicDeletion: func(e otter.DeletionEvent[Key, object]) {
			if e.WasEvicted() {
				m.crowded.Store(true)
			}
		},
	})
	return m
}

func (m *memory) keep(key Key, e entry) {
	if m.crowded.Load() && m.packed.fits(e.encoded) {
		m.packed.put(key, e.encoded, m.choosy && rand.N(admitEvery) != 0)
	} else {
		m.keepObject(key, e)
	}
}

func (m *memory) keepObject(key Key, e entry) {
	// Texts may share the memory of the encoding, beside the fields. Long values are lists of numbers.
	size := len(e.encoded) + len(e.encoded)/4 + min(len(e.encoded), 4<<10)
	m.objects.Set(key, object{e.value, uint32(objectOverhead + size)})
}

// promotes picks the packed entries that become objects. A long one costs more to decode, and goes sooner.
func promotes(encoded string) bool { return rand.N(promoteEvery) <= len(encoded)>>10 }

// promote does nothing if the entry has been dropped since it was read.
func (m *memory) promote(key Key, e entry) {
	if m.packed.holds(key, e.encoded) {
		m.keepObject(key, e)
	}
}

func (m *memory) drop(key Key) {
	m.objects.Invalidate(key)
	m.packed.remove(key)
}

func (m *memory) dropAll() {
	m.objects.InvalidateAll()
	m.packed.clear()
	m.crowded.Store(false)
}
