package request

import (
	"time"
)

// touchDelay is how long a comment can leave a request's time of update as it is. GitLab moves that once a minute, and
// the others count in seconds.
const touchDelay = 70 * time.Second

// Reading is how things stood when a request's comments were last read to the end. So it is also what the writer of
// any newer comment had before them.
type Reading struct {
	// Updated is the request's time of update, by the forge's clock, and Since is when it was first seen, by ours.
	Updated, Since time.Time
	// Settled is set once any further comment must move that time.
	Settled bool
	// Position is the request's, and Review is the token of the last review.
	Position Position
	Review   string
	// Shadowed is just after the last comment that arrived in shadow mode. The next reading clears it.
	Shadowed time.Time `json:",omitzero"`
}

// Due reports whether a request with that time of update can have comments that were not read.
func (r Reading) Due(updated time.Time) bool {
	return !r.Settled || updated.IsZero() || !updated.Equal(r.Updated)
}

// MarkRead records that all comments were handled, as they were listed at that time.
func (s *State) MarkRead(listed time.Time) {
	since := s.Read.Since
	if since.IsZero() || !s.Request.Updated.Equal(s.Read.Updated) {
		since = listed
	}
	s.Read = Reading{
		Updated: s.Request.Updated, Since: since, Settled: listed.Sub(since) > touchDelay,
		Position: PositionOf(s.Request), Review: s.LastReview.Token,
	}
}
