package forgetest

import (
	"net/http"
	"slices"
	"time"

	"github.com/leadline-bot/leadline/vcs"
)

// mergeable has all of GitLab's checks, which know nothing of the bot.
func (g *fakeGitLab) mergeable(r *fakeRequest) bool {
	settings := g.settings(r.repo)
	pipelinePasses := !r.repo.required[r.Target]
	if p := g.currentPipeline(r); p != nil {
		pipelinePasses = pipelinePasses || settings.accepts(p.status)
	}
	threadsPass := !settings.ThreadsMustResolve || !slices.ContainsFunc(r.conversations, (*conversation).unresolved)
	return pipelinePasses && threadsPass && g.checksPass(r) && approved(g.approvalRules(r.repo), g.approvals[r])
}

func (settings *GitLabProject) accepts(pipelineStatus string) bool {
	return pipelineStatus == "success" || (pipelineStatus == "skipped" && settings.SkippedPipelinesPass)
}

func approved(rules []ApprovalRule, approvals []User) bool {
	return !slices.ContainsFunc(rules, func(rule ApprovalRule) bool {
		return len(rule.counted(approvals)) < rule.Required && !rule.void()
	})
}

// Opening is a moment at which GitLab would have merged a request.
type Opening struct {
	Head string
	At   time.Time
	// Untested is set if the project requires a pipeline, and CI has made none for the head.
	Untested bool
	// Widened is set if CI's pipeline or the approvals would have blocked it, but for what the bot added.
	Widened bool
}

// Openings returns the moments since the last call at which GitLab would have merged the request. One is taken after
// each of the bot's writes, each push, each job and each pipeline, and now.
func (m *MergeRequest) Openings() []Opening {
	m.forge.t.Helper()
	g, r := m.forge.gitLab(), m.request.(*fakeRequest)
	defer g.lock()()
	g.noteOpenings(r.repo)
	openings := g.openings[r]
	delete(g.openings, r)
	return openings
}

// Mergeable reports whether GitLab would merge the request now.
func (m *MergeRequest) Mergeable() bool {
	m.forge.t.Helper()
	g := m.forge.gitLab()
	defer g.lock()()
	return g.mergeable(m.request.(*fakeRequest))
}

// watched notes what each of the bot's writes leaves open.
func (g *fakeGitLab) watched(handle handler) handler {
	return func(c apiCall) answer {
		if c.Method != http.MethodGet && c.repo != nil {
			defer g.noteOpenings(c.repo)
		}
		return handle(c)
	}
}

func (g *fakeGitLab) noteOpenings(repo *fakeRepo) {
	for _, r := range repo.requests {
		if r.isOpen && g.mergeable(r) {
			g.openings[r] = append(g.openings[r], g.opening(r))
		}
	}
}

func (g *fakeGitLab) opening(r *fakeRequest) Opening {
	people := slices.DeleteFunc(slices.Clone(g.approvals[r]), func(user User) bool { return user == bot })
	theirRules := slices.DeleteFunc(slices.Clone(g.approvalRules(r.repo)), func(rule ApprovalRule) bool {
		return rule.Name == vcs.CheckName
	})
	opening := Opening{Head: r.version.head, At: time.Now(), Widened: !approved(theirRules, people)}
	if !r.repo.required[r.Target] {
		return opening
	}
	opening.Untested = true
	for _, p := range g.rankedPipelines(r) {
		if alone := p.statusWithoutBot(); p.head == r.version.head && alone != "" {
			opening.Untested = false
			opening.Widened = opening.Widened || !g.settings(r.repo).accepts(alone)
			break
		}
	}
	return opening
}
