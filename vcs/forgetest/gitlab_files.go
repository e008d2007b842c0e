package forgetest

import (
	"net/http"
	"slices"

	"github.com/leadline-bot/leadline/vcs"
)

// rawBody is an answer that is not JSON.
type rawBody string

func (g *fakeGitLab) getRawFile(c apiCall) answer {
	content, err := git(c.repo.dir, "show", c.query("ref")+":"+c.PathValue("path"))
	if err != nil {
		return notFound
	}
	return ok(rawBody(content))
}

// lintInclude knows only a configuration that includes one file of another project.
func (g *fakeGitLab) lintInclude(c apiCall) answer {
	content := decode[struct{ Content string }](c).Content
	include := decode[struct {
		Include struct{ File, Project, Ref string }
	}](apiCall{body: []byte(content)}).Include
	if other := g.find(include.Project); other != nil {
		if config, err := git(other.dir, "show", include.Ref+":"+include.File); err == nil {
			return ok(object{"valid": true, "merged_yaml": config})
		}
	}
	return ok(object{"valid": false, "merged_yaml": nil, "errors": []string{"Project not found or access denied"}})
}

// commitOrBranch starts a branch if the call says from where.
func (g *fakeGitLab) commitOrBranch(c apiCall) answer {
	sent := decode[struct {
		Branch  string
		Force   bool
		Start   string `json:"start_sha"`
		Message string `json:"commit_message"`
		Actions []struct {
			Action, Content string
			Path            string `json:"file_path"`
		}
	}](c)
	switch {
	case sent.Start == "":
		return g.createCommit(c)
	case len(sent.Start) != 40 || !c.repo.has(sent.Start):
		return badRequest("Invalid start_sha")
	case c.repo.branches[sent.Branch] != "" && !sent.Force:
		return badRequest("A branch called '" + sent.Branch + "' already exists")
	}
	var entries []treeEntry
	for _, file := range sent.Actions {
		if exists := c.repo.has(sent.Start + ":" + file.Path); exists != (file.Action == "update") {
			return badRequest("A file with this name cannot be given the action " + file.Action)
		}
		entries = append(entries, treeEntry{file.Path, "100644", g.writeBlob(c.repo, []byte(file.Content))})
	}
	commit := g.writeCommit(c.repo, g.writeTree(c.repo, sent.Start, entries), sent.Start, sent.Message)
	g.moveBranch(c.repo, sent.Branch, commit)
	return created(object{"id": commit})
}

func (g *fakeGitLab) createRequest(c apiCall) answer {
	sent := decode[struct {
		Title  string
		Source string `json:"source_branch"`
		Target string `json:"target_branch"`
	}](c)
	switch {
	case sent.Title == "" || c.repo.branches[sent.Source] == "" || c.repo.branches[sent.Target] == "":
		return badRequest("title, source_branch or target_branch is invalid")
	case slices.ContainsFunc(c.repo.requests, func(r *fakeRequest) bool { return r.isOpen && r.Branch == sent.Source }):
		return refuse(http.StatusConflict, "Another open merge request already exists for this source branch")
	}
	author, _ := c.gitLabUser()
	r := &fakeRequest{
		fake: g.fake, repo: c.repo, source: c.repo, isOpen: true, number: len(c.repo.requests) + 1,
		Change: Change{Title: sent.Title, Branch: sent.Source, Target: sent.Target, Author: author},
	}
	c.repo.requests = append(c.repo.requests, r)
	r.newVersion()
	g.requestChanged(r, vcs.Opened, "")
	return created(g.requestJSON(r, r.version))
}

// Opened returns a merge request of a GitLab project that was opened through the API.
func (r *Repo) Opened(number int) *MergeRequest {
	r.forge.t.Helper()
	g := r.forge.gitLab()
	defer g.lock()()
	requests := g.find(r.Path).requests
	if number > len(requests) {
		r.forge.t.Fatalf("%s has no merge request %d", r.Path, number)
	}
	opened := requests[number-1]
	m := &MergeRequest{
		repo: r, forge: r.forge, remote: r.remote, branch: opened.Branch, target: opened.Target, request: opened,
	}
	m.Ref = vcs.Ref{Repo: r.Repo, Number: number}
	return m
}
