package backup

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/kith/kith/client"
	. "github.com/kith/kith/internal/kithtest"
	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo"
	"github.com/kith/kith/repo/store"
)

// A damage befalls one row of a table that has each of the texts in where, with {ada} and the like
// for ids. The row is deleted or, if there is a column, stored with that changed.
type damage struct {
	table  string
	where  []string
	column string
	value  []byte
}

func in(table string, where ...string) damage { return damage{table: table, where: where} }

func (d damage) with(column string, value []byte) damage {
	d.column, d.value = column, value
	return d
}

// nobody is an id that nothing has.
var nobody = number(7)

var damages = map[repo.Flaw][]damage{
	repo.Missing: {
		in("users_by_username", "{bob}"), in("users_by_email", "{bob}"), in("users_by_phone", "{bob}"), in("users_by_external_id", "{bob}"),
		in("sessions_by_user", "{ada}"),
		in("friends", "user_id={bob}"), in("following", "user_id={dee}"), in("followers", "user_id={ada}"),
		in("friend_requests", `"request"`), in("friend_requests", `"requested"`),
		in("restrictions", `"block"`), in("restrictions", `"mute"`), in("restrictions", `"hide"`), in("restriction_hints", "{cy}"),
		in("slots", "{other_fan}/follow"), in("slot_queues", "{ada}/friend"),
		in("posts_by_author", "bucket=1,"), in("album", "{ada}"), in("media", "owner_id={ada}", "post_id={post}"),
		in("timelines", "user_id={cy}", "post_id={post}"), in("backdating"),
		in("likes_by_post", "{bob}"), in("comments_by_post", "{bob}"),
		in("dependents", `"like"`, "{bob}"), in("dependents", `"comment"`, "owner_id={bob}"), in("dependents", `"pair"`, "id={cy})"),
		in("buckets", "followers/{star}"), in("open_reports"), in("closed_reports"), in("dependents", `"report"`, "owner_id={cy}"), in("dependents", `"file"`),
		in("rooms_by_member", "user_id={ada}", `"ada_`), in("rooms_by_member", "user_id={bob}", `"dm:`), in("messages_by_sender", "{ada}", `"ada_`),
	},
	repo.Wrong: {
		in("users_by_username", "{bob}").with("user_id", nobody),
		in("sessions_by_user", "{ada}").with("device", text("another")),
		in("friends", "user_id={bob}").with("since", nobody), in("following", "user_id={dee}").with("since", nobody),
		in("followers", "user_id={ada}").with("since", nobody), in("friend_requests", `"requested"`).with("note", text("another")),
		in("restrictions", `"block"`).with("since", nobody),
		in("slots", "{fan}/follow").with("counted", number(0)),
		in("posts_by_author", "{ada}").with("published", nobody), in("album", "{ada}").with("published", nobody),
		in("media", "post_id={post}").with("post_id", number(0)), in("backdating").with("newest_author_id", nobody),
		in("likes_by_post", "{bob}").with("user_id", nobody), in("comments_by_post", "{bob}").with("user_id", nobody),
		in("buckets", "followers/{star}").with("open_rows", nobody),
		in("buckets", "likes_by_post/{post}", "open_rows=").with("open_rows", nobody),
		in("buckets", "comments_by_post/{post}", "open_rows=").with("guarded_rows", nobody),
		in("rooms_by_member", "user_id={ada}", `"ada_`).with("since_seq", nobody),
	},
	repo.Orphaned: {
		in("users_by_username", "{bob}").with("username", text("another")), in("users_by_email", "{bob}").with("email", text("another@example.com")),
		in("users_by_phone", "{bob}").with("phone", text("+14155550199")), in("users_by_external_id", "{bob}").with("external_id", text("another")),
		in("sessions_by_user", "{ada}").with("id", nobody),
		in("friends", "user_id={bob}").with("friend_id", nobody), in("following", "user_id={dee}").with("followed_id", nobody),
		in("followers", "user_id={ada}").with("follower_id", nobody), in("friend_requests", `"requested"`).with("other_id", nobody),
		in("restrictions", `"block"`).with("other_id", nobody),
		in("posts_by_author", "{ada}").with("post_id", nobody), in("album", "{ada}").with("post_id", nobody),
		in("likes_by_post", "{bob}").with("id", nobody), in("comments_by_post", "{bob}").with("id", nobody),
		in("rooms_by_member", "user_id={ada}", `"ada_`).with("room", text("another")), in("rooms_by_member", "user_id={ada}", `"dm:`).with("user_id", nobody),
	},
}

