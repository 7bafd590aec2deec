package access

import (
	"testing"
	"time"

	"github.com/kith/kith/internal/model"
)

const me, author, friend, stranger model.ID = 1, 2, 3, 4

var now = model.Time(1_800_000_000_000_000)

func audience(kind model.AudienceKind, people ...model.ID) model.Audience {
	return model.Audience{Kind: kind, People: people}
}

func viewer(friends ...model.ID) *Viewer {
	return &Viewer{ID: me, Now: now, Friends: &model.Edges{IDs: friends, Since: model.Map(friends, func(model.ID) model.Time { return 1 })}}
}

// restricted has one side of the viewer's pair with other start a tie.
func (v *Viewer) restricted(other, by model.ID, tie model.Tie) *Viewer {
	pair := model.NewPair(me, other)
	pair.Start(by, tie, now)
	v.Hints, v.Pairs = model.Hints{other.Slot(model.HintSlots)}, map[model.ID]*model.Pair{other: &pair}
	return v
}

func (v *Viewer) open(to model.Audience, age time.Duration) (Post, bool) {
	post := &model.Post{ID: model.FirstID(now.Add(-age)), Author: author, Audience: to}
	return v.Post(post, &model.User{ID: author, Profile: model.Profile{Username: "author"}, VisibleDays: 3})
}

func TestWhoSeesAPost(t *testing.T) {
	unmet := viewer(author)
	unmet.Hints = model.Hints{author.Slot(model.HintSlots)}
	for name, c := range map[string]struct {
		viewer *Viewer
		to     model.Audience
		age    time.Duration
		want   bool
	}{
		"a friend":                       {viewer(author), audience(model.Friends), 0, true},
		"a stranger":                     {viewer(), audience(model.Friends), 0, false},
		"a stranger, in public":          {viewer(), audience(model.Public), 0, true},
		"a named friend":                 {viewer(author), audience(model.Only, me), 0, true},
		"a named stranger":               {viewer(), audience(model.Only, me), 0, false},
		"an excepted friend":             {viewer(author), audience(model.Except, me), 0, false},
		"a stranger who is not excepted": {viewer(), audience(model.Except, friend), 0, false},
		"a friend, in private":           {viewer(author), audience(model.Private), 0, false},
		"an unknown audience":            {viewer(author), audience("future"), 0, false},
		"blocked":                        {viewer().restricted(author, author, model.Block), audience(model.Public), 0, false},
		"blocking":                       {viewer().restricted(author, me, model.Block), audience(model.Public), 0, false},
		"hidden from":                    {viewer().restricted(author, author, model.Hide), audience(model.Public), 0, false},
		"hiding":                         {viewer().restricted(author, me, model.Hide), audience(model.Public), 0, true},
		"muting":                         {viewer().restricted(author, me, model.Mute), audience(model.Public), 0, true},
		"a pair that was not loaded":     {unmet, audience(model.Public), 0, false},
		"on the last visible day":        {viewer(), audience(model.Public), 3 * model.Day, true},
		"just past it":                   {viewer(), audience(model.Public), 3*model.Day + time.Millisecond, false},
		"the author, whatever the rest":  {&Viewer{ID: author, Now: now}, audience(model.Private), 9 * model.Day, true},
	} {
		if _, got := c.viewer.open(c.to, c.age); got != c.want {
			t.Errorf("%s: got %t, want %t", name, got, c.want)
		}
	}
}

func TestCountsAreOfWhatOneSees(t *testing.T) {
	post := model.FirstID(now)
	list := []model.Reaction{
		{Post: post, ID: 10, User: stranger, Restricted: true, Guarded: true},
		{Post: post, ID: 11, User: friend, ReplyTo: 10, Guarded: true},
		{Post: post, ID: 12, User: friend, Restricted: true, Guarded: true},
		{Post: post, ID: 13, User: stranger},
	}
	whole, sample := model.Tally{First: list}, model.Tally{First: list, Partial: true, Open: 70_000, Guarded: list[:3]}
	for name, c := range map[string]struct {
		viewer *Viewer
		kind   model.AudienceKind
		tally  model.Tally
		want   int
	}{
		"among friends":                    {viewer(author, friend), model.Friends, whole, 1},
		"in public":                        {viewer(friend), model.Public, whole, 2},
		"across a block":                   {viewer(friend).restricted(stranger, stranger, model.Block), model.Public, whole, 1},
		"past the sample":                  {viewer(friend), model.Public, sample, 70_001},
		"past it, no longer public":        {viewer(author, friend), model.Friends, sample, 1},
		"past it, no longer public, by me": {&Viewer{ID: author, Now: now}, model.Friends, sample, 70_003},
	} {
		seen, _ := c.viewer.open(audience(c.kind), 0)
		if got, _ := seen.Count(&c.tally, 3, nil); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}

func TestAnAudienceWidensIfItCouldAddAnyone(t *testing.T) {
	// Each takes in all that the one before it does, and more.
	rising := []model.Audience{
		audience(model.Private), audience(model.Only, me), audience(model.Only, me, friend),
		audience(model.Except, author, stranger), audience(model.Except, stranger), audience(model.Friends), audience(model.Public),
	}
	for i, from := range rising {
		for j, to := range rising {
			if got := Widens(from, to); got != (j > i) {
				t.Errorf("from %v to %v: got %t", from, to, got)
			}
		}
	}
	if !Widens(audience(model.Only, me), audience(model.Only, friend)) {
		t.Error("swapping one person for another adds one")
	}
}
