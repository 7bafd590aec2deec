package importer

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// An EdgeList is a file whose rows each name two nodes. Further columns are ignored.
type EdgeList struct {
	rows     *rows
	from, to int
	// numeric is set if nodes are numbers. Then a word is a mistake, and not a new node.
	numeric bool
	// symmetric is set if the file says that each row stands for both directions.
	symmetric bool
	// preamble holds the titles and the header, which are not edges.
	preamble []row
}

// An edge is a row of an edge list, or the reason why it is not one.
type edge struct {
	line     int
	from, to string
	problem  string
}

// wholeNumber allows the zero decimals that spreadsheets add.
var wholeNumber = regexp.MustCompile(`^(\d+)(?:[.,]0{1,2})?$`)

// The words by which headers name the two ends, without digits, punctuation or a final "id".
var (
	sourceWords  = strings.Fields("source src from fromnode fromuser follower sender start")
	targetWords  = strings.Fields("target dst dest destination to tonode touser followee followed following receiver recipient end")
	neutralWords = append(strings.Fields("user usera userb node nodea nodeb friend friends vertex person member account name username external a b u v"), "")
)

// ReadEdgeList works out a file's layout from its first rows, and refuses one without edges.
func ReadEdgeList(r io.Reader) (*EdgeList, error) {
	l := &EdgeList{rows: newRows(r)}
	sample := l.rows.ahead
	if banner := strings.ToLower(l.rows.banner); strings.HasPrefix(banner, "%%matrixmarket") && len(sample) > 0 {
		if !strings.Contains(banner, "coordinate") {
			return nil, errors.New("only the coordinate form of Matrix Market is an edge list")
		}
		l.symmetric, sample = strings.Contains(banner, "symmetric"), sample[1:] // the size line
	}

	numeric := 0
	for _, r := range sample {
		if isNumeric(r) {
			numeric++
		}
	}
	l.numeric = numeric > 0 && numeric*3 >= len(sample)
	start := l.firstEdge(sample)
	if start < 0 {
		if err := l.rows.err(); err != nil {
			return nil, err
		}
		return nil, errors.New("it has no edges: each line needs two ids, separated by a space, tab, comma or semicolon")
	}
	l.preamble, l.rows.ahead = sample[:start], sample[start:]
	l.findColumns(sample[start])
	return l, nil
}

func filled(r row) (columns []int) {
	for i, cell := range r.cells {
		if cell != "" {
			columns = append(columns, i)
		}
	}
	return columns
}

// isNumeric reports whether a row has two numbers, and no more words than numbers before the second.
func isNumeric(r row) bool {
	numbers, words := 0, 0
	for _, i := range filled(r) {
		if !wholeNumber.MatchString(r.cells[i]) {
			words++
		} else if numbers++; numbers == 2 {
			return words <= 1
		}
	}
	return false
}

// firstEdge skips titles, which have another shape than the rows below, and then a header.
func (l *EdgeList) firstEdge(sample []row) int {
	if header := slices.IndexFunc(sample[:min(len(sample), 10)], isHeader); header >= 0 && header+1 < len(sample) && !slices.ContainsFunc(sample[:header], isNumeric) {
		return header + 1
	}
	if l.numeric {
		return slices.IndexFunc(sample, isNumeric)
	}
	widths, usual := map[int]int{}, 0
	for _, r := range sample {
		width := len(filled(r))
		if widths[width]++; width >= 2 && widths[width] >= widths[usual] {
			usual = width
		}
	}
	return slices.IndexFunc(sample, func(r row) bool { return usual >= 2 && len(filled(r)) == usual && !isHeader(r) })
}

func headerWord(cell string) string {
	letters := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, cell)
	if letters == "" {
		return "#"
	}
	return strings.TrimSuffix(letters, "id")
}

// isHeader wants a whole word, so that nodes named u1 and u2, or a and b, are not taken for one.
func isHeader(r row) bool {
	known, telling := 0, false
	for _, cell := range r.cells {
		word := headerWord(cell)
		if slices.Contains(sourceWords, word) || slices.Contains(targetWords, word) || slices.Contains(neutralWords, word) {
			known++
			telling = telling || len(word) != 1
		}
	}
	return known >= 2 && telling
}

// findColumns goes by the header's words where it has them, and otherwise by position.
func (l *EdgeList) findColumns(first row) {
	columns := filled(first)
	l.from, l.to = -1, -1
	if n := len(l.preamble); n > 0 && len(filled(l.preamble[n-1])) >= 2 && len(l.preamble[n-1].cells) == len(first.cells) {
		header := l.preamble[n-1]
		named := func(words []string) func(string) bool {
			return func(cell string) bool { return slices.Contains(words, headerWord(cell)) }
		}
		l.from, l.to = slices.IndexFunc(header.cells, named(sourceWords)), slices.IndexFunc(header.cells, named(targetWords))
		columns = filled(header)
		if ends := slices.DeleteFunc(filled(header), func(i int) bool { return !named(neutralWords)(header.cells[i]) }); len(ends) > 2 && headerWord(header.cells[ends[0]]) == "" {
			columns = ends[1:] // the first is the row's own id
		} else if len(ends) == 2 && l.from < 0 && l.to < 0 {
			columns = ends
		} else if len(ends) > 0 && l.from*l.to <= 0 && l.from != l.to {
			columns = ends[len(ends)-1:]
		}
	}
	columns = append(slices.DeleteFunc(columns, func(i int) bool { return i == l.from || i == l.to }), len(first.cells), len(first.cells)+1)
	for _, column := range []*int{&l.from, &l.to} {
		if *column < 0 {
			*column, columns = columns[0], columns[1:]
		}
	}
}

func (l *EdgeList) next() (edge, bool) {
	r, ok := l.rows.next()
	e := edge{line: r.line}
	if max(l.from, l.to) >= len(r.cells) || r.cells[l.from] == "" || r.cells[l.to] == "" {
		e.problem = fmt.Sprintf("%.60q does not have two ids", r.text)
		return e, ok
	}
	e.from, e.to = r.cells[l.from], r.cells[l.to]
	if l.numeric {
		for _, node := range []*string{&e.from, &e.to} {
			if digits := wholeNumber.FindStringSubmatch(*node); digits != nil {
				*node = digits[1]
			} else {
				e.problem = fmt.Sprintf("%.60q is not a whole number, as the other ids are", *node)
			}
		}
	}
	return e, ok
}