// underived are the tables whose rows follow from no others.
var underived = []string{
	"store_state", "leases", "outbox", "parked_events", "idempotency_keys", "challenges", "allowances", "dispatches", "dispatch_marks",
	"users", "sessions", "pairs", "circles", "posts", "likes", "comments", "marks", "pulled_authors", "uploads",
	"messages", "room_heads", "room_members", "read_marks", "chat_visits", "chat_guests", "reports",
	// These follow from what held at some time that has passed.
	"notifications", "second_degree",
}

func TestEveryTableIsCheckedOrHasNothingToBeCheckedAgainst(t *testing.T) {
	known := slices.Concat(underived, model.Map(damages[repo.Missing], func(d damage) string { return d.table }))
	for _, table := range store.Schemas() {
		if !slices.Contains(known, table.Name) {
			t.Errorf("%s: have `kith check` cover it and add it to damages, or add it to underived", table.Name)
		}
	}
}

// A workshop is a furnished store to be damaged.
type workshop struct {
	*Node
	t      *testing.T
	people []Person
	ids    *strings.Replacer
}

func newWorkshop(t *testing.T, b Backend) *workshop {
	// Past 1,000, followers have a stored count.
	var follows strings.Builder
	for fan := 1; fan <= 1001; fan++ {
		fmt.Fprintln(&follows, fan, 0)
	}
	b.LoadEdges(t, model.Follow, strings.NewReader(follows.String()))
	w := &workshop{Node: b.Start(t), t: t}
	w.people = w.Furnish(t)
	posts := Must(w.people[0].PostsBy(w.people[0].ID).All(t.Context()))(t)
	names := []string{"{post}", posts[len(posts)-1].ID.String()}
	everyone := append([]Person{w.LogIn(t, client.NewSession{ExternalID: "0"}), w.LogIn(t, client.NewSession{ExternalID: "1"}), w.LogIn(t, client.NewSession{ExternalID: "2"})}, w.people...)
	for i, name := range []string{"{star}", "{fan}", "{other_fan}", "{ada}", "{bob}", "{cy}", "{dee}"} {
		names = append(names, name, everyone[i].ID.String())
	}
	w.ids = strings.NewReplacer(names...)
	w.Drain(t)
	return w
}

func (w *workshop) find(d damage) store.Write {
	w.t.Helper()
	for _, row := range rowsOf(w.t, w.App.DB, TableNamed(w.t, d.table)) {
		if !slices.ContainsFunc(d.where, func(text string) bool { return !strings.Contains(spelt(row), w.ids.Replace(text)) }) {
			return row
		}
	}
	w.t.Fatalf("%s has no row with %q", d.table, d.where)
	return store.Write{}
}

// inflict returns the name of the damaged row.
func (w *workshop) inflict(d damage) string {
	w.t.Helper()
	row := withColumn(w.find(d), d.column, d.value)
	row.Delete = d.column == ""
	overwrite(w.t, w.App.DB, row)
	switch d.table {
	case "messages_by_sender":
		return w.ids.Replace("messages_by_sender(sender_id={ada}, room=")
	case "slot_queues":
		return w.ids.Replace(`slots(list="{ada}/friend")`)
	}
	return row.Table.Spell(row.Key)
}

// check takes the store to have no other writer, which spares a repair its wait.
func (w *workshop) check(repair bool) (found []repo.Difference) {
	w.t.Helper()
	report := Must(w.App.Check(w.t.Context(), repo.CheckOptions{
		Repair: repair, Alone: true, Scanned: func(string, int) {}, Found: func(d repo.Difference) { found = append(found, d) },
	}))(w.t)
	Equal(w.t, "rows that were not judged", report.UnderWay, 0)
	return found
}

func (w *workshop) requireFound(found []repo.Difference, flaw repo.Flaw, rows []string, repaired bool) {
	w.t.Helper()
	for _, row := range rows {
		if !slices.ContainsFunc(found, func(d repo.Difference) bool {
			return d.Flaw == flaw && strings.HasPrefix(d.Row, row) && d.Repaired == repaired
		}) {
			w.t.Errorf("%s is not reported as %s, with Repaired %t", row, flaw, repaired)
		}
	}
	if w.t.Failed() {
		w.t.Fatalf("the check found:\n%s", strings.Join(model.Map(found, repo.Difference.String), "\n"))
	}
}

