package system

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/kith/kith/client"
	. "github.com/kith/kith/internal/kithtest"
	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/store"
	"github.com/kith/kith/repo/store/storefault"
)

// failWrite lets skip writes of changes through, and then gives the fault to times of them. It
// leaves alone the relay's own writes, which come when they will. The function that it returns ends
// the faults, and reports whether there were any.
func failWrite(kith *Node, skip, times int64, fault storefault.Fault) (end func() bool) {
	var count atomic.Int64
	kith.Faults.Inject(func(writes []store.Write) storefault.Fault {
		if table := writes[0].Table.Name; table == "leases" || table == "outbox" && writes[0].Delete {
			return storefault.None
		}
		if n := count.Add(1); n > skip && n <= skip+times {
			return fault
		}
		return storefault.None
	})
	return func() bool {
		kith.Faults.Inject(nil)
		return count.Load() > skip
	}
}

// areFriends ends the test unless both people, and all of their lists, give the same answer.
func areFriends(t *testing.T, a, b Person) bool {
	t.Helper()
	ctx := t.Context()
	friends := Must(a.Relation(ctx, b.ID))(t).Friend
	for _, p := range [][2]Person{{a, b}, {b, a}} {
		Equal(t, "the relation", Must(p[0].Relation(ctx, p[1].ID))(t).Friend, friends)
		Equal(t, "the friend list", slices.Contains(UserIDs(Must(p[0].Friends().All(ctx))(t)), p[1].ID), friends)
	}
	return friends
}

func TestAcceptHasTwoSidesOrNoneWhicheverWriteTimesOut(t *testing.T) {
	Each(t, func(t *testing.T, b Backend) {
		// With a limit of one, a slot that leaked would refuse the retry.
		kith, ctx := b.With("KITH_LIMITS_FRIENDS", "1").Start(t), t.Context()
		for _, fault := range []storefault.Fault{storefault.Lost, storefault.Landed} {
			for _, times := range []int64{1, 1000} {
				for skip, failed := int64(0), true; failed; skip++ {
					asker, asked := kith.Person(t, "asker"), kith.Person(t, "asked")
					Check(t, asker.Request(ctx, asked.ID, ""))
					kith.Drain(t)

					end := failWrite(kith, skip, times, fault)
					err := asked.Accept(ctx, asker.ID)
					failed = end()
					kith.Drain(t)

					what := fmt.Sprintf("fault %d on %d writes after %d: ", fault, times, skip)
					friends := areFriends(t, asker, asked)
					if err != nil {
						Refused(t, err, "unavailable")
					}
					Equal(t, what+"that an acknowledged accept stands", friends || err != nil, true)
					Equal(t, what+"that the request is pending", len(Must(asked.Incoming().All(ctx))(t)) == 1, !friends)
					Check(t, asked.Accept(ctx, asker.ID))
					Equal(t, what+"friends after a retry", areFriends(t, asker, asked), true)
				}
			}
		}
	})
}

func TestAStalledAcceptLosesTheSlotThatItHeld(t *testing.T) {
	Each(t, func(t *testing.T, b Backend) {
		kith, ctx := b.With("KITH_LIMITS_FRIENDS", "1").Start(t), t.Context()
		ada, slow, quick := kith.Person(t, "ada"), kith.Person(t, "slow"), kith.Person(t, "quick")
		Check(t, slow.Request(ctx, ada.ID, ""))
		Check(t, quick.Request(ctx, ada.ID, ""))

		stalled, resume := make(chan struct{}), make(chan struct{})
		var first atomic.Bool
		kith.Faults.Inject(func(writes []store.Write) storefault.Fault {
			if writes[0].Table.Name == "pairs" && first.CompareAndSwap(false, true) {
				close(stalled)
				<-resume
			}
			return storefault.None
		})
		var accepting sync.WaitGroup
		var slowErr error
		accepting.Go(func() { slowErr = ada.Accept(ctx, slow.ID) })
		<-stalled
		quickErr := ada.Accept(ctx, quick.ID)
		close(resume)
		accepting.Wait()

		Check(t, quickErr)
		Refused(t, slowErr, "friend_limit")
		Equal(t, "her friends", UserIDs(Must(ada.Friends().All(ctx))(t)), []client.ID{quick.ID})
		Equal(t, "the stalled friendship", areFriends(t, ada, slow), false)
	})
}

func TestARepeatedBlockBeatsAnUnblockThatIsStillUnderWay(t *testing.T) {
	Each(t, func(t *testing.T, b Backend) {
		kith, ctx := b.Start(t), t.Context()
		ada, bob := kith.Person(t, "ada"), kith.Person(t, "bob")
		Check(t, ada.Block(ctx, bob.ID))
		var unblock atomic.Pointer[store.Write]
		kith.Faults.Inject(func(writes []store.Write) storefault.Fault {
			if writes[0].Table.Name != "pairs" {
				return storefault.None
			}
			unblock.CompareAndSwap(nil, &writes[0])
			return storefault.Lost
		})
		base := Must(kith.App.Repo.StoredPair(ctx, model.ID(ada.ID), model.ID(bob.ID)))(t).Version
		Refused(t, ada.Unblock(ctx, bob.ID), "unavailable")
		kith.Faults.Inject(nil)

		Check(t, ada.Block(ctx, bob.ID))
		Equal(t, "that the unblock lands late", Must(kith.App.DB.Swap(ctx, *unblock.Load(), base))(t), false)
	})
}

func TestAPostIsWholeOrAbsentWhicheverWriteTimesOut(t *testing.T) {
	Each(t, func(t *testing.T, b Backend) {
		kith, ctx := b.Start(t), t.Context()
		author, friend := kith.Person(t, "author"), kith.Person(t, "friend")
		Befriend(t, author, friend)
		for _, fault := range []storefault.Fault{storefault.Lost, storefault.Landed} {
			for skip, failed := int64(0), true; failed; skip++ {
				kith.Drain(t)
				before := len(Must(author.Timeline().All(ctx))(t))
				once := author.Once(Unique("key"))
				end := failWrite(kith, skip, 1000, fault)
				_, err := once.Publish(ctx, client.Draft{Text: "hello"})
				failed = end()
				kith.Drain(t)
				own := PostIDs(Must(author.Timeline().All(ctx))(t))
				Equal(t, "the friend's timeline", PostIDs(Must(friend.Timeline().All(ctx))(t)), own)
				Equal(t, "that an acknowledged post stands", len(own) > before || err != nil, true)

				Must(once.Publish(ctx, client.Draft{Text: "hello"}))(t)
				Equal(t, "posts after a retry", len(Must(author.Timeline().All(ctx))(t)), before+1)
			}
		}
	})
}
