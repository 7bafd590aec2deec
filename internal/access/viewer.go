// Package access is the visibility rule: who sees a post, and who sees its likes and comments. It
// is pure, and every read path goes through it: only it can make the [Post] that rendering takes.
package access

import (
	"time"

	"github.com/kith/kith/internal/model"
)

// A Viewer is what the rule needs to know of the person who is looking.
type Viewer struct {
	ID      model.ID
	Now     model.Time
	Friends *model.Edges
	Hints   model.Hints
	// Pairs holds the viewer's pair with each person whom Hints flags. Anyone who is flagged and
	// missing counts as blocked, so forgetting to load a pair can't leak.
	Pairs map[model.ID]*model.Pair
}

// Unmet reports whether the rule needs a pair that it has not been given.
func (v *Viewer) Unmet(person model.ID) bool {
	return v.Hints.May(person) && person != v.ID && v.Pairs[person] == nil
}

type stance struct{ blocked, hiddenFrom, muted bool }

func (v *Viewer) stanceOf(person model.ID) stance {
	if !v.Hints.May(person) || person == v.ID {
		return stance{}
	}
	pair := v.Pairs[person]
	if pair == nil {
		return stance{blocked: true}
	}
	mine, theirs := pair.From(v.ID)
	return stance{blocked: pair.Blocked(), hiddenFrom: theirs.Has(model.Hide), muted: mine.Has(model.Mute)}
}

// Blocked reports whether the viewer shares a block with someone, whichever of them made it.
func (v *Viewer) Blocked(person model.ID) bool { return v.stanceOf(person).blocked }

// Shut reports whether none of an author's posts can be seen, whatever their audience.
func (v *Viewer) Shut(author model.ID) bool {
	s := v.stanceOf(author)
	return s.blocked || s.hiddenFrom
}

// Subscribes reports whether the author's posts belong in the viewer's timeline, if they are seen.
func (v *Viewer) Subscribes(author model.ID, following *model.Edges) bool {
	return author == v.ID || v.stanceOf(author) == stance{} && (v.Friends.Has(author) || following.Has(author))
}

// Oldest returns the id of the oldest post by the author that the viewer might see.
func (v *Viewer) Oldest(author *model.User) model.ID {
	if author.ID == v.ID || author.VisibleDays == 0 {
		return 0
	}
	return model.FirstID(v.Now.Add(-time.Duration(author.VisibleDays) * model.Day))
}

// Post decides whether the viewer sees a post. author is the user that it names as its author.
func (v *Viewer) Post(post *model.Post, author *model.User) (Post, bool) {
	if !post.Exists() || !author.Exists() || author.ID != post.Author {
		return Post{}, false
	}
	if author.ID != v.ID {
		if v.Shut(author.ID) || post.ID < v.Oldest(author) || !Includes(post.Audience, v.ID, v.Friends.Has(author.ID)) {
			return Post{}, false
		}
	}
	return Post{v, post, author}, true
}
