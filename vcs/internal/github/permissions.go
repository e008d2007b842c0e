package github

import (
	"slices"

	"github.com/leadline-bot/leadline/vcs"
)

// Permissions are all that the App asks for. A later entry for a key raises its level.
var Permissions = []struct {
	Key, Level string
	vcs.Right
}{
	{"metadata", "read", vcs.Right{Name: "Metadata: read", For: "check a commenter's rights"}},
	{"contents", "read", vcs.Right{Name: "Contents: read", For: "fetch the repository"}},
	{"pull_requests", "write", vcs.Right{Name: "Pull requests: write", For: "comment"}},
	{"checks", "write", vcs.Right{Name: "Checks: write", For: "report the check"}},
	{"issues", "read", vcs.Right{Name: "Issues: read", For: "receive commands"}},
	{"contents", "write", vcs.Right{
		Name: "Contents: write", For: "resolve threads and commit fixes", Optional: true, ForFixes: true,
	}},
	{"merge_queues", "read", vcs.Right{Name: "Merge queues: read", For: "report on a merge queue", Optional: true}},
	{"statuses", "write", vcs.Right{Name: "Commit statuses: write", For: "pin the check to the App", Optional: true}},
}

// hookEvents are the events to subscribe to. An App that writes checks is sent
// those of the re-run button unasked.
var hookEvents = []string{"issue_comment", "pull_request", "pull_request_review", "pull_request_review_comment", "push"}

// AppEvents adds the merge queue's event. An App is sent those about its installations unasked.
var AppEvents = append(slices.Clone(hookEvents), "merge_group")
