package system

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/kith/kith/client"
	. "github.com/kith/kith/internal/kithtest"
	"github.com/kith/kith/internal/model"
)

func file(t *testing.T, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	Check(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func succeed(t *testing.T, b Backend, args ...string) string {
	t.Helper()
	output, code := b.Run(t, "kith", args...)
	Equal(t, "the exit code after "+output, code, 0)
	return output
}

func usernames(users []client.User) []string {
	return slices.Sorted(slices.Values(model.Map(users, func(u client.User) string { return u.Username })))
}

func TestImportIsTheSameOnAFreshStoreAndOneThatHasServed(t *testing.T) {
	for _, served := range []bool{false, true} {
		t.Run(fmt.Sprint("served=", served), func(t *testing.T) {
			EachEmpty(t, func(t *testing.T, b Backend) {
				b, ctx := b.With("KITH_LIMITS_FRIENDS", "2"), t.Context()
				if served {
					b.Start(t).Stop()
				}
				friends := file(t, "friends.csv", "source,target\n1,2\n3,3\n1,4\n2,1\nfive\n")
				contains(t, succeed(t, b, "import", "friends", friends),
					"Imported 2 friendships and 4 new users", "Skipped 1: self-loop, at line 3", "Skipped 1: duplicate", "Skipped 1: bad line\n  line 6: \"five\"")
				contains(t, succeed(t, b, "import", "friends", friends), "Imported 0 friendships and 0 new users", "Skipped 3: duplicate")
				contains(t, succeed(t, b, "import", "friends", file(t, "more.txt", "3 1\n")), "Skipped 1: over the limit, at line 1")

				var zipped bytes.Buffer
				zipper := gzip.NewWriter(&zipped)
				Must(zipper.Write([]byte("2 1\n3 1\n1 2\n")))(t)
				Check(t, zipper.Close())
				contains(t, succeed(t, b, "import", "follows", file(t, "follows.txt.gz", zipped.String())), "Imported 3 follows and 0 new users")

				kith := b.Start(t)
				one, three := kith.LogIn(t, client.NewSession{ExternalID: "1"}), kith.LogIn(t, client.NewSession{Username: "u3"})
				Equal(t, "friends", usernames(Must(one.Friends().All(ctx))(t)), []string{"u2", "u4"})
				Equal(t, "followers", usernames(Must(one.Followers(one.ID).All(ctx))(t)), []string{"u2", "u3"})
				Equal(t, "counts", Must(one.Counts(ctx, one.ID))(t), client.Counts{Following: 1, Followers: 2})
				Equal(t, "the badge", Must(one.Badge(ctx))(t), client.Badge{})

				// What was loaded obeys the same rules as anything else.
				Refused(t, Err(kith.Admin.CreateUser(ctx, client.NewUser{Username: "U1"})), "username_taken")
				Refused(t, three.Request(ctx, one.ID, ""), "friend_limit")
				Check(t, one.Unfriend(ctx, Must(one.Friends().All(ctx))(t)[0].ID))
				Befriend(t, three, one)
				Equal(t, "friends afterwards", len(Must(one.Friends().All(ctx))(t)), 2)
			})
		})
	}
}

func TestAKilledImportKeepsServicesOutUntilItIsRunAgain(t *testing.T) {
	EachEmpty(t, func(t *testing.T, b Backend) {
		const nodes, reach = 1000, 14
		var ring strings.Builder
		for i := range nodes * reach {
			fmt.Fprintf(&ring, "%d %d %s\n", i/reach, (i/reach+1+i%reach)%nodes, strings.Repeat("x", 100))
		}
		// A pipe holds little, so once this is written, all but the end of it has been read.
		pipe := filepath.Join(t.TempDir(), "edges")
		Check(t, syscall.Mkfifo(pipe, 0o600))
		killed := b.Spawn(t, "kith", "import", "friends", pipe)
		writer := Must(os.OpenFile(pipe, os.O_WRONLY, 0))(t)
		defer writer.Close()
		Must(writer.WriteString(ring.String()))(t)
		killed.Kill()

		output, code := b.Run(t, "kith", "serve")
		Equal(t, "the exit code of serve", code, 1)
		contains(t, output, "run it again")
		contains(t, succeed(t, b, "import", "friends", file(t, "edges", ring.String())), "duplicate")

		kith := b.Start(t)
		for node := 0; node < nodes; node += 37 {
			p := kith.LogIn(t, client.NewSession{ExternalID: fmt.Sprint(node)})
			Equal(t, "friends of "+p.Name, len(Must(p.Friends().All(t.Context()))(t)), 2*reach)
		}
	})
}
