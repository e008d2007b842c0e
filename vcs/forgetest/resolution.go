package forgetest

import (
	"slices"
)

// RequireResolvedThreads makes an open thread block a merge. A GitHub App's repositories say so in a ruleset, and a
// token's in the branch's protection. Gitea has no such setting.
func (r *Repo) RequireResolvedThreads() {
	r.forge.t.Helper()
	core := offering[interface{ core() *fake }](r.forge, "setting for threads", r.forge.backend).core()
	defer core.lock()()
	switch g := r.forge.backend.(type) {
	case *fakeGitHub:
		g.threadsMustResolve = append(g.threadsMustResolve, g.find(r.Path))
	case *fakeGitLab:
		g.settings(g.find(r.Path)).ThreadsMustResolve = true
	}
}

func (g *fakeGitHub) resolutionRule(repo *fakeRepo) object {
	required := g.isApp && slices.Contains(g.threadsMustResolve, repo)
	return object{"type": "pull_request", "parameters": object{"required_review_thread_resolution": required}}
}

func (g *fakeGitHub) refUpdateRule(repo *fakeRepo) answer {
	ref := object{"refUpdateRule": nil}
	if !g.isApp && slices.Contains(g.threadsMustResolve, repo) {
		ref["refUpdateRule"] = object{"requiresConversationResolution": true}
	}
	return ok(object{"data": object{"repository": object{"ref": ref}}})
}
