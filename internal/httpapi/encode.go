package httpapi

import (
	"encoding/json"
	"strconv"
	"time"

	"github.com/kith/kith/internal/model"
)

// encode writes the answer of a handler that succeeded. The shapes that most reads return are
// spelt out below, since reflection would cost more than all the rest of such a request. A test
// holds them to what their tags say.
func encode[Out any](c *call, out *Out, err error) error {
	if err != nil {
		return err
	}
	b := c.answer.Body.AvailableBuffer()
	switch v := any(out).(type) {
	case *User:
		b = appendUser(b, v)
	case *Badge:
		b = appendBool(b, `{"dot":`, v.Dot)
		b = append(appendInt(appendInt(b, `,"count":`, v.Count), `,"requests":`, v.Requests), '}')
	case *Counts:
		b = append(appendInt(appendInt(b, `{"following":`, v.Following), `,"followers":`, v.Followers), '}')
	case *Relation:
		b = appendRelation(b, v)
	case *List[Relation]:
		b = append(appendPage(b, v, appendRelation), '}')
	case *Post:
		b = appendPost(b, v)
	case *List[User]:
		b = append(appendPage(b, v, appendUser), '}')
	case *List[Person]:
		b = append(appendPage(b, v, appendPerson), '}')
	case *List[Post]:
		b = append(appendPage(b, v, appendPost), '}')
	case *List[Comment]:
		b = append(appendPage(b, v, appendComment), '}')
	case *InCommon:
		b = append(appendInt(appendPage(b, &v.List, appendUser), `,"total":`, v.Total), '}')
	default:
		return json.NewEncoder(c.answer.Body).Encode(out)
	}
	c.answer.Body.Write(append(b, '\n'))
	return nil
}

// appendPage leaves its object open, as appendProfile does, for shapes that add to it.
func appendPage[T any](b []byte, list *List[T], item func([]byte, *T) []byte) []byte {
	b = appendArray(b, `{"items":`, list.Items, item)
	if list.Next == nil {
		return append(b, `,"next":null`...)
	}
	return appendText(b, `,"next":`, *list.Next)
}

func appendProfile(b []byte, u *User) []byte {
	b = appendID(b, `{"id":`, u.ID)
	b = appendText(b, `,"username":`, u.Username)
	b = appendText(b, `,"display_name":`, u.DisplayName)
	b = appendText(b, `,"avatar_url":`, u.AvatarURL)
	return appendText(b, `,"bio":`, u.Bio)
}

func appendUser(b []byte, u *User) []byte { return append(appendProfile(b, u), '}') }

func appendPerson(b []byte, p *Person) []byte {
	return append(appendTime(appendProfile(b, &p.User), `,"since":`, p.Since), '}')
}

func appendRelation(b []byte, r *Relation) []byte {
	b = appendID(b, `{"id":`, r.ID)
	b = appendBool(b, `,"friend":`, r.Friend)
	b = appendBool(b, `,"following":`, r.Following)
	b = appendBool(b, `,"followed_by":`, r.FollowedBy)
	b = appendBool(b, `,"request_sent":`, r.RequestSent)
	b = appendBool(b, `,"request_received":`, r.RequestReceived)
	b = appendBool(b, `,"blocking":`, r.Blocking)
	b = appendBool(b, `,"muting":`, r.Muting)
	b = appendBool(b, `,"hiding":`, r.Hiding)
	return append(appendBool(b, `,"can_message":`, r.CanMessage), '}')
}

func appendPost(b []byte, p *Post) []byte {
	b = appendID(b, `{"id":`, p.ID)
	b = appendUser(append(b, `,"author":`...), &p.Author)
	b = appendText(b, `,"text":`, p.Text)
	b = appendArray(b, `,"media":`, p.Media, appendMedia)
	b = appendTime(b, `,"created_at":`, p.CreatedAt)
	b = appendBool(b, `,"liked":`, p.Liked)
	b = appendInt(b, `,"like_count":`, p.LikeCount)
	b = appendInt(b, `,"comment_count":`, p.CommentCount)
	b = appendArray(b, `,"likes":`, p.Likes, appendUser)
	b = appendArray(b, `,"comments":`, p.Comments, appendComment)
	if p.Audience != nil {
		b = appendJSON(b, `,"audience":`, p.Audience)
	}
	return append(b, '}')
}

func appendMedia(b []byte, m *Media) []byte {
	b = appendID(b, `{"id":`, m.ID)
	b = appendText(b, `,"content_type":`, m.ContentType)
	return append(appendText(b, `,"url":`, m.URL), '}')
}

func appendComment(b []byte, c *Comment) []byte {
	b = appendID(b, `{"id":`, c.ID)
	b = appendUser(append(b, `,"author":`...), &c.Author)
	b = appendText(b, `,"text":`, c.Text)
	if c.ReplyTo == nil {
		b = append(b, `,"reply_to":null`...)
	} else {
		b = appendID(b, `,"reply_to":`, *c.ReplyTo)
	}
	return append(appendTime(b, `,"created_at":`, c.CreatedAt), '}')
}

func appendArray[T any](b []byte, key string, items []T, item func([]byte, *T) []byte) []byte {
	b = append(append(b, key...), '[')
	for i := range items {
		if i > 0 {
			b = append(b, ',')
		}
		b = item(b, &items[i])
	}
	return append(b, ']')
}

func appendBool(b []byte, key string, v bool) []byte { return strconv.AppendBool(append(b, key...), v) }

func appendInt(b []byte, key string, n int) []byte {
	return strconv.AppendInt(append(b, key...), int64(n), 10)
}

func appendID(b []byte, key string, id model.ID) []byte {
	return append(strconv.AppendInt(append(append(b, key...), '"'), int64(id), 10), '"')
}

func appendTime(b []byte, key string, t time.Time) []byte {
	return append(t.AppendFormat(append(append(b, key...), '"'), time.RFC3339Nano), '"')
}

var needsEscape = func() (needs [256]bool) {
	for c := range byte(' ') {
		needs[c] = true
	}
	for _, c := range `"\<>&` {
		needs[c] = true
	}
	return needs
}()

// appendText copies a text that needs no escapes, and leaves any other to the library. All stored
// text is valid UTF-8.
func appendText(b []byte, key, text string) []byte {
	for i := range len(text) {
		if needsEscape[text[i]] {
			return appendJSON(b, key, text)
		}
	}
	return append(append(append(append(b, key...), '"'), text...), '"')
}

func appendJSON[T string | *Audience](b []byte, key string, value T) []byte {
	encoded, _ := json.Marshal(value) // neither type can fail
	return append(append(b, key...), encoded...)
}
