package repo

import (
	"context"

	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/cache"
	"github.com/kith/kith/repo/outbox"
	"github.com/kith/kith/repo/store"
)

var users = store.Conditional("users", func(c *store.Columns, u *model.User) {
	store.Int(c.Partition, "id", &u.ID)
	store.Text(c.Value, "username", &u.Username)
	store.Text(c.Value, "username_folded", &u.Names[model.Username])
	store.Text(c.Value, "email", &u.Names[model.Email])
	store.Text(c.Value, "phone", &u.Names[model.Phone])
	store.Text(c.Value, "external_id", &u.Names[model.ExternalID])
	store.Text(c.Value, "display_name", &u.DisplayName)
	store.Text(c.Value, "avatar_url", &u.AvatarURL)
	store.Text(c.Value, "bio", &u.Bio)
	store.Text(c.Value, "password_hash", &u.PasswordHash)
	store.Bool(c.Value, "email_verified", &u.EmailVerified)
	store.Bool(c.Value, "phone_verified", &u.PhoneVerified)
	store.Bool(c.Value, "findable_by_email", &u.FindableByEmail)
	store.Bool(c.Value, "findable_by_phone", &u.FindableByPhone)
	store.Int(c.Value, "visible_days", &u.VisibleDays)
	store.Int(c.Value, "session_epoch", &u.Epoch)
	store.Int(c.Value, "kept_session", &u.KeptSession)
	store.Bool(c.Value, "banned", &u.Banned)
	store.Text(c.Value, "ban_reason", &u.BanReason)
})

// cachedUsers leaves out the password hash, which only a login needs.
var cachedUsers = &cache.Kind[model.ID, model.User]{
	Key: userKey.of,
	Load: func(ctx context.Context, db store.Engine, ids []model.ID) ([]model.User, error) {
		rows, err := users.GetMany(ctx, db, model.Map(ids, func(id model.ID) model.User { return model.User{ID: id} }))
		for i := range rows {
			rows[i].PasswordHash = ""
		}
		return rows, err
	},
	Fields: users.Fields,
}

// User returns a user, without the password hash.
func (r *Repo) User(ctx context.Context, id model.ID) (*model.User, error) {
	return cachedUsers.Get(ctx, r.cache, id)
}

// Users is [Repo.User] for each id, in one batch.
func (r *Repo) Users(ctx context.Context, ids []model.ID) ([]*model.User, error) {
	return cachedUsers.GetMany(ctx, r.cache, ids)
}

// Credentials returns a user from the store, with the password hash.
func (r *Repo) Credentials(ctx context.Context, id model.ID) (model.User, error) {
	return users.Get(ctx, r.db, model.User{ID: id})
}

// EditUser creates, changes or empties a user. It refuses a name that another user holds.
func (r *Repo) EditUser(ctx context.Context, id model.ID, access Access, edit Edit[model.User]) (model.User, error) {
	var effect userEffect
	c := r.userChange(id, &effect)
	c.plan = func(before, after *model.User) plan {
		for kind, old := range before.Names {
			if name := after.Names[kind]; name != old {
				effect.names = appendName(appendName(effect.names, kind, old), kind, name)
			}
		}
		// Any other change may be a second try, and the first may have changed the profile.
		if before.Profile == after.Profile && before.Epoch != after.Epoch {
			effect.unseen = after.Revision
		}
		return plan{names: effect.names}
	}
	c.reserve = r.claimNames
	return c.run(ctx, r, access, edit)
}

// A userEffect is what settling a user needs to know besides the row.
type userEffect struct {
	// names are those that were touched, which the row may no longer show.
	names []model.Name
	// unseen is a revision that only ends sessions, as each login may, and so outdates no roster.
	unseen model.Revision
}

func (r *Repo) userChange(id model.ID, effect *userEffect) change[model.User] {
	return change[model.User]{
		table: users,
		key:   model.User{ID: id},
		event: outbox.Event{Kind: outbox.UserChanged, Subject: id},
		settle: func(ctx context.Context, user *model.User) error {
			if err := r.settleAccount(ctx, user, effect.names); err != nil || user.Revision == effect.unseen {
				return err
			}
			return r.outdateRosters(ctx, id)
		},
	}
}

// settleAccount releases the touched names that a user does not hold, and outdates their entries.
func (r *Repo) settleAccount(ctx context.Context, user *model.User, touched []model.Name) error {
	stale := []cache.Key{userKey.of(user.ID)}
	for _, name := range touched {
		if err := r.releaseName(ctx, name, user); err != nil {
			return err
		}
		stale = append(stale, cachedNames.Key(name))
	}
	for kind, value := range user.Names {
		if value != "" {
			stale = append(stale, cachedNames.Key(model.Name{Kind: model.NameKind(kind), Value: value}))
		}
	}
	return r.cache.Invalidate(ctx, stale)
}
