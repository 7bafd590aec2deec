package chat

import "testing"

func TestTheRingGrowsAndWraps(t *testing.T) {
	const start = 777
	var r ring[int64]
	r.skipTo(start)
	for seq := int64(start + 1); seq < start+3*ringSize; seq++ {
		if r.full() && r.pop() != seq-ringSize {
			t.Fatalf("%d did not replace %d", seq, seq-ringSize)
		}
		r.push(seq)
		after := max(start, seq-ringSize)
		values, _ := r.span(after, seq)
		if _, held := r.span(after-1, seq); held || int64(len(values)) != seq-after {
			t.Fatalf("at %d, the ring holds %d values, or one too many", seq, len(values))
		}
		for i, value := range values {
			if value != after+int64(i)+1 {
				t.Fatalf("at %d, place %d holds %d", seq, after+int64(i)+1, value)
			}
		}
	}
}
