package doctor

import (
	"slices"

	"github.com/leadline-bot/leadline/vcs"
)

// gitHubRules checks the rules that only GitHub has, where they bear on a required status.
func (d Doctor) gitHubRules(setup vcs.Setup) (checks []Check) {
	if d.Name != vcs.GitHub || !setup.Required {
		return nil
	}
	// A token cannot be named as a source.
	if d.isApp() || setup.Source != vcs.AnySource {
		checks = append(checks, d.source(setup))
	}
	if setup.Queue {
		checks = append(checks, d.queue(setup))
	}
	return checks
}

func (d Doctor) source(setup vcs.Setup) Check {
	const subject = "source"
	remedy := "In the rule that requires leadline, allow any source."
	if d.isApp() {
		remedy = "In the rule that requires leadline, pick the App as its source. " +
			"GitHub offers it once it has Commit statuses: write and has reported lately."
	}
	switch setup.Source {
	case vcs.OwnApp:
		return Check{OK, subject, "only this App can report the status", ""}
	case vcs.OtherApp:
		return Check{Broken, subject,
			setup.Branch + " takes the status only from another App, so this server lets nothing merge", remedy}
	}
	return Check{Warning, subject, "anyone who may write, and any workflow, can report the status", remedy}
}

func (d Doctor) queue(setup vcs.Setup) Check {
	const subject = "queue"
	found, remedy := setup.Branch+" has a merge queue", "Have the webhook send Merge groups."
	if d.isApp() {
		remedy = "Under the App's Permissions & events, grant Merge queues: read and subscribe to Merge group. " +
			"Then accept the change on the installation."
	}
	hook, seen := d.ownHook(setup)
	switch {
	case !seen:
		return Check{Unknown, subject, found + ", and it cannot be seen whether a webhook sends its events", remedy}
	case slices.Contains(hook.LacksEvents, "merge_group"):
		return Check{Broken, subject, found + ", but no event tells the server of its commits", remedy}
	}
	return Check{OK, subject, found + ", and the webhook sends its events", ""}
}
