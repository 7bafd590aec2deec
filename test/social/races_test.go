package social

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/kith/kith/client"
	. "github.com/kith/kith/internal/kithtest"
	"github.com/kith/kith/internal/model"
)

// An arena is where calls race: two api processes on the real servers, or the one embedded node.
type arena struct {
	// Node is the worker and the witness. On the real servers, no racing call goes to it.
	*Node
	apis [2]API
}

const racers, freeSlots = 50, 10

// follows is enough for the first slots to be taken without a conditional write.
const follows = 80

func TestRaces(t *testing.T) {
	Each(t, func(t *testing.T, b Backend) {
		b = b.With("KITH_LIMITS_FRIENDS", "12", "KITH_LIMITS_FOLLOWS", strconv.Itoa(follows), "KITH_LIMITS_CIRCLES", "3")
		a := arena{Node: b.Start(t)}
		for i := range a.apis {
			if cfg := b.Config(t); cfg.Embedded() {
				a.apis[i] = a.API
			} else {
				a.apis[i] = b.Serve(t, "api").API
			}
		}
		t.Run("sign-ups for one name give one account and leak no claim", a.signUps)
		t.Run("renames to one name leave the losers their own", a.renames)
		t.Run("accepts fill exactly the free slots", a.accepts)
		t.Run("follows and circles stop at their limits", a.limits)
		t.Run("an accept and its rival leave two sides or none", a.acceptAndRival)
		t.Run("tries with one idempotency key make one account", a.retries)
	})
}

func (a arena) signUps(t *testing.T) {
	for taken, share := range map[string]func(user, from *client.NewUser){
		"username_taken": func(user, from *client.NewUser) { user.Username = strings.ToUpper(from.Username) },
		"email_taken":    func(user, from *client.NewUser) { user.Email = strings.ToUpper(from.Email) },
		"phone_taken":    func(user, from *client.NewUser) { user.Phone = from.Phone },
	} {
		users := make([]client.NewUser, racers)
		var names []string
		for i := range users {
			users[i] = applicant("racer")
			names = append(names, users[i].Username, users[i].Phone)
			share(&users[i], &users[0])
		}
		codes := together(t, racers, func(i int) error {
			return Err(a.apis[i%2].Anyone.Once(names[2*i]).SignUp(t.Context(), users[i]))
		})
		Equal(t, "the answers", tally(codes), map[string]int{"": 1, taken: racers - 1})
		a.Drain(t)
		Equal(t, "the rows with any racer's names", tablesHolding(t, a.Node, names...), []string{"users", "users_by_email", "users_by_phone", "users_by_username"})
		winner := users[slices.Index(codes, "")]
		for _, login := range []string{winner.Username, winner.Email, winner.Phone} {
			Check(t, tryLogIn(t, a.Anyone, login, password))
		}
	}
}

func (a arena) renames(t *testing.T) {
	people, prize := crowd(t, a.API, 10), Unique("prize")
	codes := together(t, len(people), func(i int) error {
		return Err(people[i].On(a.apis[i%2]).UpdateMe(t.Context(), client.Patch{Username: &prize}))
	})
	Equal(t, "the answers", tally(codes), map[string]int{"": 1, "username_taken": len(people) - 1})
	a.Drain(t)
	people[slices.Index(codes, "")].Name = prize
	for _, p := range people {
		Equal(t, "the holder of "+p.Name, a.LogIn(t, client.NewSession{Username: p.Name}).ID, p.ID)
	}
}

func (a arena) accepts(t *testing.T) {
	host, old, guests := a.Person(t, "host"), crowd(t, a.API, 2), crowd(t, a.API, racers)
	Befriend(t, host, old...)
	Equal(t, "the requests", tally(together(t, racers, func(i int) error {
		return guests[i].On(a.apis[i%2]).Once("ask").Request(t.Context(), host.ID, "")
	})), map[string]int{"": racers})

	codes := together(t, racers, func(i int) error { return host.On(a.apis[i%2]).Accept(t.Context(), guests[i].ID) })
	Equal(t, "the accepts", tally(codes), map[string]int{"": freeSlots, "friend_limit": racers - freeSlots})
	a.Drain(t)
	friends := idsOf(old...)
	for i, guest := range guests {
		var want []client.ID
		if codes[i] == "" {
			friends, want = append(friends, guest.ID), idsOf(host)
		}
		Equal(t, "a guest's friends", listed(t, guest.Friends()), want)
	}
	Equal(t, "the host's friends", listed(t, host.Friends()), friends)
	Equal(t, "requests still pending", len(Must(host.Incoming().All(t.Context()))(t)), racers-freeSlots)

	// No refused accept has kept a slot.
	Check(t, host.Unfriend(t.Context(), old[0].ID))
	Check(t, host.Accept(t.Context(), guests[slices.Index(codes, "friend_limit")].ID))
}

