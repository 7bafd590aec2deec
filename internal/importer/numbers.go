package importer

import (
	"regexp"
	"strings"

	"golang.org/x/text/unicode/norm"
)

var (
	anyNumber = regexp.MustCompile(`^\d[\d.,' ]*([eE][+-]?\d+)?$`)
	// A whole number may have its thousands marked, and the zero decimals that spreadsheets add.
	wholeNumber = regexp.MustCompile(`^(\d+|[1-9]\d{0,2}(?:[.,' ]\d{3})+)(?:[.,]0{1,2})?$`)
	// 1.000 and 1,000 are one or a thousand, depending on the country.
	oneOrThousand = regexp.MustCompile(`^\d+[.,]000$`)
	groupMarks    = strings.NewReplacer(".", "", ",", "", "'", "", " ", "")
)

func isNumber(cell string) bool { return anyNumber.MatchString(norm.NFKC.String(cell)) }

// digitsOf returns the id that a cell spells, or what is wrong with it.
func digitsOf(cell string) (digits, problem string) {
	if strings.Trim(cell, "0123456789") == "" {
		return cell, ""
	}
	cell = norm.NFKC.String(cell)
	switch match := wholeNumber.FindStringSubmatch(cell); {
	case oneOrThousand.MatchString(cell):
		return "", "may have decimals or thousands: save the ids as plain digits"
	case match != nil:
		return groupMarks.Replace(match[1]), ""
	case isNumber(cell) && strings.ContainsAny(cell, "eE"):
		return "", "may have lost digits to its exponent: save the ids as plain digits"
	}
	return "", "is not a whole number, as the other ids are"
}
