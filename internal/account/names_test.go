package account

import (
	"errors"
	"strings"
	"testing"

	"github.com/kith/kith/internal/model"
)

func TestSpellingsOfANameShareOneForm(t *testing.T) {
	for _, c := range []struct {
		kind      model.NameKind
		region    string
		want      string
		spellings []string
	}{
		{model.Username, "", "ada_1", []string{"Ada_1", " ADA_1 ", "Ａｄａ＿１"}},
		{model.Username, "", "zoë", []string{"Zoë", "ZOE\u0308"}},
		{model.Username, "", "_zoë.", []string{"_Zoë."}},
		{model.Username, "", "2024年", []string{"２０２４年"}},
		{model.Username, "", "strasse", []string{"Straße", "STRASSE"}},
		{model.Username, "", "οδυσσευσ", []string{"ΟΔΥΣΣΕΥΣ", "οδυσσευς"}},
		{model.Username, "", strings.Repeat("ss", 64), []string{strings.Repeat("ß", 64)}},
		{model.Username, "", "שלום", []string{"שלום"}},
		{model.Username, "", "अनिल", []string{"अनिल"}},
		{model.Email, "", "ada+kith@example.com", []string{" Ada+Kith@Example.COM"}},
		{model.Email, "", "zoë@example.com", []string{"ZOE\u0308@example.com"}},
		{model.Phone, "", "+14155550100", []string{"+1 (415) 555-0100", "001 415 555 0100", "+1.415.555.0100"}},
		{model.Phone, "GB", "+442079460000", []string{"020 7946 0000", "0044 20 7946 0000", "+44 (0)20 7946 0000"}},
		{model.ExternalID, "", "Ab|7", []string{" Ab|7 "}},
	} {
		for _, spelling := range c.spellings {
			if got, err := Normalise(c.kind, spelling, c.region); got != c.want || err != nil {
				t.Errorf("the %s %q: got %q and %v, want %q", c.kind, spelling, got, err, c.want)
			}
			if got := kindOfLogin(spelling); got != c.kind && c.kind != model.ExternalID {
				t.Errorf("the login %q is taken for a %s, not a %s", spelling, got, c.kind)
			}
		}
	}
}

func TestMalformedNamesAreRefused(t *testing.T) {
	for kind, names := range map[model.NameKind][]string{
		model.Username: {
			"", " ", "12345", "+1415", "_.-", "ada@home", "ada lovelace", "ada/1", "a\x00b", "\xff", "ada😀",
			"a\u200bda", "a\u200dda", "\u202eada", "adaשלום", "1שלום", "1\u0345", strings.Repeat("a", 65),
		},
		model.Email:      {"ada", "@example.com", "Ada <ada@example.com>", "a@b.c, d@e.f", strings.Repeat("a", 250) + "@example.com"},
		model.Phone:      {"415 555 0100", "+1 555 0100", "+999 1234567", "phone"},
		model.ExternalID: {" ", "a\nb", strings.Repeat("7", 255)},
	} {
		for _, name := range names {
			if got, err := Normalise(kind, name, ""); !errors.Is(err, model.Invalid) {
				t.Errorf("the %s %q: got %q and %v, want a refusal", kind, name, got, err)
			}
		}
	}
}
