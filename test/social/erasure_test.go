package social

import (
	"bytes"
	"context"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/kith/kith/client"
	. "github.com/kith/kith/internal/kithtest"
	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/outbox"
	"github.com/kith/kith/repo/store"
	"github.com/kith/kith/repo/store/storefault"
)

// A life is a user who has left data of every kind. Whoever adds a kind adds it to [newLife].
type life struct {
	Person
	user client.NewUser
	// mark is in the user's names, and in all that they wrote.
	mark   string
	others []Person
	// theirs is a friend's post, which the user liked and commented on.
	theirs client.ID
}

func newLife(t *testing.T, kith *Node) life {
	ctx, user := t.Context(), applicant("leaver")
	user.ExternalID, user.DisplayName = user.Username, user.Username
	mark := user.Username
	p := kith.LogIn(t, client.NewSession{UserID: Must(kith.Admin.CreateUser(ctx, user))(t).ID, Device: mark})
	others := crowd(t, kith.API, 5)
	friend, asker, asked, blocked, blocker := others[0], others[1], others[2], others[3], others[4]
	Befriend(t, p, friend)

	photo := []byte("\x89PNG\r\n\x1a\n" + mark)
	media := Must(p.Upload(ctx, "image/png", int64(len(photo)), bytes.NewReader(photo)))(t)
	own := Must(p.Publish(ctx, client.Draft{Text: mark, Media: []client.ID{media}}))(t).ID
	theirs := Must(friend.Publish(ctx, client.Draft{Text: "stays"}))(t).ID
	for _, err := range []error{
		Err(p.UpdateMe(ctx, client.Patch{Bio: &mark, AvatarURL: new("https://example.com/" + mark)})),
		Err(p.Once("key").CreateCircle(ctx, mark, friend.ID)),
		p.Like(ctx, theirs), Err(p.Comment(ctx, theirs, mark, 0)), Err(friend.Comment(ctx, own, mark, 0)),
		p.Follow(ctx, friend.ID), friend.Follow(ctx, p.ID), asker.Request(ctx, p.ID, mark), p.Request(ctx, asked.ID, mark),
		p.Block(ctx, blocked.ID), p.Mute(ctx, asker.ID), p.Hide(ctx, asked.ID), blocker.Block(ctx, p.ID), blocked.Mute(ctx, p.ID), asker.Hide(ctx, p.ID),
	} {
		Check(t, err)
	}
	kith.Drain(t)
	Equal(t, "the tables with the user's text", slices.Compact(tablesHolding(t, kith, mark)), []string{
		"circles", "comments", "friend_requests", "pairs", "posts", "sessions", "sessions_by_user",
		"users", "users_by_email", "users_by_external_id", "users_by_username",
	})
	return life{p, user, mark, others, theirs}
}

func (l life) checkGone(t *testing.T, kith *Node) {
	t.Helper()
	ctx, friend := t.Context(), l.others[0].On(kith.API)
	Equal(t, "the session", live(t, l.On(kith.API).Client), []bool{false})
	Refused(t, tryLogIn(t, kith.Anyone, l.user.Email, password), "bad_credentials")
	Refused(t, Err(friend.User(ctx, l.ID)), "not_found")
	Equal(t, "friends", listed(t, friend.Friends()), nil)
	Equal(t, "followers", listed(t, friend.Followers(friend.ID)), nil)
	Equal(t, "likes", listed(t, friend.Likes(l.theirs)), nil)
	Equal(t, "comments", Must(friend.Comments(l.theirs).All(ctx))(t), nil)
	Equal(t, "the timeline", PostIDs(Must(friend.Timeline().All(ctx))(t)), []client.ID{l.theirs})
}

