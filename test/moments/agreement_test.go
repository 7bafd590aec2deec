package moments

import (
	"fmt"
	"slices"

	"github.com/kith/kith/client"
	. "github.com/kith/kith/internal/kithtest"
	"github.com/kith/kith/internal/model"
)

// checkEveryone compares every read path of every user with the world.
func (g *game) checkEveryone() {
	g.settle()
	for _, u := range g.living() {
		g.checkLists(u)
		for _, p := range g.posts {
			g.checkPost(u, p)
		}
		g.checkNotifications(u)
	}
}

func (g *game) checkLists(u *user) {
	me := g.people[u]
	expect := func(what string, got []client.Post, keep func(*post) bool) {
		want := model.Map(newestFirst(where(g.posts, keep)), func(p *post) string { return g.postFor(u, p) })
		Equal(g.rt, me.Name+" reading "+what, model.Map(got, describePost), want)
	}
	expect("the timeline", Must(paged(g.ctx, me.Timeline(), 3))(g.rt), func(p *post) bool { return g.onTimeline(u, p) })
	for _, author := range g.living() {
		shelved := func(p *post) bool { return p.author == author && g.sees(u, p) }
		expect("a profile", Must(paged(g.ctx, me.PostsBy(author.id), 2))(g.rt), shelved)
		expect("an album", Must(me.Album(author.id).All(g.ctx))(g.rt), func(p *post) bool { return shelved(p) && len(p.Media) > 0 })
	}
	if all := newestFirst(model.Map(g.posts, func(p *post) client.ID { return p.ID })); len(all) > 0 {
		expect("many posts", Must(me.Posts(g.ctx, all...))(g.rt), func(p *post) bool { return g.sees(u, p) })
	}
}

func (g *game) checkPost(u *user, p *post) {
	me := g.people[u]
	got, postErr := me.Post(g.ctx, p.ID)
	likes, likesErr := paged(g.ctx, me.Likes(p.ID), 2)
	comments, commentsErr := paged(g.ctx, me.Comments(p.ID), 2)
	for _, err := range []error{postErr, likesErr, commentsErr} {
		g.allowed(err, g.sees(u, p), "not_found")
	}
	if g.sees(u, p) {
		wantLikes, wantComments := g.reactionsFor(u, p)
		Equal(g.rt, me.Name+" reading a post", describePost(got), g.postFor(u, p))
		Equal(g.rt, me.Name+" reading likes", UserIDs(likes), UserIDs(wantLikes))
		Equal(g.rt, me.Name+" reading comments", model.Map(comments, describeComment), model.Map(wantComments, describeComment))
	}
}

func (g *game) checkNotifications(u *user) {
	me, unread := g.people[u], 0
	want := model.Map(g.notifications(u), func(r *reaction) client.Notification {
		n := client.Notification{Kind: u.inbox[r].kind, Actor: client.User{ID: r.by.id}, PostID: r.post.ID, CommentID: r.id, Preview: r.text, Read: u.inbox[r].read}
		if !n.Read {
			unread++
		}
		return n
	})
	got := Must(paged(g.ctx, me.Notifications(), 3))(g.rt)
	Equal(g.rt, me.Name+"'s notifications", model.Map(got, describeNotification), model.Map(want, describeNotification))

	badge, dot := Must(me.Badge(g.ctx))(g.rt), g.dot(u)
	Equal(g.rt, me.Name+"'s badge", badge, client.Badge{Count: unread, Dot: dot == surely || dot == maybe && badge.Dot})
	g.dots[dot]++
}

func (g *game) reactionsFor(u *user, p *post) ([]client.User, []client.Comment) {
	likes := model.Map(g.reactionsTo(u, p, "like"), func(r *reaction) client.User { return client.User{ID: r.by.id} })
	return likes, model.Map(g.reactionsTo(u, p, "comment"), func(r *reaction) client.Comment {
		c := client.Comment{ID: r.id, Author: client.User{ID: r.by.id}, Text: r.text}
		if r.parent != nil {
			c.ReplyTo = r.parent.id
		}
		return c
	})
}

// postFor describes a post as a user should be shown it.
func (g *game) postFor(u *user, p *post) string {
	likes, comments := g.reactionsFor(u, p)
	want := p.Post
	want.Liked, want.LikeCount, want.CommentCount = slices.Contains(UserIDs(likes), u.id), len(likes), len(comments)
	want.Likes, want.Comments = likes[:min(len(likes), 5)], comments[:min(len(comments), 3)]
	if u == p.author {
		want.Audience = &p.audience
	}
	return describePost(want)
}

func describePost(p client.Post) string {
	return fmt.Sprintf("\n%d %q by %d for %v, media %v, liked %t, %d likes %v, %d comments %v",
		p.ID, p.Text, p.Author.ID, p.Audience, model.Map(p.Media, func(m client.Media) client.ID { return m.ID }),
		p.Liked, p.LikeCount, UserIDs(p.Likes), p.CommentCount, model.Map(p.Comments, describeComment))
}

func describeComment(c client.Comment) string {
	return fmt.Sprintf("(%d %q by %d to %d)", c.ID, c.Text, c.Author.ID, c.ReplyTo)
}

func describeNotification(n client.Notification) string {
	return fmt.Sprintf("\n%s by %d on %d, comment %d, %q, read %t", n.Kind, n.Actor.ID, n.PostID, n.CommentID, n.Preview, n.Read)
}
