package cache

import (
	"encoding/binary"
	"hash/maphash"
	"math"
	"sync"
)

// packed holds encoded values in memory that has no pointers. The collector skips it, where marking
// as many objects would slow requests for tens of milliseconds in every 100,000 entries.
type packed struct {
	seed  maphash.Seed
	rings [16]ring
}

// A ring is a log of records that overwrites its oldest segment, and an index that may forget any.
// Both are allocated as they are needed.
type ring struct {
	mu          sync.Mutex
	segments    [][]byte
	segmentSize int64
	// head is the place of the next record. Places only grow, so an overwritten one is known by its age.
	head  int64
	index []indexLine
}

// An indexLine fills one line of the CPU's cache with places, each above some bits of its key's hash.
type indexLine [8]int64

// A record is a key, the value's length or removed, and the value. The rest of its segment follows.
type record []byte

func (r record) value() ([]byte, bool) {
	if r == nil {
		return nil, false
	}
	if length := binary.LittleEndian.Uint32(r[keyBytes:]); length != removed {
		return r[recordStart:][:length], true
	}
	return nil, false
}

func (r record) setLength(length uint32) { binary.LittleEndian.PutUint32(r[keyBytes:], length) }

const (
	keyBytes    = 24
	recordStart = keyBytes + 4
	removed     = math.MaxUint32

	tagBits = 8
	// bytesPerLine leaves the index half empty if records are as long as a user's.
	bytesPerLine = 640
	lineBytes    = 64

	leastSegments = 16
	mostInSegment = 1 << 20
)

func newPacked(size int64) *packed {
	p := &packed{seed: maphash.MakeSeed()}
	logSize := size / int64(len(p.rings)) * bytesPerLine / (bytesPerLine + lineBytes)
	for i := range p.rings {
		r := &p.rings[i]
		r.segmentSize = min(logSize/leastSegments, mostInSegment)
		r.segments = make([][]byte, logSize/r.segmentSize)
		r.head = r.size() // so that the place zero is overwritten already
	}
	return p
}

// fits reports whether put takes a value, which would otherwise waste much of a segment.
func (p *packed) fits(value string) bool { return int64(len(value)) < p.rings[0].segmentSize/4 }

// A probe is a key as a ring looks for it.
type probe struct {
	key  [keyBytes]byte
	hash uint64
}

func (p *packed) lock(key Key) (*ring, probe) {
	var at probe
	for i, part := range [...]int64{key.Kind, int64(key.A), int64(key.B)} {
		binary.LittleEndian.PutUint64(at.key[8*i:], uint64(part))
	}
	at.hash = maphash.Bytes(p.seed, at.key[:])
	r := &p.rings[at.hash>>tagBits%uint64(len(p.rings))]
	r.mu.Lock()
	return r, at
}

// get writes a value again if it is about to be overwritten, so what is read stays.
func (p *packed) get(key Key) (string, bool) {
	r, at := p.lock(key)
	defer r.mu.Unlock()
	slot, record := r.find(at)
	stored, ok := record.value()
	if !ok {
		return "", false
	}
	value := string(stored)
	if r.head-*slot>>tagBits > r.size()*3/4 {
		*slot = r.write(at, value)
	}
	return value, true
}

func (p *packed) holds(key Key, value string) bool {
	r, at := p.lock(key)
	defer r.mu.Unlock()
	_, record := r.find(at)
	stored, ok := record.value()
	return ok && string(stored) == value
}

// put, if it is modest, overwrites nothing for a key that has no record, even a removed one.
func (p *packed) put(key Key, value string, modest bool) {
	r, at := p.lock(key)
	defer r.mu.Unlock()
	if r.index == nil {
		r.index = make([]indexLine, r.size()/bytesPerLine)
	}
	slot, _ := r.find(at)
	if slot == nil {
		if modest && r.head > 2*r.size() {
			return
		}
		slot = r.line(at).oldest()
	}
	*slot = r.write(at, value)
}

func (p *packed) remove(key Key) {
	r, at := p.lock(key)
	defer r.mu.Unlock()
	if _, record := r.find(at); record != nil {
		record.setLength(removed)
	}
}

func (p *packed) clear() {
	for i := range p.rings {
		r := &p.rings[i]
		r.mu.Lock()
		r.index, r.head = nil, r.size()
		r.mu.Unlock()
	}
}

func (r *ring) size() int64 { return int64(len(r.segments)) * r.segmentSize }

func (r *ring) line(at probe) *indexLine { return &r.index[at.hash>>32*uint64(len(r.index))>>32] }

func (l *indexLine) oldest() *int64 {
	oldest := &l[0]
	for i := range l {
		if l[i] < *oldest {
			oldest = &l[i]
		}
	}
	return oldest
}

func (r *ring) find(at probe) (slot *int64, _ record) {
	if r.index == nil {
		return nil, nil
	}
	line := r.line(at)
	for i, entry := range line {
		if place := entry >> tagBits; byte(entry) == byte(at.hash) && r.head-place < r.size() {
			if record := r.from(place); [keyBytes]byte(record) == at.key {
				return &line[i], record
			}
		}
	}
	return nil, nil
}

// write returns what a slot holds for the new record.
func (r *ring) write(at probe, value string) int64 {
	length := int64(recordStart + len(value))
	if room := r.segmentSize - r.head%r.segmentSize; room < length {
		r.head += room
	}
	place, record := r.head, r.from(r.head)
	copy(record, at.key[:])
	record.setLength(uint32(len(value)))
	copy(record[recordStart:], value)
	r.head += length
	return place<<tagBits | int64(byte(at.hash))
}

func (r *ring) from(place int64) record {
	segment := &r.segments[place/r.segmentSize%int64(len(r.segments))]
	if *segment == nil {
		*segment = make([]byte, r.segmentSize)
	}
	return (*segment)[place%r.segmentSize:]
}
