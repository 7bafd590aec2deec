package repo

import (
	"context"

	"github.com/kith/kith/internal/model"
)

// turns queue this process's writers of one row, since rivals in Paxos mostly make each other time
// out. Nothing is wrong without them, and no holder takes a second.
type turns []chan struct{}

func newTurns() turns {
	t := make(turns, 1024)
	for i := range t {
		t[i] = make(chan struct{}, 1)
	}
	return t
}

func (t turns) take(ctx context.Context, id model.ID, f func() error) error {
	turn := t[id.Slot(len(t))]
	select {
	case turn <- struct{}{}:
		defer func() { <-turn }()
		return f()
	case <-ctx.Done():
		return ctx.Err()
	}
}
