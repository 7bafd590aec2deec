package store

import (
	"context"
	"crypto/rand"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/kith/kith/internal/model"
)

const keeperTerm = 10 * time.Second

// A Keeper holds one lease for the length of a task, and renews it in the background.
type Keeper struct {
	db       Engine
	clock    model.Clock
	tenure   atomic.Pointer[Tenure]
	stop     context.CancelFunc
	renewing sync.WaitGroup
}

// Keep takes a lease. It waits out a holder that has died, and refuses if one is alive. alone says
// that no other process can have the store open, so that there is no need to wait.
func Keep(ctx context.Context, db Engine, name string, clock model.Clock, alone bool) (*Keeper, error) {
	first, err := Leases.Get(ctx, db, Lease{Name: name})
	lease := first
	for err == nil && !alone && !lease.Free(clock()) && lease.Version == first.Version {
		if err = Sleep(ctx, keeperTerm/20); err == nil {
			lease, err = Leases.Get(ctx, db, Lease{Name: name})
		}
	}
	if err != nil {
		return nil, err
	}
	var tenure Tenure
	held := false
	if alone || lease.Free(clock()) {
		lease.Holder = rand.Text()
		if tenure, held, err = Hold(ctx, db, lease, clock(), keeperTerm); err != nil {
			return nil, err
		}
	}
	if !held {
		return nil, fmt.Errorf("another %s is running on this store", name)
	}

	k := &Keeper{db: db, clock: clock}
	k.tenure.Store(&tenure)
	ctx, k.stop = context.WithCancel(context.WithoutCancel(ctx))
	k.renewing.Go(func() {
		for Sleep(ctx, keeperTerm/5) == nil {
			if renewed, held, _ := Hold(context.WithoutCancel(ctx), db, k.tenure.Load().Lease, clock(), keeperTerm); held {
				k.tenure.Store(&renewed)
			}
		}
	})
	return k, nil
}

// Holds is [Tenure.Holds].
func (k *Keeper) Holds() bool { return k.tenure.Load().Holds() }

// Release frees the lease.
func (k *Keeper) Release(ctx context.Context) error {
	k.stop()
	k.renewing.Wait()
	return Release(ctx, k.db, k.tenure.Load().Lease, k.clock())
}
