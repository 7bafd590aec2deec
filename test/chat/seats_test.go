package chat

import (
	"fmt"
	"testing"

	"github.com/kith/kith/client"
	. "github.com/kith/kith/internal/kithtest"
)

func conversation(a, b Person) string {
	return fmt.Sprintf("dm:%d:%d", min(a.ID, b.ID), max(a.ID, b.ID))
}

func TestAConversationShowsOnlyAFriendOnline(t *testing.T) {
	Each(t, func(t *testing.T, b Backend) {
		kith := b.With("KITH_CHAT_OPEN_DMS", "true").Start(t)
		ada, bob := kith.Person(t, "ada"), kith.Person(t, "bob")
		a := connect(t, tcp(kith.API), ada)
		connect(t, tcp(kith.API), bob)
		online := func() map[client.ID]bool {
			shown := map[client.ID]bool{}
			for _, u := range a.ask(frame{Op: "who", Room: conversation(ada, bob)}, "members").Users {
				shown[u.ID] = u.Online
			}
			return shown
		}
		Equal(t, "as strangers", online(), map[client.ID]bool{ada.ID: true, bob.ID: false})
		Befriend(t, ada, bob)
		Equal(t, "as friends", online(), map[client.ID]bool{ada.ID: true, bob.ID: true})
	})
}

func TestLostNoticesCostNoLeftAndNoDirectMessage(t *testing.T) {
	Each(t, func(t *testing.T, b Backend) {
		first, second, redis := pairWithRedis(t, b.With("KITH_CHAT_OPEN_DMS", "true"))
		room, ada, bob := Unique("room"), first.Person(t, "ada"), first.Person(t, "bob")
		near, far := connect(t, tcp(first.API), ada, room), connect(t, tcp(second.API), ada, room)
		near.ask(frame{Op: "dm", To: bob.ID, Text: "one"}, "ack")
		far.next("msg")
		late := connect(t, tcp(second.API), bob)
		redis.Stop()
		near.ask(frame{Op: "leave", Room: room}, "left")
		near.ask(frame{Op: "dm", To: bob.ID, Text: "two"}, "ack")
		Equal(t, "left on the other node", far.next("left").Room, room)
		Equal(t, "what the poll found", far.next("msg").Text, "two")
		redis.Start()
		Equal(t, "on a device that had no seat", late.await(func(f frame) bool { return f.Seq == 2 }).Text, "two")
	})
}

func TestAJoinedConversationOutlastsIdleness(t *testing.T) {
	Each(t, func(t *testing.T, b Backend) {
		kith := b.With("KITH_CHAT_OPEN_DMS", "true", "KITH_CHAT_ROOM_IDLE", "1s").Start(t)
		ada, bob, cy := kith.Person(t, "ada"), kith.Person(t, "bob"), kith.Person(t, "cy")
		a := connect(t, tcp(kith.API), ada, conversation(ada, bob), conversation(ada, kith.Person(t, "dan")))
		a.ask(frame{Op: "dm", To: cy.ID, Text: "unjoined"}, "ack")
		a.next("msg")
		Eventually(t, "the joined ones alone to stay open", func() bool { return metric(t, kith.API, "kith_chat_rooms") == 2 })
		a.say(conversation(ada, bob), "joined")
		Equal(t, "the next message", a.next("msg").Text, "joined")
	})
}

func TestAResumeDoesNotUndoALeave(t *testing.T) {
	Each(t, func(t *testing.T, b Backend) {
		kith, room := b.Start(t), Unique("room")
		ada, proxy, left := kith.Person(t, "ada"), NewProxy(t, tcp(kith.API)), make(chan string, 1)
		away := Must(client.OpenChat(t.Context(), client.ChatOptions{Addrs: []string{proxy.Addr}, Token: ada.Token, OnFrame: func(f frame) {
			if f.Op == "left" {
				left <- f.Room
			}
		}}))(t)
		defer away.Close()
		Check(t, away.Join(t.Context(), room))
		proxy.SetCut(true)
		connect(t, tcp(kith.API), ada).ask(frame{Op: "leave", Room: room}, "left")
		proxy.SetCut(false)
		Equal(t, "the rooms", len(Must(away.Rooms(t.Context()))(t)), 0)
		Equal(t, "the room that was left", <-left, room)
	})
}
