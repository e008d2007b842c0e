package forgetest

import (
	"cmp"
	"net/http"
	"slices"
)

// checkResponse names what an external status check was answered for.
type checkResponse struct {
	request *fakeRequest
	check   int64
	commit  string
}

func (g *fakeGitLab) statusChecks(r *fakeRequest) []StatusCheck {
	settings := g.settings(r.repo)
	return slices.DeleteFunc(slices.Clone(settings.StatusChecks), func(check StatusCheck) bool {
		return settings.Plan < Ultimate || r.number <= check.Spared
	})
}

func (g *fakeGitLab) checkState(r *fakeRequest, check StatusCheck) string {
	return cmp.Or(g.responses[checkResponse{r, check.ID, r.version.head}], "pending")
}

func (g *fakeGitLab) checksPass(r *fakeRequest) bool {
	unpassed := func(check StatusCheck) bool { return g.checkState(r, check) != "passed" }
	return !g.settings(r.repo).StatusChecksMustPass || !slices.ContainsFunc(g.statusChecks(r), unpassed)
}

func (g *fakeGitLab) listRequestChecks(c apiCall) answer {
	if g.settings(c.repo).Plan < Ultimate {
		return unauthorized
	}
	var checks []object
	for _, check := range g.statusChecks(c.request) {
		checks = append(checks, object{
			"id": check.ID, "name": check.Name, "external_url": check.URL, "status": g.checkState(c.request, check),
		})
	}
	return g.page(c, checks)
}

func (g *fakeGitLab) respondToCheck(c apiCall) answer {
	sent := decode[struct {
		SHA, Status string
		Check       int64 `json:"external_status_check_id"`
	}](c)
	switch {
	case !slices.ContainsFunc(g.statusChecks(c.request), func(s StatusCheck) bool { return s.ID == sent.Check }):
		return notFound
	case !slices.Contains([]string{"pending", "passed", "failed"}, sent.Status):
		return badRequest("status does not have a valid value")
	case sent.SHA != c.request.version.head:
		return refuse(http.StatusConflict, "SHA does not match HEAD of source branch")
	}
	g.responses[checkResponse{c.request, sent.Check, sent.SHA}] = sent.Status
	return created(object{"id": newID()})
}
