package gate

import (
	"slices"

	"github.com/leadline-bot/leadline/vcs"
)

// CommitVerdict is one request's own verdict on its head. A status belongs to a commit, so among the open requests
// with one head the verdict of the greatest weight holds for all. It is stored as JSON, so a field keeps its name.
type CommitVerdict struct {
	Commit, Description string
	State               vcs.State
	Overridden, Partial bool
}

// VerdictOn returns the standing as a verdict on that commit.
func (s Standing) VerdictOn(commit string) CommitVerdict {
	status := s.Status()
	return CommitVerdict{
		Commit: commit, Description: status.Description, State: status.State,
		Overridden: s.Override != nil, Partial: status.Partial,
	}
}

// Weight orders verdicts: success, partial success, pending, error, failure. An override is given for the commit, and
// so outweighs them all.
func (v CommitVerdict) Weight() int {
	states := []vcs.State{vcs.StateSuccess, vcs.StatePending, vcs.StateError, vcs.StateFailure}
	switch {
	case v.Overridden:
		return 2 * len(states)
	case v.Partial:
		return 1
	}
	return 2 * slices.Index(states, v.State)
}
