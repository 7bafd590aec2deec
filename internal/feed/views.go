package feed

import (
	"context"
	"slices"

	"github.com/kith/kith/internal/access"
	"github.com/kith/kith/internal/graph"
	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo"
)

// A post comes with this many of its first likes and comments.
const (
	likesShown    = 5
	commentsShown = 3
)

// A View is a post with everything that one viewer is shown of it.
type View struct {
	access.Post
	// MediaURLs runs in parallel with the post's media.
	MediaURLs               []string
	Liked                   bool
	LikeCount, CommentCount int
	Likes                   []*model.User
	Comments                []Comment
}

// ownView shows a post to its author. A fresh one has no likes or comments to load.
func (f *Feed) ownView(ctx context.Context, post *model.Post, fresh bool) (View, error) {
	s, err := f.graph.Restrictions(ctx, post.Author)
	if err != nil {
		return View{}, err
	}
	visible, err := f.visibleRows(ctx, s, []*model.Post{post})
	if err != nil {
		return View{}, err
	}
	if len(visible) == 0 {
		return View{}, errNoPost(post.ID)
	}
	if fresh {
		view := View{Post: visible[0]}
		return view, f.addMedia(ctx, &view)
	}
	views, err := f.views(ctx, s, visible)
	if err != nil {
		return View{}, err
	}
	return views[0], nil
}

// views takes a fixed number of batched rounds, however many posts there are.
func (f *Feed) views(ctx context.Context, s *graph.Sight, posts []access.Post) ([]View, error) {
	tallies, err := f.repo.Tallies(ctx, model.Map(posts, access.Post.Row))
	if err != nil {
		return nil, err
	}
	lists := make([][]model.Reaction, 0, 2*len(tallies))
	for _, t := range tallies {
		lists = append(lists, t[model.Likes].First, t[model.Comments].First)
	}
	if err := graph.Meet(ctx, s, actorOf, lists...); err != nil {
		return nil, err
	}

	views := make([]View, len(posts))
	var likes, comments []model.Reaction
	for i, post := range posts {
		v := &views[i]
		v.Post = post
		v.LikeCount, likes = post.Count(&tallies[i][model.Likes], likesShown, likes)
		v.CommentCount, comments = post.Count(&tallies[i][model.Comments], commentsShown, comments)
		if err := f.addMedia(ctx, v); err != nil {
			return nil, err
		}
	}
	if err := f.addLiked(ctx, s.ID, views, tallies); err != nil {
		return nil, err
	}
	if err := f.addLikes(ctx, views, likes); err != nil {
		return nil, err
	}
	return views, f.addComments(ctx, s, views, posts, comments)
}

func actorOf(r model.Reaction) model.ID { return r.User }

func (f *Feed) addMedia(ctx context.Context, v *View) error {
	for i, id := range v.Row().Media {
		url, err := f.media.URL(ctx, id, v.Row().MediaTypes[i])
		if err != nil {
			return err
		}
		v.MediaURLs = append(v.MediaURLs, url)
	}
	return nil
}

// addLiked looks the viewer's like up only where the tally does not hold every like.
func (f *Feed) addLiked(ctx context.Context, viewer model.ID, views []View, tallies []*repo.Tallies) error {
	var keys []repo.LikeKey
	var unsure []*View
	for i := range views {
		if v, likes := &views[i], &tallies[i][model.Likes]; likes.Partial {
			keys, unsure = append(keys, repo.LikeKey{Post: v.Row().ID, User: viewer}), append(unsure, v)
		} else {
			v.Liked = slices.ContainsFunc(likes.First, func(r model.Reaction) bool { return r.User == viewer })
		}
	}
	likes, err := f.repo.Likes(ctx, keys)
	for i, like := range likes {
		unsure[i].Liked = like.Stands()
	}
	return err
}

// addLikes deals likes, which are in the order of the views, out to them.
func (f *Feed) addLikes(ctx context.Context, views []View, likes []model.Reaction) error {
	users, err := f.repo.Users(ctx, model.Map(likes, actorOf))
	if err != nil {
		return err
	}
	for i := range views {
		v := &views[i]
		n := v.leading(len(likes), func(i int) model.ID { return likes[i].Post })
		v.Likes = slices.DeleteFunc(users[:n:n], func(u *model.User) bool { return !u.Exists() })
		v.LikeCount -= n - len(v.Likes)
		likes, users = likes[n:], users[n:]
	}
	return nil
}

func (f *Feed) addComments(ctx context.Context, s *graph.Sight, views []View, posts []access.Post, refs []model.Reaction) error {
	comments, err := f.VisibleComments(ctx, s, posts, model.Map(refs, idOf))
	if err != nil {
		return err
	}
	for i := range views {
		v := &views[i]
		listed := v.leading(len(refs), func(i int) model.ID { return refs[i].Post })
		shown := v.leading(len(comments), func(i int) model.ID { return comments[i].Post })
		v.Comments, v.CommentCount = comments[:shown:shown], v.CommentCount-(listed-shown)
		refs, comments = refs[listed:], comments[shown:]
	}
	return nil
}

// leading counts the reactions to this post at the start of a list of the given length.
func (v *View) leading(length int, postAt func(int) model.ID) (n int) {
	for n < length && postAt(n) == v.Row().ID {
		n++
	}
	return n
}

func idOf(r model.Reaction) model.ID { return r.ID }
