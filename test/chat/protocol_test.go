package chat

import (
	"bufio"
	"encoding/json"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/kith/kith/client"
	. "github.com/kith/kith/internal/kithtest"
)

// On the real servers, the two people of each scenario are on different nodes.
func TestEveryOperationPassesAndIsRefused(t *testing.T) {
	scenarios := map[string]func(t *testing.T, ada, bob Person, adaAddr, bobAddr string){
		"hello": testHello, "rooms": testRooms, "direct": testDirect, "party": testParty, "logout": testLogout,
	}
	Each(t, func(t *testing.T, b Backend) {
		first, second := pair(t, b.With("KITH_CHAT_GUESTS", "true", "KITH_LIMITS_ROOM_MEMBERS", "2"))
		for transport, addr := range map[string]func(API) string{"tcp": tcp, "websocket": web} {
			for name, scenario := range scenarios {
				t.Run(transport+"/"+name, func(t *testing.T) {
					scenario(t, first.Person(t, "ada"), second.Person(t, "bob"), addr(first.API), addr(second.API))
				})
			}
		}
	})
}

func testHello(t *testing.T, ada, _ Person, addr, _ string) {
	l := dial(t, addr)
	l.ask(frame{Op: "rooms"}, "unauthorized")
	l.ask(frame{Op: "hello", V: 2, Token: ada.Token}, "unsupported_version")
	l.ask(frame{Op: "hello", V: 1, Token: "wrong"}, "unauthorized")
	l.ask(frame{Op: "hello", V: 1, Nick: ada.Name}, "nick_taken")
	l.ask(frame{Op: "dance"}, "unknown_op")
	for _, bad := range []string{"{\n", "[1]\r\n", `{"op":"ping","room":3}` + "\r", "\"\xff\"\n"} {
		Must(l.Write([]byte(bad)))(t)
		Equal(t, bad, l.next("error").Code, "bad_frame")
	}
	guest := l.ask(frame{Op: "hello", V: 1, Nick: Unique("guest")}, "welcome")
	Equal(t, "the guest's token", dial(t, addr).ask(frame{Op: "hello", V: 1, Token: guest.Token}, "welcome").User, guest.User)
	l.ask(frame{Op: "ping"}, "pong")
	Check(t, l.Send(frame{Op: "ping", Text: strings.Repeat("x", 64<<10)}))
	l.bye("frame_too_large")
}

func testRooms(t *testing.T, ada, bob Person, adaAddr, bobAddr string) {
	room := Unique("room")
	a, b := connect(t, adaAddr, ada, room), connect(t, bobAddr, bob)
	for _, op := range []string{"say", "leave", "who", "history", "read"} {
		b.ask(frame{Op: op, Room: room, Text: "hi"}, "not_member")
	}
	b.ask(frame{Op: "join", Room: "a:b"}, "invalid")
	b.ask(frame{Op: "rooms", Limit: 101}, "invalid")
	a.ask(frame{Op: "say", Room: room, Text: strings.Repeat("é", 4001)}, "invalid")
	a.say(room, "before")

	Equal(t, "the seq in joined", b.ask(frame{Op: "join", Room: room}, "joined").Seq, 1)
	Equal(t, "the greeting", b.next("msg").Text, "before")
	Equal(t, "who entered", a.next("entered").User, bob.ID)
	guest := dial(t, bobAddr)
	guest.ask(frame{Op: "hello", V: 1, Nick: Unique("guest")}, "welcome")
	guest.ask(frame{Op: "join", Room: room}, "room_full")
	Equal(t, "the members", a.ask(frame{Op: "who", Room: room}, "members").Users, []client.RoomMember{{ID: ada.ID, Nick: ada.Name, Online: true}, {ID: bob.ID, Nick: bob.Name, Online: true}})

	once := frame{Op: "say", Room: room, Text: "<b>\n", Key: "k", Data: json.RawMessage(`{"n":1}`)}
	Equal(t, "a message and its resend", []int64{a.ask(once, "ack").Seq, a.ask(once, "ack").Seq}, []int64{2, 2})
	got := b.next("msg")
	Equal(t, "the message", []string{got.Nick, got.Text, string(got.Data)}, []string{ada.Name, once.Text, `{"n":1}`})
	Equal(t, "another sender's key", b.ask(once, "ack").Seq, 3)
	Equal(t, "the history", b.history(room), []string{"before", once.Text, once.Text})

	unread := func() int { return b.ask(frame{Op: "rooms"}, "rooms").Rooms[0].Unread }
	Equal(t, "unread", unread(), 1)
	phone := connect(t, adaAddr, bob)
	b.ask(frame{Op: "read", Room: room, Seq: 4}, "invalid")
	b.ask(frame{Op: "read", Room: room, Seq: 2}, "read")
	Equal(t, "the mark on another device", phone.next("read").Seq, 2)
	Equal(t, "a mark moved back", b.ask(frame{Op: "read", Room: room, Seq: 1}, "read").Seq, 2)
	Equal(t, "unread once read", unread(), 0)

	Check(t, bob.Block(t.Context(), ada.ID))
	seq := a.say(room, "secret")
	Equal(t, "across a block", b.await(func(f frame) bool { return f.Seq == seq }), frame{Op: "msg", Room: room, Seq: seq, Hidden: true})
	Equal(t, "the history across a block", b.history(room), []string{"", "", once.Text, ""})

	phone.ask(frame{Op: "leave", Room: room}, "left")
	b.next("left")
	guest.ask(frame{Op: "join", Room: room}, "joined")
	guest.ask(frame{Op: "leave", Room: room}, "left")
	a.next("exited")
}

