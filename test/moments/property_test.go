package moments

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/kith/kith/client"
	. "github.com/kith/kith/internal/kithtest"
	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/outbox"
)

// To search further: go test -run Model ./test/moments -rapid.seed=0 -rapid.checks=200
func TestEveryReadAgreesWithTheModel(t *testing.T) {
	given := map[string]bool{}
	flag.Visit(func(f *flag.Flag) { given[f.Name] = true })
	for i, pullAbove := range []string{"1", "10000"} {
		t.Run("pull above "+pullAbove, func(t *testing.T) {
			EachEmpty(t, func(t *testing.T, b Backend) {
				games := map[bool]string{true: "4", false: "1"}[b.Settings["KITH_CASSANDRA_HOSTS"] == ""]
				for name, value := range map[string]string{"rapid.seed": fmt.Sprint(100*i + 1), "rapid.checks": games, "rapid.nofailfile": "true"} {
					if !given[name] {
						Check(t, flag.Set(name, value))
					}
				}
				bag, dots := newMailbag(b.With("KITH_PULL_ABOVE", pullAbove).Start(t)), map[certainty]int{}
				rapid.Check(t, func(rt *rapid.T) { newGame(t, rt, bag, dots).play() })
				t.Logf("dots that had to be off: %d, had to be on: %d, could be either: %d", dots[0], dots[surely], dots[maybe])
			})
		})
	}
}

// A game makes random moves, each both on Kith and in the world. Events wait in the mailbag until
// the game settles.
type game struct {
	world
	t      *testing.T
	rt     *rapid.T
	ctx    context.Context
	bag    *mailbag
	people map[*user]Person
	// delivered holds the events that may yet come again.
	delivered []outbox.Event
	dots      map[certainty]int
}

const (
	players        = 5
	rounds         = 3
	movesEachRound = 30
)

func newGame(t *testing.T, rt *rapid.T, bag *mailbag, dots map[certainty]int) *game {
	g := &game{t: t, rt: rt, ctx: t.Context(), bag: bag, people: map[*user]Person{}, dots: dots, world: world{
		step: 1, friendsSince: map[pair]int{},
		follows: map[pair]bool{}, blocks: map[pair]bool{}, mutes: map[pair]bool{}, hides: map[pair]bool{},
	}}
	for i := range players {
		person := bag.kith.Person(t, fmt.Sprint("player", i))
		u := &user{id: person.ID, inbox: map[*reaction]*notice{}, unseen: map[*post]certainty{}}
		g.users, g.people[u] = append(g.users, u), person
	}
	return g
}

func (g *game) play() {
	for range 2 * players {
		g.befriend()
		g.follow()
	}
	moves := slices.Concat(
		slices.Repeat([]func(){g.like, g.comment}, 7),
		slices.Repeat([]func(){g.publish}, 5),
		slices.Repeat([]func(){g.readdress, g.settle, g.markSeen}, 3),
		slices.Repeat([]func(){g.befriend, g.restrict, g.lift}, 2),
		[]func(){g.follow, g.unfollowSomeone, g.unfriendSomeone, g.limitDays, g.deletePost, g.unlike, g.deleteComment},
		[]func(){g.markRead, g.passTime, g.redeliver, g.leave})
	g.publish()
	for range rounds {
		for range movesEachRound {
			// No two moves share a millisecond, which is as fine as ids tell time.
			g.step++
			g.bag.kith.StepClock(2 * time.Millisecond)
			pick(g, moves)()
		}
		g.checkEveryone()
	}
}

// roll is uniform, where rapid's own integers favour the small.
func (g *game) roll(n int) int {
	return rand.New(rand.NewPCG(rapid.Uint64().Draw(g.rt, "roll"), uint64(g.step))).IntN(n)
}

func pick[T any](g *game, from []T) T { return from[g.roll(len(from))] }

// mostly picks what is likely to be allowed, and now and then anything.
func mostly[T any](g *game, from []T, allowed func(T) bool) T {
	if likely := where(from, allowed); len(likely) > 0 && g.roll(8) > 0 {
		from = likely
	}
	return pick(g, from)
}

func (g *game) living() []*user { return where(g.users, func(u *user) bool { return !u.gone }) }

func (g *game) two() (a, b *user) {
	a = pick(g, g.living())
	return a, pick(g, where(g.living(), func(u *user) bool { return u != a }))
}

// allowed checks that a call succeeded or was refused as the world says, and returns which.
func (g *game) allowed(err error, want bool, refusal string) bool {
	g.rt.Helper()
	if want {
		Check(g.rt, err)
	} else {
		Refused(g.rt, err, refusal)
	}
	return want
}

func (g *game) note(what string, by *user, on ...client.ID) {
	g.rt.Logf("%s (%d): %s %v", g.people[by].Name, by.id, what, on)
}

// settle delivers the waiting events: in order, or each twice and all shuffled.
func (g *game) settle() {
	for events := g.bag.take(g.t); len(events) > 0; events = g.bag.take(g.t) {
		g.delivered = append(g.delivered, events...)
		g.deliver(events)
	}
	g.work()
}

func (g *game) deliver(events []outbox.Event) {
	if random := rand.New(rand.NewPCG(uint64(g.step), 0)); random.IntN(4) > 0 {
		events = slices.Repeat(events, 2)
		random.Shuffle(len(events), func(i, j int) { events[i], events[j] = events[j], events[i] })
	}
	g.bag.deliver(g.t, events, 1+g.step%16)
}

// redeliver is a consumer that has lost its offsets.
func (g *game) redeliver() {
	g.settle()
	g.rt.Logf("every event comes again")
	g.bag.deliver(g.t, newestFirst(slices.Clone(g.delivered)), 500)
	for _, r := range g.reactions {
		r.announced = false
	}
	g.settle()
}

func (g *game) passTime() {
	if g.age > 60*model.Day { // sessions last 90
		return
	}
	by := pick(g, []time.Duration{2 * time.Hour, 50 * time.Hour, 15 * model.Day})
	g.rt.Logf("%v pass", by)
	g.bag.kith.StepClock(by)
	g.age += by
	for _, p := range where(g.posts, func(p *post) bool { return p.widenings > 0 && g.age-p.made >= 14*model.Day }) {
		for _, u := range g.users {
			u.doubt(p)
		}
	}
}

func (g *game) markSeen() {
	g.settle()
	u := pick(g, g.living())
	g.note("seen", u)
	Check(g.rt, g.people[u].MarkSeen(g.ctx))
	clear(u.unseen)
}

func (g *game) markRead() {
	g.settle()
	u := mostly(g, g.living(), func(u *user) bool { return len(g.notifications(u)) > 0 })
	g.checkNotifications(u)
	listed, upTo, lastStep := g.notifications(u), client.ID(0), g.step
	if i := g.roll(len(listed) + 1); i < len(listed) {
		upTo, lastStep = Must(g.people[u].Notifications().All(g.ctx))(g.rt)[i].ID, listed[i].step
	}
	g.note("read", u, upTo)
	Check(g.rt, g.people[u].MarkRead(g.ctx, upTo))
	for r, n := range u.inbox {
		n.read = n.read || r.step <= lastStep
	}
}
