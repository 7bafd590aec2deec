package httpapi

import (
	"bytes"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"reflect"
	"testing"
	"time"

	"github.com/kith/kith/internal/model"
)

// scramble sets every field, so a shape can't gain one that its encoder lacks.
func scramble(random *rand.Rand, v reflect.Value) {
	switch v.Kind() {
	case reflect.Bool:
		v.SetBool(random.IntN(2) == 0)
	case reflect.Int, reflect.Int64:
		v.SetInt(random.Int64() >> random.IntN(63))
	case reflect.String:
		pieces := []string{"", "plain", "é世🙂", `"`, `\`, "\n", "\x00", "\x1f", "\x7f", "</script>", "&"}
		v.SetString(pieces[random.IntN(len(pieces))] + pieces[random.IntN(3)])
	case reflect.Pointer:
		if random.IntN(2) == 0 {
			v.Set(reflect.New(v.Type().Elem()))
			scramble(random, v.Elem())
		}
	case reflect.Slice:
		n := random.IntN(3)
		v.Set(reflect.MakeSlice(v.Type(), n, n))
		for i := range n {
			scramble(random, v.Index(i))
		}
	case reflect.Struct:
		if t, ok := reflect.TypeAssert[*time.Time](v.Addr()); ok {
			*t = model.Time(random.Int64N(1 << 52)).UTC()
			return
		}
		for _, field := range v.Fields() {
			scramble(random, field)
		}
	}
}

func agreesWithTags[Shape any](t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for range 200 {
		var shape Shape
		scramble(random, reflect.ValueOf(&shape).Elem())
		c, want := &call{answer: answer{Body: new(bytes.Buffer)}}, new(bytes.Buffer)
		if err := errors.Join(encode(c, &shape, nil), json.NewEncoder(want).Encode(shape)); err != nil || c.answer.Body.String() != want.String() {
			t.Fatalf("%T, with the error %v:\ngot  %swant %s", shape, err, c.answer.Body, want)
		}
	}
}

func TestSpeltOutShapesAgreeWithTheirTags(t *testing.T) {
	agreesWithTags[User](t)
	agreesWithTags[Post](t)
	agreesWithTags[Badge](t)
	agreesWithTags[Counts](t)
	agreesWithTags[Relation](t)
	agreesWithTags[List[Relation]](t)
	agreesWithTags[List[User]](t)
	agreesWithTags[List[Person]](t)
	agreesWithTags[List[Post]](t)
	agreesWithTags[List[Comment]](t)
	agreesWithTags[InCommon](t)
}

func FuzzCursor(f *testing.F) {
	cursors := newCursors(nil)
	f.Add(cursors.encode(model.Cursor{Group: 1, ID: model.MaxID}, "/v1/me/friends"))
	f.Fuzz(func(t *testing.T, text string) {
		if cursor, err := cursors.decode(text, "/v1/me/friends"); err == nil && cursors.encode(cursor, "/v1/me/friends") != text {
			t.Fatalf("%q was taken for %v", text, cursor)
		}
	})
}
