package rest

import (
	"cmp"
	"slices"

	"github.com/leadline-bot/leadline/vcs"
)

// OldestFirst sorts comments by their time, and within a second by their ID.
func OldestFirst(comments []vcs.Comment) []vcs.Comment {
	slices.SortFunc(comments, func(a, b vcs.Comment) int {
		return cmp.Or(a.Created.Compare(b.Created), cmp.Compare(a.ID, b.ID))
	})
	return comments
}
