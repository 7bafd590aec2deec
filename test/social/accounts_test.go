package social

import (
	"net/http"
	"strings"
	"testing"

	"github.com/kith/kith/client"
	. "github.com/kith/kith/internal/kithtest"
	"github.com/kith/kith/internal/model"
)

func TestAccounts(t *testing.T) {
	scenarios(t, nil, map[string]scenario{
		"a name is the same in any spelling":        anySpelling,
		"a bad sign-up is refused":                  badSignUps,
		"a refused sign-up writes nothing":          refusedSignUp,
		"a change of names frees the old ones":      changeOfNames,
		"a refused change changes nothing":          refusedChange,
		"a patch leaves absent fields alone":        patchOfProfile,
		"lookup finds verified, findable contacts":  lookup,
		"no list carries an email, phone or hash":   listsKeepSecrets,
		"passwords and tokens are stored as hashes": secretsAreHashed,
	})
}

func anySpelling(t *testing.T, kith *Node) {
	ctx, tail := t.Context(), Unique("")
	me := Must(kith.Anyone.SignUp(ctx, client.NewUser{
		Username: "Zoë" + tail, Password: password, Email: "Zoe" + tail + "@Example.COM", Phone: "+44 20 7946 0000",
	}))(t)
	Equal(t, "the account", me, client.Me{
		User:  client.User{ID: me.ID, Username: "Zoë" + tail, DisplayName: "Zoë" + tail},
		Email: "zoe" + tail + "@example.com", Phone: "+442079460000", FindableBy: []string{"email", "phone"},
	})

	username, email, phone := "ＺＯE\u0308"+tail, strings.ToUpper(me.Email), "0044 (20) 7946-0000"
	for _, login := range []string{username, email, phone} {
		Equal(t, "who "+login+" is", Must(logIn(t, kith.API, login, "").Me(ctx))(t).ID, me.ID)
	}
	found, _, err := kith.Person(t, "p").UserNamed(ctx, username)
	Equal(t, "the user found by name", Must(found, err)(t), me.User)
	for code, rival := range map[string]client.NewUser{
		"username_taken": {Username: username, Password: password},
		"email_taken":    {Username: Unique("rival"), Password: password, Email: email},
		"phone_taken":    {Username: Unique("rival"), Password: password, Phone: phone},
	} {
		Refused(t, Err(kith.Anyone.SignUp(ctx, rival)), code)
	}

	longerOnceFolded := strings.Repeat("ß", 50) + tail
	Must(kith.Anyone.SignUp(ctx, client.NewUser{Username: longerOnceFolded, Password: password}))(t)
	Check(t, tryLogIn(t, kith.Anyone, longerOnceFolded, password))
}

func badSignUps(t *testing.T, kith *Node) {
	name := Unique("bad")
	for _, user := range []client.NewUser{
		{Username: "12345", Password: password},
		{Username: name + "@home", Password: password},
		{Username: name},
		{Username: name, Password: "seven.."},
		{Username: name, Password: strings.Repeat("x", 1025)},
		{Username: name, Password: password, Email: "nobody"},
		{Username: name, Password: password, Phone: "555 0100"},
		{Username: name, Password: password, DisplayName: strings.Repeat("é", 101)},
	} {
		Refused(t, Err(kith.Anyone.SignUp(t.Context(), user)), "invalid")
	}
	Refused(t, Err(kith.Anyone.CreateUser(t.Context(), client.NewUser{Username: name})), "unauthorized")
	Refused(t, Err(kith.Person(t, "p").CreateUser(t.Context(), client.NewUser{Username: name})), "unauthorized")
}

func refusedSignUp(t *testing.T, kith *Node) {
	_, holder := member(t, kith.API, "holder")
	rows := func() []string { return tablesHolding(t, kith, "") }
	kith.Drain(t)
	before := tally(rows())
	holder.Username = Unique("late")
	Refused(t, Err(kith.Anyone.SignUp(t.Context(), holder)), "email_taken")
	after := tally(rows())
	Equal(t, "users and claims", [2]int{after["users"], after["users_by_username"]}, [2]int{before["users"], before["users_by_username"]})
}

func changeOfNames(t *testing.T, kith *Node) {
	ctx, next := t.Context(), applicant("new")
	p, old := member(t, kith.API, "old")
	Equal(t, "a respelt email stays verified", Must(p.UpdateMe(ctx, client.Patch{Email: new(strings.ToUpper(old.Email))}))(t).EmailVerified, true)

	me := Must(p.UpdateMe(ctx, client.Patch{Username: &next.Username, Email: &next.Email, Phone: &next.Phone}))(t)
	Equal(t, "new contacts are verified", me.EmailVerified || me.PhoneVerified, false)
	for was, is := range map[string]string{old.Username: next.Username, old.Email: next.Email, old.Phone: next.Phone} {
		Refused(t, tryLogIn(t, kith.Anyone, was, password), "bad_credentials")
		Check(t, tryLogIn(t, kith.Anyone, is, password))
	}
	Must(kith.Anyone.SignUp(ctx, old))(t)

	Must(p.UpdateMe(ctx, client.Patch{Email: new(""), Phone: new("")}))(t)
	next.Username = Unique("heir")
	Must(kith.Anyone.SignUp(ctx, next))(t)
}

