package access

import (
	"slices"

	"github.com/kith/kith/internal/model"
)

// Includes reports whether an audience takes in someone other than the author.
func Includes(a model.Audience, person model.ID, friend bool) bool {
	_, named := slices.BinarySearch(a.People, person)
	switch a.Kind {
	case model.Public:
		return true
	case model.Friends:
		return friend
	case model.Only:
		return friend && named
	case model.Except:
		return friend && !named
	}
	return false
}

// Widens reports whether the audience next could take in anyone whom previous does not.
func Widens(previous, next model.Audience) bool {
	const anyoneElse = 0
	gains := func(person model.ID, friend bool) bool {
		return Includes(next, person, friend) && !Includes(previous, person, friend)
	}
	return gains(anyoneElse, false) ||
		slices.ContainsFunc(slices.Concat(previous.People, next.People, []model.ID{anyoneElse}), func(person model.ID) bool { return gains(person, true) })
}

// Addressed reports whether a post, when it was last published, was meant for someone whose
// friendship with its author and follow of its author began at the given times, or never. To
// anyone else it is backfill.
func Addressed(post *model.Post, person model.ID, friendSince, followSince model.Time) bool {
	before := func(since model.Time) bool { return since > 0 && since <= post.Published }
	return (before(friendSince) || before(followSince)) && Includes(post.Audience, person, before(friendSince))
}
