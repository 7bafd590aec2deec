package access

import "github.com/kith/kith/internal/model"

// A Post is a post that one viewer has been found to see.
type Post struct {
	viewer *Viewer
	row    *model.Post
	author *model.User
}

// Row returns the post. Its audience is for its author's eyes alone: see [Post.Own].
func (p Post) Row() *model.Post { return p.row }

// Author returns the post's author.
func (p Post) Author() *model.User { return p.author }

// Own reports whether the viewer is the author.
func (p Post) Own() bool { return p.viewer.ID == p.row.Author }

// shows is the rule for one like or comment, leaving aside what it answers.
func (p Post) shows(r *model.Reaction) bool {
	v := p.viewer
	if r.Post != p.row.ID || v.Blocked(r.User) {
		return false
	}
	open := p.row.Audience.Kind == model.Public && !r.Restricted
	return open || p.Own() || r.User == v.ID || r.User == p.row.Author || v.Friends.Has(r.User)
}

// Shows reports whether the viewer sees a like, or a comment given with every one that it answers.
func (p Post) Shows(thread ...model.Reaction) bool {
	for i := range thread {
		if !p.shows(&thread[i]) {
			return false
		}
	}
	return true
}

// Count returns how many of a tally the viewer sees, and appends the first keep of those to first.
func (p Post) Count(t *model.Tally, keep int, first []model.Reaction) (int, []model.Reaction) {
	count, sampled := 0, t.Partial && (p.row.Audience.Kind == model.Public || p.Own())
	p.each(t.First, func(r *model.Reaction) bool {
		if count++; count <= keep {
			first = append(first, *r)
		}
		return !sampled || count < keep
	})
	if sampled {
		count = t.Open
		p.each(t.Guarded, func(*model.Reaction) bool {
			count++
			return true
		})
	}
	return count, first
}

// each visits the reactions that the viewer sees, of a list in which replies follow their parents.
func (p Post) each(list []model.Reaction, visit func(*model.Reaction) bool) {
	var hidden map[model.ID]bool
	for i := range list {
		switch r := &list[i]; {
		case p.shows(r) && (r.ReplyTo == 0 || !hidden[r.ReplyTo]):
			if !visit(r) {
				return
			}
		case hidden == nil:
			hidden = map[model.ID]bool{r.ID: true}
		default:
			hidden[r.ID] = true
		}
	}
}