func (l life) checkErased(t *testing.T, kith *Node, b Backend) {
	t.Helper()
	kith.Drain(t)
	l.checkGone(t, kith)
	Equal(t, "the tables with the user's names or text", tablesHolding(t, kith, l.mark, l.user.Phone), nil)
	lists := []string{"friends", "following", "followers", "friend_requests", "restrictions", "likes_by_post", "comments_by_post", "posts_by_author", "album", "circles", "sessions"}
	withID := tablesHolding(t, kith, string(store.AppendInt(nil, int64(l.ID))))
	Equal(t, "the lists with the user's id", slices.DeleteFunc(withID, func(table string) bool { return !slices.Contains(lists, table) }), nil)
	friend := l.others[0].On(kith.API)
	Equal(t, "the friend's counts", Must(friend.Counts(t.Context(), friend.ID))(t), client.Counts{})
	Check(t, filepath.WalkDir(filepath.Join(b.Settings["KITH_DATA"], "media"), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			t.Errorf("the file %s is left", path)
		}
		return err
	}))
	Must(kith.Admin.CreateUser(t.Context(), l.user))(t)
}

func TestDeletingAnAccountEndsItAtOnceAndThenErasesIt(t *testing.T) {
	Each(t, func(t *testing.T, b Backend) {
		kith := b.Start(t)
		l := newLife(t, kith)
		release := kith.HoldEvents()
		Check(t, l.DeleteMe(t.Context()))
		l.checkGone(t, kith)
		release()
		l.checkErased(t, kith, b)
	})
}

func TestAnotherProcessFinishesAnErasureThatWasCutShort(t *testing.T) {
	Each(t, func(t *testing.T, b Backend) {
		kith := b.Start(t)
		l := newLife(t, kith)
		// The worker gets through the edges and the post, and stops for good at the first comment.
		var cut atomic.Bool
		var stopWorker atomic.Pointer[context.CancelFunc]
		kith.Intercept(func(ctx context.Context, events []outbox.Event, handle outbox.Handler) error {
			if cut.Load() {
				return context.Canceled
			}
			ctx, stop := context.WithCancel(ctx)
			defer stop()
			if slices.ContainsFunc(events, func(e outbox.Event) bool { return e.Kind == outbox.EraseUser }) {
				stopWorker.Store(&stop)
			}
			return handle(ctx, events)
		})
		kith.Faults.Inject(func(writes []store.Write) storefault.Fault {
			if stop := stopWorker.Load(); stop != nil && writes[0].Table.Name == "comments" {
				cut.Store(true)
				(*stop)()
				return storefault.Lost
			}
			return storefault.None
		})
		Check(t, l.DeleteMe(t.Context()))
		Eventually(t, "the erasure to be cut short", cut.Load)
		if left := tablesHolding(t, kith, l.mark); !slices.Contains(left, "circles") || slices.Contains(left, "friend_requests") {
			t.Fatalf("the erasure did not stop half-way: %s are left", strings.Join(left, ", "))
		}
		kith.Stop()
		l.checkErased(t, b.Start(t), b)
	})
}

// Each write was admitted before the deletion, and lands after the erasure has passed.
func TestAWriteThatAnErasureOvertakesIsErasedToo(t *testing.T) {
	Each(t, func(t *testing.T, b Backend) {
		kith, ctx := b.Start(t), t.Context()
		other := kith.Person(t, "other")
		for table, write := range map[string]func(p Person) error{
			"circles": func(p Person) error { return Err(p.CreateCircle(ctx, p.Name)) },
			"sessions": func(p Person) error {
				return Err(kith.Admin.CreateSession(ctx, client.NewSession{UserID: p.ID, Device: p.Name}))
			},
			"pairs": func(p Person) error { return p.Request(ctx, other.ID, p.Name) },
		} {
			p := kith.Person(t, "leaver")
			kith.Drain(t)
			Check(t, overtake(t, kith, table, func() error { return write(p) }, func() {
				Check(t, p.DeleteMe(ctx))
				Eventually(t, "the erasure to reach the sessions", func() bool {
					return len(Must(kith.App.Repo.Sessions(ctx, model.ID(p.ID), model.MaxID, 1))(t)) == 0
				})
			}))
			kith.Drain(t)
			Equal(t, "the tables with the user's text", tablesHolding(t, kith, p.Name), nil)
		}
	})
}
