package forgetest

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
)

// undescribed are the calls that the pruned description leaves out.
var undescribed = []string{
	"/app/installations", "/installation/repositories",
	"/repos/{owner}/{repo}/activity",
	"/app/hook/config", "/repos/{owner}/{repo}/hooks",
	"/repos/{owner}/{repo}/branches/{branch}", "/repos/{owner}/{repo}/rules/branches/{branch}",
	"/repos/{owner}/{repo}/git/matching-refs/{ref...}",
	"/repos/{owner}/{repo}/git/blobs", "/repos/{owner}/{repo}/git/trees",
	"/repos/{owner}/{repo}/git/commits", "/repos/{owner}/{repo}/git/commits/{sha}",
	"/repos/{owner}/{repo}/git/ref/{ref...}", "/repos/{owner}/{repo}/git/refs/{ref...}",
	"/repos/{owner}/{repo}/actions/runs", "/repos/{owner}/{repo}/actions/runs/{id}/jobs",
	"/repos/{owner}/{repo}/actions/jobs/{id}/rerun",
}

var description = sync.OnceValues(func() (*openapi3.T, error) {
	return openapi3.NewLoader().LoadFromFile(filepath.Join(Data(), "github-openapi.json"))
})

// checkAgainstDescription checks a call's path, query and body, if Data has the description.
func checkAgainstDescription(c apiCall) error {
	_, pattern, _ := strings.Cut(c.Pattern, " /api/v3")
	if Data() == "" || slices.Contains(undescribed, pattern) {
		return nil
	}
	spec, err := description()
	if err != nil {
		return err
	}
	item := spec.Paths.Find(pattern) // whatever the parameters are called
	if item == nil || item.GetOperation(c.Method) == nil {
		return routers.ErrPathNotFound
	}
	route := &routers.Route{Spec: spec, PathItem: item, Method: c.Method, Operation: item.GetOperation(c.Method)}
	parameters, segments := map[string]string{}, strings.Split(strings.TrimPrefix(c.URL.Path, "/api/v3"), "/")
	for path, other := range spec.Paths.Map() {
		if other == item {
			for i, name := range strings.Split(path, "/") {
				parameters[strings.Trim(name, "{}")] = segments[i]
			}
		}
	}
	if route.Operation.OperationID == "pulls/create-review-comment" && decode[commentBody](c).InReplyTo != 0 {
		// The schema requires a position, but its own description says that a reply needs none.
		return nil
	}
	return openapi3filter.ValidateRequest(c.Context(), &openapi3filter.RequestValidationInput{
		Request: c.Request, Route: route, PathParams: parameters,
		Options: &openapi3filter.Options{SkipSettingDefaults: true},
	})
}
