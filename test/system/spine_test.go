package system

import (
	"testing"

	"github.com/kith/kith/client"
	. "github.com/kith/kith/internal/kithtest"
)

func TestAPostReachesFriendsAndTheirLikeComesBack(t *testing.T) {
	Each(t, func(t *testing.T, b Backend) {
		kith, ctx := b.Start(t), t.Context()
		name := Unique("Ada")
		Must(kith.Anyone.SignUp(ctx, client.NewUser{Username: name, Password: "correct horse"}))(t)
		login := Must(kith.Anyone.LogIn(ctx, client.Credentials{Login: name, Password: "correct horse"}))(t)
		ada := Person{Client: kith.Anyone.As(login.Token), ID: login.User.ID}
		friend, follower, stranger := kith.Person(t, "friend"), kith.Person(t, "follower"), kith.Person(t, "stranger")
		Befriend(t, ada, friend)
		Check(t, follower.Follow(ctx, ada.ID))

		private := Must(ada.Publish(ctx, client.Draft{Text: "for friends"}))(t)
		public := Must(ada.Publish(ctx, client.Draft{Text: "for all", Audience: client.Audience{Kind: client.Public}}))(t)
		Equal(t, "the author's timeline at once", PostIDs(Must(ada.Timeline().All(ctx))(t)), []client.ID{public.ID, private.ID})
		kith.Drain(t)
		for p, want := range map[Person][]client.ID{friend: {public.ID, private.ID}, follower: {public.ID}, stranger: nil} {
			Equal(t, p.Name+"'s timeline", PostIDs(Must(p.Timeline().All(ctx))(t)), want)
			Equal(t, p.Name+"'s badge", Must(p.Badge(ctx))(t), client.Badge{Dot: want != nil})
			Check(t, p.MarkSeen(ctx))
			Equal(t, p.Name+"'s badge once seen", Must(p.Badge(ctx))(t), client.Badge{})
		}

		Refused(t, follower.Like(ctx, private.ID), "not_found")
		for range 3 {
			Check(t, friend.Like(ctx, private.ID))
		}
		kith.Drain(t)
		Equal(t, "the author's badge", Must(ada.Badge(ctx))(t), client.Badge{Count: 1})
		Equal(t, "who liked", Must(ada.Notifications().All(ctx))(t)[0].Actor.ID, friend.ID)
		Check(t, ada.MarkRead(ctx, 0))
		Equal(t, "the author's badge once read", Must(ada.Badge(ctx))(t), client.Badge{})
	})
}
