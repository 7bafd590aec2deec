package chat

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/kith/kith/internal/model"
)

// Whatever comes in, and however it is cut up, each line is refused or can be passed on as one line.
func FuzzFrames(f *testing.F) {
	const limit = 200
	for _, seed := range []string{
		`{"op":"say","id":[1, 2],"room":"a","text":"\n\ud800","data":{"a": [1]}}` + "\r\n{}\r[\n",
		`{"op":"dm","to":"-1","id":"x"}`, `{"op":"join","after":1e99}`, "\xff\x00", strings.Repeat("x", limit) + "\n", strings.Repeat("x", limit+1),
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		lines := newLineScanner(iotest.HalfReader(bytes.NewReader(input)), limit)
		for _, want := range bytes.FieldsFunc(input, func(r rune) bool { return r == '\r' || r == '\n' }) {
			for lines.Scan() && len(lines.Bytes()) == 0 {
			}
			if len(want) > limit {
				if !errors.Is(lines.Err(), bufio.ErrTooLong) {
					t.Fatalf("a line of %d bytes gave the error %v", len(want), lines.Err())
				}
				return
			}
			if !bytes.Equal(lines.Bytes(), want) {
				t.Fatalf("got the line %q, want %q", lines.Bytes(), want)
			}
			req, err := parse(want)
			if err != nil && !errors.Is(err, model.BadFrame) {
				t.Fatalf("%q gave the error %v", want, err)
			}
			message := model.Message{Room: req.Room, From: 1, Text: req.Text, Data: string(req.Data)}
			for _, out := range [][]byte{encode(req.answer("pong")), encode(frameOf(message))} {
				if !json.Valid(out) || bytes.IndexAny(out, "\r\n") != len(out)-1 {
					t.Fatalf("%q was passed on as %q", want, out)
				}
			}
		}
	})
}
