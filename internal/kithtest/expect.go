package kithtest

import (
	"reflect"
	"testing"
	"time"

	"github.com/kith/kith/client"
	"github.com/kith/kith/internal/model"
)

// A Failer is a test, or one run of a property.
type Failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// Check ends the test if err is not nil.
func Check(t Failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("unexpected error: %v", err)
	}
}

// Must unwraps a result: Must(f())(t) ends the test if f fails.
func Must[T any](value T, err error) func(Failer) T {
	return func(t Failer) T {
		t.Helper()
		Check(t, err)
		return value
	}
}

// Refused ends the test unless err is a refusal with the given code.
func Refused(t Failer, err error, code string) {
	t.Helper()
	if client.Code(err) != code {
		t.Fatalf("got the error %v, want the code %s", err, code)
	}
}

// Err drops the value of a result.
func Err[T any](_ T, err error) error { return err }

// Equal ends the test unless two values are deeply equal. A nil list equals an empty one.
func Equal[T any](t Failer, what string, got, want T) {
	t.Helper()
	if g, w := reflect.ValueOf(got), reflect.ValueOf(want); g.Kind() == reflect.Slice && g.Len()+w.Len() == 0 {
		return
	}
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s: got %+v, want %+v", what, got, want)
	}
}

// patience is generous, since a passing test never waits it out.
const patience = 3 * time.Minute

// Eventually waits for a condition.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for start := time.Now(); !holds(); time.Sleep(min(time.Millisecond+time.Since(start)/10, 250*time.Millisecond)) {
		if time.Since(start) > patience {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// UserIDs returns the id of each user.
func UserIDs(users []client.User) []client.ID {
	return model.Map(users, func(u client.User) client.ID { return u.ID })
}

// PostIDs returns the id of each post.
func PostIDs(posts []client.Post) []client.ID {
	return model.Map(posts, func(p client.Post) client.ID { return p.ID })
}
