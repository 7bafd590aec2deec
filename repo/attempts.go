package repo

import (
	"context"

	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/store"
)

// An Attempt is what is remembered, for a day, of a request with an idempotency key.
type Attempt struct {
	model.Revision
	// Key and Request are hashes: of the caller and the key, and of what was asked.
	Key, Request string
	// Operation is the id that every try of the request uses.
	Operation model.ID
	// Answer is empty until a try has succeeded.
	Answer []byte
}

var attempts = store.Conditional("idempotency_keys", func(c *store.Columns, a *Attempt) {
	store.Blob(c.Partition, "key_hash", &a.Key)
	store.Blob(c.Value, "request_hash", &a.Request)
	store.Int(c.Value, "operation_id", &a.Operation)
	store.Blob(c.Value, "sealed_answer", &a.Answer)
}).Expiring(model.Day)

// BeginAttempt returns the attempt under a key, which it makes for this request if there is none.
func (r *Repo) BeginAttempt(ctx context.Context, key, request string) (Attempt, error) {
	return attempts.Update(ctx, r.db, Attempt{Key: key}, func(a *Attempt) (fresh bool, err error) {
		if fresh = a.Version == 0; fresh {
			a.Request = request
			a.Operation, err = r.outbox.NewID(ctx)
		}
		return fresh, err
	})
}

// AnswerAttempt records an attempt's answer, unless another try has.
func (r *Repo) AnswerAttempt(ctx context.Context, attempt Attempt, answer []byte) error {
	next := attempt
	next.Revision, next.Answer = attempt.Next(attempt.Operation, r.Now()), answer
	_, err := attempts.Swap(ctx, r.db, attempt, next)
	return err
}
