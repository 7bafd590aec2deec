package backup

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/kith/kith/client"
	"github.com/kith/kith/internal/app"
	. "github.com/kith/kith/internal/kithtest"
	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/outbox"
	"github.com/kith/kith/repo/store"
)

// storedRows reads every table by itself, and not as a backup does, through a check's hold on the store.
func storedRows(t *testing.T, b Backend) map[string]store.Write {
	all := map[string]store.Write{}
	read := func(db store.Engine) store.Engine {
		for _, table := range store.Schemas() {
			for _, row := range rowsOf(t, db, table) {
				all[table.Spell(row.Key)] = row
			}
		}
		return db
	}
	Check(t, Err(app.Check(t.Context(), b.Config(t), app.Environment{Log: Log(t), WrapEngine: read}, Strictly(t))))
	return all
}

func requireSameRows(t *testing.T, got, want map[string]store.Write) {
	t.Helper()
	filled := map[*store.Schema]bool{outbox.Table: true}
	for name, row := range want {
		// A restored store has an identity of its own.
		if filled[row.Table] = true; row.Table.Name == "store_state" {
			continue
		}
		copied, found := got[name]
		if !found {
			t.Fatalf("%s was not restored", name)
		}
		Equal(t, "the row", spelt(copied), spelt(row))
		Equal(t, "the stamp of "+name, copied.Stamp, row.Stamp)
		if (copied.TTL == 0) != (row.TTL == 0) || (copied.TTL-row.TTL).Abs() > 5*time.Minute {
			t.Errorf("%s has a TTL of %v, and had %v", name, copied.TTL, row.TTL)
		}
	}
	Equal(t, "the number of rows", len(got), len(want))
	for _, table := range store.Schemas() {
		if !filled[table] {
			t.Errorf("%s is empty, so nothing shows that it is backed up: give it a row in Furnish", table.Name)
		}
	}
}

func TestAStoreMovesWithEveryRowFileAndToken(t *testing.T) {
	t.Parallel()
	EachEmpty(t, func(t *testing.T, to Backend) {
		t.Parallel()
		from, file, ctx := Embedded(t), filepath.Join(t.TempDir(), "kith.backup"), t.Context()
		back, files := Embedded(t), "and 5 media files"
		// On the servers the files move into S3, where a later backup leaves them.
		if cfg := to.Config(t); !cfg.Embedded() {
			back, files = back.WithS3(t), "stay in the bucket"
			for name, value := range back.Settings {
				if strings.HasPrefix(name, "KITH_S3_") {
					to = to.With(name, value)
				}
			}
		}
		// Under so low a limit, a slot is taken from the list's row and not from its queue.
		node := from.With("KITH_LIMITS_MUTES", "5").Start(t)
		people := node.Furnish(t)
		ada, bob := people[0], people[1]
		loggedOut := node.LogIn(t, client.NewSession{UserID: ada.ID})
		Check(t, loggedOut.LogOut(ctx))
		Must(node.Anyone.SignUp(ctx, client.NewUser{Username: "eve", Password: "correct horse"}))(t)
		node.Drain(t)
		answers := model.Map(people, func(p Person) map[string]string { return node.Answers(t, p) })
		Check(t, node.App.Repo.Park(ctx, outbox.Event{Kind: outbox.UserChanged, Subject: model.ID(ada.ID)}, errors.New("a bug")))
		node.Stop()

		says(t, from, kith("backup", file), 0, "and 5 media files")
		Equal(t, "who may read the file", Must(os.Stat(file))(t).Mode().Perm(), 0o600)
		says(t, to, kith("restore", file), 0, "and 5 media files")
		requireSameRows(t, storedRows(t, to), storedRows(t, from))
		says(t, to, kith("restore", file), 1, "the store has been used")

		node = to.Start(t)
		for i, p := range people {
			node.SameAnswers(t, p, answers[i])
		}
		Refused(t, Err(loggedOut.On(node.API).Me(ctx)), "unauthorized")
		Must(node.Anyone.LogIn(ctx, client.Credentials{Login: "eve", Password: "correct horse"}))(t)
		Refused(t, Err(node.Admin.CreateUser(ctx, client.NewUser{Username: "eve"})), "username_taken")

		// New changes beat the restored rows.
		ada, bob = ada.On(node.API), bob.On(node.API)
		Check(t, node.Admin.ReplayParked(ctx))
		node.Converse(t, ada, bob)
		Check(t, ada.Unfriend(ctx, people[2].ID))
		Equal(t, "friends", UserIDs(Must(ada.Friends().All(ctx))(t)), []client.ID{bob.ID})
		node.Drain(t)

		// And back, from a process that has left a post half-made.
		node.Faults.Inject(losing("posts_by_author"))
		Refused(t, Err(ada.Publish(ctx, client.Draft{Text: "Last words"})), "unavailable")
		says(t, to, kith("backup", file), 1, "Kith process")
		node.Stop()
		says(t, to, kith("backup", file), 0, files)
		says(t, back, kith("restore", file), 0, "Restored")
		node = back.Start(t)
		node.CheckClean(t)
		Equal(t, "the newest post", Must(bob.On(node.API).Timeline().All(ctx))(t)[0].Text, "Last words")
		node.SameAnswers(t, people[3], answers[3])
	})
}

func TestRowsExpireWhenTheyWouldHave(t *testing.T) {
	whole, _ := smallBackup(t)
	to, now := Embedded(t), model.Now()
	const later = 20 * model.Day
	env := app.Environment{Log: Log(t), Clock: func() model.Time { return now.Add(later) }}
	var sessions, timelines []store.Write
	Check(t, Err(app.Restore(t.Context(), to.Config(t), env, open(t, whole), func(string, int) {})))
	env.WrapEngine = func(db store.Engine) store.Engine {
		sessions, timelines = rowsOf(t, db, TableNamed(t, "sessions")), rowsOf(t, db, TableNamed(t, "timelines"))
		return db
	}
	Check(t, Err(app.Check(t.Context(), to.Config(t), env, Strictly(t))))
	Equal(t, "references, which last for two weeks", len(timelines), 0)
	Equal(t, "what is left of a session", sessions[0].TTL.Round(time.Hour), to.Config(t).Sessions.Lifetime-later)

	env = app.Environment{Log: Log(t), Clock: func() model.Time { return now.Add(-time.Hour) }}
	failsWith(t, Err(app.Restore(t.Context(), Embedded(t).Config(t), env, open(t, whole), func(string, int) {})), "set the clock")
}

func TestABackupThatLacksFilesSaysSoAndSparesTheOlderOne(t *testing.T) {
	b := Embedded(t)
	node := b.Start(t)
	node.Share(t, node.Person(t, "ada"), client.Friends)
	node.Stop()
	file := filepath.Join(t.TempDir(), "kith.backup")
	says(t, b, kith("backup", file), 0, "1 media files")
	says(t, b.With("KITH_MEDIA_DIR", t.TempDir()), kith("backup", file), 1, "lacks 1 files of posts", file+".incomplete")
	says(t, Embedded(t), kith("restore", file), 0, "1 media files")
}