func TestCheck(t *testing.T) {
	Each(t, func(t *testing.T, b Backend) {
		t.Parallel()
		w := newWorkshop(t, b)
		w.CheckClean(t)
		for _, test := range []struct {
			name string
			run  func(*workshop)
		}{
			{"finds and repairs each kind of damage", findsAndRepairs},
			{"has a repair reach the caches", reachesCaches},
			{"takes no change under way for damage", sparesChanges},
			{"names lost chat, which it can't repair", namesLostChat},
		} {
			t.Run(test.name, func(t *testing.T) {
				w.t = t
				test.run(w)
			})
		}
	})
}

func findsAndRepairs(w *workshop) {
	// Without their stamps, a repair leaves these as they were.
	copies := func() (all []string) {
		for _, table := range []string{
			"sessions_by_user", "friends", "following", "followers", "friend_requests", "restrictions", "restriction_hints",
			"posts_by_author", "album", "timelines", "likes_by_post", "comments_by_post", "dependents",
		} {
			all = append(all, model.Map(rowsOf(w.t, w.App.DB, TableNamed(w.t, table)), spelt)...)
		}
		return all
	}
	before := copies()
	for _, flaw := range []repo.Flaw{repo.Wrong, repo.Orphaned, repo.Missing} {
		rows := model.Map(damages[flaw], w.inflict)
		w.requireFound(w.check(false), flaw, rows, false)
		w.requireFound(w.check(true), flaw, rows, true)
		w.CheckClean(w.t)
		if !slices.Equal(copies(), before) {
			w.t.Fatalf("repairing the %s rows left the lists other than they were", flaw)
		}
	}
}

func reachesCaches(w *workshop) {
	t := w.t
	// Nothing about an imported user is cached before it is read.
	fan := w.LogIn(t, client.NewSession{ExternalID: "2"})
	w.inflict(in("following", "user_id="+fan.ID.String()))
	Equal(t, "the damaged count", Must(fan.Counts(t.Context(), fan.ID))(t).Following, 0)
	w.Drain(t)
	Equal(t, "repairs", len(w.check(true)), 1)
	Equal(t, "the repaired count", Must(fan.Counts(t.Context(), fan.ID))(t).Following, 1)
}

func sparesChanges(w *workshop) {
	t, ada, dee := w.t, w.people[0], w.people[3]
	check := func() repo.CheckReport {
		return Must(w.App.Check(t.Context(), Strictly(t)))(t)
	}
	w.Faults.Inject(losing("following"))
	Refused(t, ada.Follow(t.Context(), w.people[1].ID), "unavailable")
	Equal(t, "the check of a follow that is decided and not settled", check(), repo.CheckReport{UnderWay: 2})
	w.Faults.Inject(nil)

	busy, rest := context.WithCancel(t.Context())
	var writers errgroup.Group
	for _, p := range w.people[1:3] {
		writers.Go(func() (err error) {
			for ctx := t.Context(); err == nil && busy.Err() == nil; {
				var post client.Post
				if post, err = ada.Publish(ctx, client.Draft{Text: "Hello"}); err == nil {
					err = errors.Join(p.Like(ctx, post.ID), dee.Unfollow(ctx, ada.ID), Err(p.Comment(ctx, post.ID, "Nice", 0)), dee.Follow(ctx, ada.ID),
						Err(p.UpdateMe(ctx, client.Patch{Username: new(Unique("name"))})), p.Unlike(ctx, post.ID))
				}
			}
			return err
		})
	}
	check()
	rest()
	Check(t, writers.Wait())
	w.Drain(t)
	w.CheckClean(t)
}

func namesLostChat(w *workshop) {
	message := w.inflict(in("messages", `"ada_`, "seq=2)"))
	head := w.inflict(in("room_heads", `"ada_`).with("seq", number(3)))
	found := w.check(true)
	w.requireFound(found, repo.Missing, []string{message}, false)
	w.requireFound(found, repo.Wrong, []string{head}, false)
}

func TestTheCommandExitsWithOneWhileDifferencesAreLeft(t *testing.T) {
	t.Parallel()
	b := Embedded(t)
	says(t, b, kith("check"), 1, "there is no store in")
	b.LoadEdges(t, model.Friend, strings.NewReader("1 2\n"))
	node := b.Start(t)
	row := rowsOf(t, node.App.DB, TableNamed(t, "friends"))[0]
	row.Delete = true
	overwrite(t, node.App.DB, row)
	says(t, b, kith("check"), 1, "in use by another Kith process")
	node.Stop()

	difference := "missing " + row.Table.Spell(row.Key)
	says(t, b, kith("check"), 1, difference, "Differences: 1. Repaired: 0.", "--repair")
	says(t, b, kith("check", "--repair"), 0, "repaired: "+difference, "Differences: 1. Repaired: 1.")
	says(t, b, kith("check"), 0, "Differences: 0.")
}