func testDirect(t *testing.T, ada, bob Person, adaAddr, bobAddr string) {
	a, b, phone := connect(t, adaAddr, ada), connect(t, bobAddr, bob), connect(t, bobAddr, ada)
	dm := frame{Op: "dm", To: bob.ID, Text: "hi"}
	a.ask(dm, "not_friends")
	a.ask(frame{Op: "dm", To: ada.ID, Text: "hi"}, "self_relation")
	Befriend(t, ada, bob)
	Eventually(t, "the friendship to be heard of", func() bool { return Must(ada.Relation(t.Context(), bob.ID))(t).Friend })
	room := a.ask(dm, "ack").Room
	Equal(t, "the room", room, "dm:"+ada.ID.String()+":"+bob.ID.String())
	for _, device := range []*line{a, b, phone} {
		Equal(t, "the message", device.next("msg").Text, "hi")
	}
	Equal(t, "unread", b.ask(frame{Op: "rooms"}, "rooms").Rooms[0].Unread, 1)
	b.ask(frame{Op: "history", Room: "dm:1:2"}, "not_member")
	Check(t, bob.Block(t.Context(), ada.ID))
	a.ask(dm, "blocked")
	a.ask(frame{Op: "say", Room: room, Text: "hi"}, "blocked")
}

func testParty(t *testing.T, ada, bob Person, adaAddr, bobAddr string) {
	a, b := connect(t, adaAddr, ada), connect(t, bobAddr, bob)
	dial(t, adaAddr).ask(frame{Op: "party"}, "unauthorized")
	room := a.ask(frame{Op: "party"}, "joined").Room
	invite := frame{Op: "invite", Room: room, User: bob.ID}
	a.say(room, "before")
	a.ask(invite, "not_friends")
	b.ask(frame{Op: "join", Room: room}, "not_member")
	Befriend(t, ada, bob)
	Eventually(t, "the friendship to be heard of", func() bool { return Must(ada.Relation(t.Context(), bob.ID))(t).Friend })
	a.ask(invite, "ok")
	Equal(t, "who invited", b.next("invited").From, ada.ID)
	b.ask(frame{Op: "join", Room: room, After: new(int64(0))}, "joined")
	a.say(room, "after")
	Equal(t, "the first message", b.next("msg").Text, "after")
	Equal(t, "the history", b.history(room), []string{"after"})

	b.ask(frame{Op: "kick", Room: room, User: ada.ID}, "forbidden")
	a.ask(frame{Op: "kick", Room: room, User: bob.ID}, "ok")
	a.say(room, "secret")
	b.next("left")
	b.ask(frame{Op: "join", Room: room}, "not_member")
	Equal(t, "frames after a kick", b.waiting, nil)
	Check(t, bob.Block(t.Context(), ada.ID))
	a.ask(invite, "blocked")
}

func testLogout(t *testing.T, ada, bob Person, adaAddr, bobAddr string) {
	room := Unique("room")
	a, b, idle := connect(t, adaAddr, ada, room), connect(t, bobAddr, bob, room), connect(t, adaAddr, bob)
	Check(t, bob.LogOut(t.Context()))
	a.say(room, "secret")
	b.bye("unauthorized")
	Equal(t, "frames after a logout", b.waiting, nil)
	idle.bye("unauthorized")
}

func TestTheNetcatSessionInTheDocs(t *testing.T) {
	varying := regexp.MustCompile(`"(user|from|token|at)":"[^"]*"`)
	session := regexp.MustCompile(`(?m)^([<>]) (\{.*)$`).FindAllStringSubmatch(string(Must(os.ReadFile("../../docs/chat.md"))(t)), -1)
	Equal(t, "there is a session", len(session) > 10, true)
	Each(t, func(t *testing.T, b Backend) {
		l := dial(t, tcp(b.With("KITH_CHAT_GUESTS", "true").Start(t).API))
		screen := bufio.NewScanner(l)
		for _, step := range session {
			if step[1] == ">" {
				Must(l.Write([]byte(step[2] + "\n")))(t)
				continue
			}
			screen.Scan()
			Equal(t, "the line", varying.ReplaceAllString(screen.Text(), "$1"), varying.ReplaceAllString(step[2], "$1"))
		}
	})
}