func (a arena) limits(t *testing.T) {
	fan, stars := a.Person(t, "fan"), crowd(t, a.API, follows+freeSlots)
	codes := together(t, len(stars), func(i int) error { return fan.On(a.apis[i%2]).Follow(t.Context(), stars[i].ID) })
	Equal(t, "the follows", tally(codes), map[string]int{"": follows, "follow_limit": freeSlots})

	codes = together(t, 8, func(i int) error { return Err(fan.On(a.apis[i%2]).CreateCircle(t.Context(), "circle")) })
	if kept := len(Must(fan.Circles().All(t.Context()))(t)); kept > 3 || kept != tally(codes)[""] {
		t.Fatalf("%d circles are kept, after the answers %v", kept, tally(codes))
	}
}

func (a arena) acceptAndRival(t *testing.T) {
	const rounds = 12
	for _, rival := range []string{"block", "unfriend", "withdraw", "delete the account"} {
		askers, asked := crowd(t, a.API, rounds), crowd(t, a.API, rounds)
		for i := range rounds {
			Check(t, askers[i].Request(t.Context(), asked[i].ID, ""))
		}
		codes := together(t, 2*rounds, func(call int) error {
			i := call / 2
			if call%2 == 0 {
				return asked[i].On(a.apis[0]).Accept(t.Context(), askers[i].ID)
			}
			// An accept takes longer to decide, so each round's rival dawdles more than the last.
			asker := askers[i].On(a.apis[1])
			for range i * i / 3 {
				if _, err := asker.Outgoing().All(t.Context()); err != nil {
					return err
				}
			}
			if rival == "delete the account" {
				return asker.DeleteMe(t.Context())
			}
			return operations[rival].call(asker.Client, t.Context(), asked[i].ID)
		})
		a.Drain(t)
		t.Logf("against %s: %v", rival, tally(codes))

		for i := range rounds {
			accepted, rivalDone := codes[2*i] == "", codes[2*i+1] == ""
			if !rivalDone && rival != "unfriend" || !accepted && (rival == "unfriend" || codes[2*i] != "request_not_found") {
				t.Fatalf("against %s, the answers were %q", rival, codes[2*i:2*i+2])
			}
			want := rival == "withdraw" && accepted || rival == "unfriend" && !rivalDone
			// The stored lists are read, since the API would hide a deleted user's side.
			sides := []model.ID{model.ID(askers[i].ID), model.ID(asked[i].ID)}
			for tie, want := range map[model.Tie]bool{model.Friend: want, model.Request: false, model.Requested: false} {
				lists := Must(a.App.Repo.StoredEdges(t.Context(), sides, tie))(t)
				Equal(t, tie.String()+" on each side, against "+rival, [2]bool{lists[0].Has(sides[1]), lists[1].Has(sides[0])}, [2]bool{want, want})
			}
			for _, api := range a.apis {
				Eventually(t, "each process to agree", func() bool { return slices.Contains(listed(t, asked[i].On(api).Friends()), askers[i].ID) == want })
			}
		}
	}
}

func (a arena) retries(t *testing.T) {
	user, made := applicant("eager"), make([]client.ID, 8)
	codes := together(t, len(made), func(i int) error {
		me, err := a.apis[i%2].Anyone.Once(user.Username).SignUp(t.Context(), user)
		made[i] = me.ID
		return err
	})
	Equal(t, "the answers", tally(codes), map[string]int{"": len(made)})
	Equal(t, "the accounts", slices.Compact(made), idsOf(a.LogIn(t, client.NewSession{Username: user.Username})))
}
