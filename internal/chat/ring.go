package chat

// ringSize is how far back a client can catch up, and how long a resend is recognised.
const ringSize = 1024

// A ring holds a value for each of a room's latest messages. It grows as it fills, since most
// rooms stay small.
type ring[T any] struct {
	slots []T
	// It holds the places past after, up to and including last.
	after, last int64
}

func (r *ring[T]) len() int64 { return r.last - r.after }

func (r *ring[T]) at(seq int64) *T { return &r.slots[seq%int64(len(r.slots))] }

// push adds the value of the next place. The ring must not be full.
func (r *ring[T]) push(value T) {
	if r.len() == int64(len(r.slots)) {
		old := *r
		r.slots = make([]T, max(2*len(old.slots), 1))
		for seq := r.after + 1; seq <= r.last; seq++ {
			*r.at(seq) = *old.at(seq)
		}
	}
	r.last++
	*r.at(r.last) = value
}

func (r *ring[T]) full() bool { return r.len() == ringSize }

// pop removes the oldest value.
func (r *ring[T]) pop() (oldest T) {
	r.after++
	oldest, *r.at(r.after) = *r.at(r.after), oldest
	return oldest
}

// skipTo empties the ring, and has it go on past seq.
func (r *ring[T]) skipTo(seq int64) { *r = ring[T]{after: seq, last: seq} }

// span returns a copy of the values past after, up to and including last, if it holds them all.
func (r *ring[T]) span(after, last int64) (values []T, held bool) {
	if after < r.after || last > r.last {
		return nil, false
	}
	for seq := after + 1; seq <= last; seq++ {
		values = append(values, *r.at(seq))
	}
	return values, true
}
