package importer

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxLineBytes = 1 << 20
	// sampleRows is how many rows are read ahead to work out a file's layout.
	sampleRows = 200
)

// A row is a line that is neither empty nor a comment.
type row struct {
	line  int
	text  string
	cells []string
}

// rows reads a delimited file, whichever separator and line ending it has.
type rows struct {
	lines *bufio.Scanner
	line  int
	// banner is the first line, which may be a comment that names the format.
	banner string
	// separator is zero for runs of white space.
	separator rune
	// ahead holds the rows that have been sampled and not yet returned.
	ahead []row
}

func newRows(r io.Reader) *rows {
	f := &rows{lines: bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))}
	f.lines.Buffer(nil, maxLineBytes)
	f.lines.Split(scanLines)
	for len(f.ahead) < sampleRows {
		next, ok := f.read()
		if !ok {
			break
		}
		f.ahead = append(f.ahead, next)
	}
	f.separator = separatorOf(f.ahead)
	for i := range f.ahead {
		f.ahead[i].cells = f.split(f.ahead[i].text)
	}
	return f
}

// scanLines also ends a line at a lone carriage return.
func scanLines(data []byte, atEOF bool) (advance int, token []byte, err error) {
	if i := bytes.IndexAny(data, "\r\n"); i >= 0 && data[i] == '\r' && i+1 < len(data) && data[i+1] != '\n' {
		return i + 1, data[:i], nil
	}
	return bufio.ScanLines(data, atEOF)
}

func (f *rows) read() (row, bool) {
	// After an error the scanner still returns what it holds, which may end in half an id.
	for f.lines.Scan() && f.lines.Err() == nil {
		text := f.lines.Text()
		if f.line++; f.line == 1 {
			f.banner = text
		}
		if content := strings.TrimLeft(text, " \t\u00a0,;|\""); content != "" && !isComment(content) {
			return row{line: f.line, text: text}, true
		}
	}
	return row{}, false
}

// isComment includes the line by which Excel names a file's separator.
func isComment(text string) bool {
	return text[0] == '#' || text[0] == '%' || strings.HasPrefix(text, "sep=")
}

// separatorOf picks the first candidate that at least half of the rows have. A comma comes last,
// since files with another separator use it in numbers.
func separatorOf(sample []row) rune {
	for _, candidate := range "\t;|," {
		without := slices.DeleteFunc(slices.Clone(sample), func(r row) bool { return strings.ContainsRune(strings.TrimSpace(r.text), candidate) })
		if len(without) <= len(sample)/2 {
			return candidate
		}
	}
	return 0
}

func (f *rows) split(text string) []string {
	var cells []string
	switch {
	case f.separator == 0 || f.separator == '\t' && !strings.Contains(strings.TrimSpace(text), "\t"):
		cells = strings.Fields(text)
	case strings.Contains(text, `"`):
		quoted := csv.NewReader(strings.NewReader(text))
		quoted.Comma, quoted.LazyQuotes, quoted.TrimLeadingSpace = f.separator, true, f.separator != '\t'
		cells, _ = quoted.Read() // a row without cells is reported as such
	default:
		cells = strings.Split(text, string(f.separator))
	}
	for i, cell := range cells {
		cells[i] = strings.Trim(strings.TrimSpace(cell), `"`)
	}
	return cells
}

func (f *rows) next() (row, bool) {
	if len(f.ahead) > 0 {
		first := f.ahead[0]
		f.ahead = f.ahead[1:]
		return first, true
	}
	next, ok := f.read()
	next.cells = f.split(next.text)
	return next, ok
}

func (f *rows) err() error {
	err := f.lines.Err()
	if errors.Is(err, bufio.ErrTooLong) {
		return fmt.Errorf("line %d is longer than %d bytes", f.line+1, maxLineBytes)
	} else if err != nil {
		return fmt.Errorf("after line %d: %w", f.line, err)
	}
	return nil
}