func refusedChange(t *testing.T, kith *Node) {
	ctx, wanted := t.Context(), Unique("wanted")
	p, _ := member(t, kith.API, "p")
	_, holder := member(t, kith.API, "holder")
	before := Must(p.Me(ctx))(t)
	Refused(t, Err(p.UpdateMe(ctx, client.Patch{Username: &wanted, Phone: &holder.Phone, Bio: new("changed")})), "phone_taken")
	for _, patch := range []client.Patch{
		{Username: new("")},
		{AvatarURL: new("javascript:alert(1)")},
		{Bio: new(strings.Repeat("x", 1001))},
		{VisibleDays: new(client.Days(-1))},
		{FindableBy: []string{"username"}},
	} {
		Refused(t, Err(p.UpdateMe(ctx, patch)), "invalid")
	}
	Equal(t, "the account", Must(p.Me(ctx))(t), before)
	kith.Drain(t)
	Equal(t, "the tables with the name that was wanted", tablesHolding(t, kith, wanted), nil)
}

func patchOfProfile(t *testing.T, kith *Node) {
	ctx, p, reader := t.Context(), kith.Person(t, "p"), kith.Person(t, "reader")
	want := Must(p.UpdateMe(ctx, client.Patch{
		DisplayName: new("Ada"), Bio: new("Counts things"), AvatarURL: new("https://example.com/ada.png"), VisibleDays: new(client.Days(3)),
	}))(t)
	Equal(t, "what others read", Must(reader.User(ctx, p.ID))(t),
		client.User{ID: p.ID, Username: p.Name, DisplayName: "Ada", Bio: "Counts things", AvatarURL: "https://example.com/ada.png"})
	Equal(t, "visible days", want.VisibleDays, 3)

	Equal(t, "the status", raw(t, p.Client, "PATCH /v1/me", `{"bio": null, "visible_days": null}`).status, http.StatusOK)
	want.Bio, want.VisibleDays = "", 0
	Equal(t, "the account", Must(p.Me(ctx))(t), want)
	Equal(t, "users by id", UserIDs(Must(reader.Users(ctx, reader.ID, 1, p.ID, reader.ID))(t)), idsOf(reader, p))
	Refused(t, Err(reader.User(ctx, 1)), "not_found")
}

func lookup(t *testing.T, kith *Node) {
	ctx, seeker, unverified := t.Context(), kith.Person(t, "seeker"), applicant("unverified")
	Must(kith.Anyone.SignUp(ctx, unverified))(t)
	p, user := member(t, kith.API, "sought")
	email, phone := strings.ToUpper(user.Email), user.Phone[:2]+" "+user.Phone[2:]
	found := func() []string {
		matches := Must(seeker.LookUp(ctx, client.Contacts{
			Emails: []string{"not an address", unverified.Email, email, "nobody@example.com"}, Phones: []string{"", unverified.Phone, phone},
		}))(t)
		return model.Map(matches, func(m client.Match) string {
			Equal(t, "the user behind "+m.Match, m.User.ID, p.ID)
			return m.Match
		})
	}
	Equal(t, "matches", found(), []string{email, phone})
	Must(p.UpdateMe(ctx, client.Patch{FindableBy: []string{"phone"}}))(t)
	Equal(t, "matches once findable by phone alone", found(), []string{phone})
	Check(t, p.Block(ctx, seeker.ID))
	Equal(t, "matches across a block", found(), nil)
	Check(t, p.Unblock(ctx, seeker.ID))
	Must(p.UpdateMe(ctx, client.Patch{FindableBy: []string{}}))(t)
	Equal(t, "matches once findable by nothing", found(), nil)
}

func listsKeepSecrets(t *testing.T, kith *Node) {
	ctx := t.Context()
	var people [6]Person
	for i := range people {
		people[i], _ = member(t, kith.API, "listed")
	}
	me, friend, second, asker, asked, blocked := people[0], people[1], people[2], people[3], people[4], people[5]
	Befriend(t, friend, me, second)
	for _, err := range []error{
		me.Follow(ctx, friend.ID), second.Follow(ctx, friend.ID), ask(asker.Client, ctx, me.ID), ask(me.Client, ctx, asked.ID),
		me.Block(ctx, blocked.ID), me.Mute(ctx, friend.ID), me.Hide(ctx, friend.ID), friend.Heartbeat(ctx),
	} {
		Check(t, err)
	}
	user := func(p Person) string { return "users/" + p.ID.String() }
	for _, path := range []string{
		user(friend), "users?ids=" + friend.ID.String(), "users?username=" + friend.Name, user(me) + "/following", user(friend) + "/followers",
		user(second) + "/mutual-friends", user(second) + "/common-following", "me/suggestions", "me/suggestions?by=follows",
		"me/friends", "me/friends/online", "me/requests/incoming", "me/requests/outgoing", "me/blocks", "me/mutes", "me/hidden",
	} {
		body := raw(t, me.Client, "GET /v1/"+path, "").body
		if !strings.Contains(body, `"username":"listed_`) {
			t.Errorf("%s shows nobody: %s", path, body)
		}
		for _, secret := range []string{`"email`, `"phone`, `"password`, "@", "+1415", "$argon2"} {
			if strings.Contains(body, secret) {
				t.Errorf("%s has %s: %s", path, secret, body)
			}
		}
	}
}

func secretsAreHashed(t *testing.T, kith *Node) {
	ctx, user := t.Context(), applicant("careful")
	user.Password = Unique("secret")
	Must(kith.Anyone.Once(Unique("key")).SignUp(ctx, user))(t)
	login := Must(kith.Anyone.Once(Unique("key")).LogIn(ctx, client.Credentials{Login: user.Username, Password: user.Password}))(t)
	Equal(t, "the tables with the password or the token", tablesHolding(t, kith, user.Password, login.Token), nil)
	if hash := Must(kith.App.Repo.Credentials(ctx, model.ID(login.User.ID)))(t).PasswordHash; !strings.HasPrefix(hash, "$argon2id$") {
		t.Fatalf("the stored hash is %q", hash)
	}
}
