package chat

import (
	"testing"

	"github.com/kith/kith/internal/model"
)

func TestWhatASuccessorAdopts(t *testing.T) {
	for name, c := range map[string]struct {
		past []model.Message
		want int
	}{
		"a whole group":              {[]model.Message{{Seq: 11, Epoch: 5}, {Seq: 12, Epoch: 5}}, 2},
		"up to a hole":               {[]model.Message{{Seq: 11, Epoch: 6}, {Seq: 13, Epoch: 6}}, 1},
		"up to another owner's rows": {[]model.Message{{Seq: 11, Epoch: 7}, {Seq: 12, Epoch: 6}}, 1},
		"nothing that landed late":   {[]model.Message{{Seq: 11, Epoch: 4}}, 0},
	} {
		if got := len(unfinished(model.Head{Seq: 10, Epoch: 5}, c.past)); got != c.want {
			t.Errorf("%s: adopted %d rows, want %d", name, got, c.want)
		}
	}
}
