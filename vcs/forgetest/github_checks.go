package forgetest

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/leadline-bot/leadline/vcs"
)

const maxCheckText = 65535

type commitStatus struct {
	repo        *fakeRepo
	commit      string
	Context     string    `json:"context"`
	State       vcs.State `json:"state"`
	Description string    `json:"description"`
	TargetURL   string    `json:"target_url"`
}

func (g *fakeGitHub) createStatus(c apiCall) answer {
	status := decode[commitStatus](c)
	status.repo, status.commit = c.repo, c.PathValue("sha")
	switch {
	case !c.repo.has(status.commit):
		return invalid("No commit found for SHA")
	case !slices.Contains([]vcs.State{"pending", "success", "failure", "error"}, status.State):
		return invalid("State is not included in the list")
	case utf8.RuneCountInString(status.Description) > 140:
		return invalid("Description is too long (maximum is 140 characters)")
	case strings.ContainsFunc(status.Description, func(r rune) bool { return r > 0xFFFF }):
		return invalid("Description doesn't accept 4-byte Unicode")
	case !validURL(status.TargetURL):
		return invalid("Target url must use http(s) scheme")
	}
	g.statuses = append(g.statuses, status)
	return created(status)
}

func (g *fakeGitHub) listStatuses(c apiCall) answer {
	var newestFirst []object
	for _, s := range slices.Backward(g.statuses) {
		if s.repo == c.repo && s.commit == c.PathValue("sha") {
			newestFirst = append(newestFirst, object{
				"context": s.Context, "state": s.State, "description": s.Description, "target_url": orNull(s.TargetURL),
			})
		}
	}
	return g.page(c, newestFirst)
}

type checkRun struct {
	repo       *fakeRepo
	ID         int64  `json:"id"`
	Name       string `json:"name"`
	HeadSHA    string `json:"head_sha"`
	ExternalID string `json:"external_id"`
	DetailsURL string `json:"details_url"`
	Status     string `json:"status"`
	Conclusion string `json:"conclusion,omitempty"`
	Output     struct {
		Title       string            `json:"title"`
		Summary     string            `json:"summary"`
		Text        string            `json:"text"`
		Annotations []json.RawMessage `json:"annotations,omitempty"`
	} `json:"output"`
}

// saveCheckRun creates a run, or lays the fields sent over one.
func (g *fakeGitHub) saveCheckRun(c apiCall) answer {
	stored, status := &checkRun{repo: c.repo, ID: newID(), Status: "queued"}, http.StatusCreated
	if id := c.PathValue("id"); id != "" {
		i := slices.IndexFunc(g.runs, func(run *checkRun) bool { return formatID(run.ID) == id })
		if i < 0 {
			return notFound
		}
		stored, status = g.runs[i], http.StatusOK
	}
	run := *stored
	switch err := json.Unmarshal(c.body, &run); {
	case err != nil, run.Name == "", !validURL(run.DetailsURL):
		return invalid("Invalid request")
	case !c.repo.has(run.HeadSHA):
		return invalid("No commit found for SHA")
	case run.Status == "completed" && run.Conclusion == "":
		return invalid("conclusion wasn't supplied")
	case (run.Output.Title == "") != (run.Output.Summary == ""):
		return invalid("output needs a title and a summary")
	case len(run.Output.Summary) > maxCheckText, len(run.Output.Text) > maxCheckText:
		return invalid("Only 65535 characters are allowed")
	case len(run.Output.Annotations) > 50:
		return invalid("No more than 50 items are allowed")
	}
	// A run with a conclusion stays finished, whatever status is sent.
	if run.Conclusion != "" {
		run.Status = "completed"
	}
	*stored = run
	if status == http.StatusCreated {
		g.runs = append(g.runs, stored)
	}
	return answer{status, run}
}

func (g *fakeGitHub) lastRun(repo *fakeRepo, commit, name string) *checkRun {
	for _, run := range slices.Backward(g.runs) {
		if run.repo == repo && run.HeadSHA == commit && run.Name == name {
			return run
		}
	}
	return nil
}

// listCheckRuns promises no order. The filter "latest" goes by when a run finished, so it may hide one that is running.
func (g *fakeGitHub) listCheckRuns(c apiCall) answer {
	var runs, finished []object
	for _, run := range g.runs {
		if run.repo == c.repo && run.HeadSHA == c.PathValue("sha") && run.Name == c.query("check_name") {
			runs = append(runs, object{
				"id": run.ID, "name": run.Name, "status": run.Status, "conclusion": orNull(run.Conclusion),
				"external_id": run.ExternalID, "details_url": run.DetailsURL, "output": run.Output,
			})
			if run.Conclusion != "" {
				finished = runs[len(runs)-1:]
			}
		}
	}
	if c.query("filter") != "all" && finished != nil {
		runs = finished
	}
	return ok(object{"total_count": len(runs), "check_runs": g.page(c, runs).body})
}

func (g *fakeGitHub) status(repo vcs.Repo, commit string) vcs.Status {
	defer g.lock()()
	return g.statusOf(g.find(repo.Path), commit)
}

var conclusionStates = map[string]vcs.State{
	"": vcs.StatePending, "success": vcs.StateSuccess, "neutral": vcs.StateSuccess, "skipped": vcs.StateSuccess,
}

func (g *fakeGitHub) statusOf(repo *fakeRepo, commit string) vcs.Status {
	if run := g.lastRun(repo, commit, vcs.CheckName); run != nil {
		state := cmp.Or(conclusionStates[run.Conclusion], vcs.StateFailure)
		return vcs.Status{
			Commit: commit, State: state, Partial: run.Conclusion == "neutral",
			Description: run.Output.Title, Summary: run.Output.Summary, URL: run.DetailsURL,
		}
	}
	for _, s := range slices.Backward(g.statuses) {
		if s.repo == repo && s.commit == commit && strings.EqualFold(s.Context, vcs.CheckName) {
			return vcs.Status{Commit: commit, State: s.State, Description: s.Description, URL: s.TargetURL}
		}
	}
	return vcs.Status{}
}

func (g *fakeGitHub) gateOf(r *fakeRequest) vcs.Status { return g.statusOf(r.repo, r.version.head) }

func (g *fakeGitHub) mergeable(r *fakeRequest) bool { return g.gateOf(r).State == vcs.StateSuccess }
