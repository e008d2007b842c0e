package forgetest

import (
	"net/http"
	"slices"
)

func (g *fakeGitLab) getBranch(c apiCall) answer {
	tip := c.repo.branches[c.PathValue("branch")]
	if tip == "" {
		return notFound
	}
	return ok(object{"name": c.PathValue("branch"), "commit": object{"id": tip}})
}

// createCommit builds on whatever the branch's tip is. An update keeps a file's mode.
func (g *fakeGitLab) createCommit(c apiCall) answer {
	sent := decode[struct {
		Branch  string
		Message string `json:"commit_message"`
		Actions []struct {
			Action, Encoding string
			Path             string `json:"file_path"`
			LastCommit       string `json:"last_commit_id"`
			Content          []byte
		}
	}](c)
	tip := c.repo.branches[sent.Branch]
	if tip == "" || slices.Contains(g.settings(c.repo).Protected, sent.Branch) {
		return forbidden
	}
	var entries []treeEntry
	for _, file := range sent.Actions {
		mode := g.git(c.repo, "ls-tree", "--format=%(objectmode)", tip, "--", file.Path)
		switch {
		case file.Action != "update" || file.Encoding != "base64" || mode == "":
			return badRequest("the fake only updates files that exist, from base64")
		case file.LastCommit != "" && file.LastCommit != g.git(c.repo, "rev-list", "-1", tip, "--", file.Path):
			return refuse(http.StatusBadRequest, "The file has changed since you started editing it: "+file.Path)
		}
		entries = append(entries, treeEntry{file.Path, mode, g.writeBlob(c.repo, file.Content)})
	}
	commit := g.writeCommit(c.repo, g.writeTree(c.repo, tip, entries), tip, sent.Message)
	g.moveBranch(c.repo, sent.Branch, commit)
	return created(object{"id": commit})
}

// barsBot reports whether the bot has lost the right to approve a request by adding a commit to it.
func (g *fakeGitLab) barsBot(r *fakeRequest) bool {
	return g.settings(r.repo).CommittersCannotApprove &&
		g.git(r.repo, "rev-list", "--committer="+string(bot)+"@", r.version.base+".."+r.version.head) != ""
}
