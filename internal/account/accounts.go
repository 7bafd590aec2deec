// Package account owns sign-up, names, passwords, sessions and profiles.
package account

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo"
	"github.com/kith/kith/repo/cache"
)

// Options are the settings of accounts.
type Options struct {
	SessionLifetime time.Duration
	// SingleDevice makes each login end the user's other sessions.
	SingleDevice bool
	// PhoneRegion is explained at [Normalise].
	PhoneRegion string
}

// Accounts are all the users of a deployment.
type Accounts struct {
	Options
	repo     *repo.Repo
	hasher   *Hasher
	throttle throttle
}

// New returns the accounts in r. Without counters, nothing is throttled.
func New(r *repo.Repo, hasher *Hasher, counters cache.Counters, options Options) *Accounts {
	return &Accounts{options, r, hasher, throttle{counters}}
}

// An Application is what a new account starts with.
type Application struct {
	// Names are as they were typed. Only the username is required.
	Names       model.Names
	DisplayName string
	Password    string
	// Vouched is set when the app's own server applies: then the password may be left out, and the
	// contacts count as verified.
	Vouched bool
}

// Row checks an application, and returns the user that it describes, without an id or a password.
func (a Application) Row(phoneRegion string) (model.User, error) {
	u := model.User{Profile: model.Profile{DisplayName: a.DisplayName}, FindableByEmail: true, FindableByPhone: true, Epoch: 1}
	for kind, name := range a.Names {
		if err := setName(&u, model.NameKind(kind), name, phoneRegion); err != nil {
			return u, err
		}
	}
	u.DisplayName = cmp.Or(u.DisplayName, u.Username)
	u.EmailVerified = a.Vouched && u.Names[model.Email] != ""
	u.PhoneVerified = a.Vouched && u.Names[model.Phone] != ""
	return u, checkProfile(&u)
}

// setName changes one name, or removes it if it is empty. A changed contact is unverified.
func setName(u *model.User, kind model.NameKind, typed, phoneRegion string) (err error) {
	var name string
	if typed != "" || kind == model.Username {
		if name, err = Normalise(kind, typed, phoneRegion); err != nil {
			return err
		}
	}
	switch same := name == u.Names[kind]; kind {
	case model.Username:
		u.Username = norm.NFC.String(strings.TrimSpace(typed))
	case model.Email:
		u.EmailVerified = u.EmailVerified && same
	case model.Phone:
		u.PhoneVerified = u.PhoneVerified && same
	}
	u.Names[kind] = name
	return nil
}

// SignUp makes an account.
func (a *Accounts) SignUp(ctx context.Context, application Application) (*model.User, error) {
	user, err := application.Row(a.PhoneRegion)
	if err != nil {
		return nil, err
	}
	if application.Password != "" || !application.Vouched {
		if user.PasswordHash, err = a.hasher.hash(ctx, application.Password); err != nil {
			return nil, err
		}
	}
	if user.ID, _, err = a.repo.OperationID(ctx); err != nil {
		return nil, err
	}
	user, err = a.repo.EditUser(ctx, user.ID, repo.Grants, func(row *model.User, _ model.Time) error {
		// An earlier try may have made the account.
		if row.Exists() || row.Deleted() {
			return nil
		}
		user.Revision = row.Revision
		*row = user
		return a.checkFree(ctx, row)
	})
	if err != nil {
		return nil, err
	}
	return existing(&user)
}

// checkFree refuses most duplicates before anything is written. Claiming the names checks for real.
func (a *Accounts) checkFree(ctx context.Context, applicant *model.User) error {
	for kind, value := range applicant.Names {
		if value == "" {
			continue
		}
		holder, err := a.repo.StoredHolder(ctx, model.Name{Kind: model.NameKind(kind), Value: value})
		if err != nil {
			return err
		}
		if holder.Exists() && holder.ID != applicant.ID {
			return model.NameKind(kind).Taken()
		}
	}
	return nil
}

func existing(user *model.User) (*model.User, error) {
	if !user.Exists() {
		return nil, model.NotFound.Errorf("there is no such user")
	}
	return user, nil
}

// User returns a user who exists.
func (a *Accounts) User(ctx context.Context, id model.ID) (*model.User, error) {
	user, err := a.repo.User(ctx, id)
	if err != nil {
		return nil, err
	}
	return existing(user)
}

// Users returns those of the users who exist, in order.
func (a *Accounts) Users(ctx context.Context, ids []model.ID) ([]*model.User, error) {
	users, err := a.repo.Users(ctx, ids)
	return slices.DeleteFunc(users, func(u *model.User) bool { return !u.Exists() }), err
}

// Named returns the user who holds a name, in any spelling.
func (a *Accounts) Named(ctx context.Context, kind model.NameKind, typed string) (*model.User, error) {
	name, err := Normalise(kind, typed, a.PhoneRegion)
	if err != nil {
		return existing(&model.User{})
	}
	user, err := a.repo.UserByName(ctx, model.Name{Kind: kind, Value: name})
	if err != nil {
		return nil, err
	}
	return existing(user)
}

// Delete ends an account's access and frees its names at once. The workers erase the rest.
func (a *Accounts) Delete(ctx context.Context, id model.ID) error {
	_, err := a.edit(ctx, id, func(u *model.User) error {
		*u = model.User{Revision: u.Revision, ID: id, Epoch: u.Epoch + 1}
		return nil
	})
	return err
}

// edit changes the account of a caller, who was authenticated but may have been deleted since. Any
// such change may take access away, if only by fewer visible days or ways to be found.
func (a *Accounts) edit(ctx context.Context, id model.ID, edit func(*model.User) error) (*model.User, error) {
	user, err := a.repo.EditUser(ctx, id, repo.Revokes, func(u *model.User, _ model.Time) error {
		if !u.Exists() {
			return errLoggedOut
		}
		return edit(u)
	})
	return &user, err
}
