package request

import (
	"fmt"

	"github.com/leadline-bot/leadline/bot/internal/review"
)

// Subject is what has a state and an inbox: a merge request or, with Queued set, the commit that a merge queue made
// for one.
type Subject struct {
	Repository review.Repository
	Number     int
	Queued     string `json:",omitempty"`
}

// Key names the subject in the database.
func (s Subject) Key() string {
	key := fmt.Sprintf("%s#%d", s.Repository.Key(), s.Number)
	if s.Queued != "" {
		key += "@" + s.Queued
	}
	return key
}
