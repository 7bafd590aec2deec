package social

import (
	"context"
	"sync/atomic"
	"testing"

	"github.com/kith/kith/client"
	. "github.com/kith/kith/internal/kithtest"
	"github.com/kith/kith/repo/outbox"
)

// The first try loses its name to a rival, and leaves an empty row under the id that the retry
// then uses. Taking that row for a deleted user's would have the new account erased.
func TestASignUpThatSucceedsOnARetryIsNotErased(t *testing.T) {
	Each(t, func(t *testing.T, b Backend) {
		kith, ctx, user := b.Start(t), t.Context(), applicant("late")
		rival, signUp := kith.Person(t, "rival"), func() error { return Err(kith.Anyone.Once(user.Username).SignUp(ctx, user)) }
		kith.Drain(t)
		var lookedAt atomic.Bool
		holding, release := context.WithCancel(ctx)
		defer release()
		kith.Intercept(func(ctx context.Context, events []outbox.Event, handle outbox.Handler) error {
			if events[0].Kind == outbox.EraseUser {
				<-holding.Done()
			}
			err := handle(ctx, events)
			for _, event := range events {
				if event.Kind == outbox.UserChanged && client.ID(event.Subject) != rival.ID {
					lookedAt.Store(true)
				}
			}
			return err
		})
		Refused(t, overtake(t, kith, "users_by_username", signUp, func() {
			Must(rival.UpdateMe(ctx, client.Patch{Username: &user.Username}))(t)
		}), "username_taken")
		Eventually(t, "the worker to look at the empty row", lookedAt.Load)

		Must(rival.UpdateMe(ctx, client.Patch{Username: &rival.Name}))(t)
		Check(t, signUp())
		late := logIn(t, kith.API, user.Username, "")
		Check(t, late.Follow(ctx, rival.ID))
		release()
		kith.Drain(t)
		Equal(t, "the session", live(t, late), []bool{true})
		Equal(t, "the rival's followers", len(listed(t, rival.Followers(rival.ID))), 1)
	})
}
