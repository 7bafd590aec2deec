package account

import (
	"context"

	"github.com/kith/kith/internal/model"
)

// A Match is a user found by a contact, which is given as it was typed.
type Match struct {
	Contact string
	User    *model.User
}

// Lookup finds the users behind an address book: those who verified the contact and are findable
// by it. Entries that are not addresses or numbers at all, as address books have, match nobody.
func (a *Accounts) Lookup(ctx context.Context, caller model.ID, emails, phones []string) ([]Match, error) {
	if err := a.throttle.spend(ctx, contactsPerUser, caller.String(), len(emails)+len(phones)); err != nil {
		return nil, err
	}
	byEmail, err := a.match(ctx, model.Email, emails, func(u *model.User) bool { return u.EmailVerified && u.FindableByEmail })
	if err != nil {
		return nil, err
	}
	byPhone, err := a.match(ctx, model.Phone, phones, func(u *model.User) bool { return u.PhoneVerified && u.FindableByPhone })
	return append(byEmail, byPhone...), err
}

func (a *Accounts) match(ctx context.Context, kind model.NameKind, contacts []string, findable func(*model.User) bool) ([]Match, error) {
	var typed, names []string
	for _, contact := range contacts {
		if name, err := Normalise(kind, contact, a.PhoneRegion); err == nil {
			typed, names = append(typed, contact), append(names, name)
		}
	}
	holders, err := a.repo.UsersByName(ctx, kind, names...)
	var matches []Match
	for i, user := range holders {
		if findable(user) {
			matches = append(matches, Match{typed[i], user})
		}
	}
	return matches, err
}
