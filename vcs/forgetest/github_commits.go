package forgetest

import (
	"fmt"
	"strings"
)

// createCommitOnBranch writes every file with the plain mode.
func (g *fakeGitHub) createCommitOnBranch(c apiCall) answer {
	sent := decode[struct {
		Variables struct {
			Repository, Branch, Parent, Headline, Body string
			Files                                      []struct {
				Path     string
				Contents []byte
			}
		}
	}](c).Variables
	repo := g.find(sent.Repository)
	switch {
	case repo == nil || repo.branches[sent.Branch] == "":
		return graphQLError("NOT_FOUND", "Could not resolve to a Ref")
	case !g.may("contents", true) || repo.isFork():
		return graphQLError("FORBIDDEN", "Resource not accessible by integration")
	case repo.branches[sent.Branch] != sent.Parent:
		return graphQLError("STALE_DATA", fmt.Sprintf("Expected branch to point to %q but it did not.", sent.Parent))
	}
	var entries []treeEntry
	for _, file := range sent.Files {
		entries = append(entries, treeEntry{file.Path, plainMode, g.writeBlob(repo, file.Contents)})
	}
	commit := g.writeCommit(repo, g.writeTree(repo, sent.Parent, entries), sent.Parent, sent.Headline+"\n\n"+sent.Body)
	g.moveBranch(repo, sent.Branch, commit)
	return ok(object{"data": object{"createCommitOnBranch": object{"commit": object{"oid": commit}}}})
}

func (g *fakeGitHub) getGitCommit(c apiCall) answer {
	if !c.repo.has(c.PathValue("sha")) {
		return notFound
	}
	return ok(object{"tree": object{"sha": g.git(c.repo, "rev-parse", c.PathValue("sha")+"^{tree}")}})
}

func (g *fakeGitHub) createBlob(c apiCall) answer {
	sent := decode[struct {
		Content  []byte
		Encoding string
	}](c)
	if sent.Encoding != "base64" {
		return invalid("the fake takes only base64")
	}
	return created(object{"sha": g.writeBlob(c.repo, sent.Content)})
}

func (g *fakeGitHub) createTree(c apiCall) answer {
	sent := decode[struct {
		Base string `json:"base_tree"`
		Tree []treeEntry
	}](c)
	return created(object{"sha": g.writeTree(c.repo, sent.Base, sent.Tree)})
}

func (g *fakeGitHub) createGitCommit(c apiCall) answer {
	sent := decode[struct {
		Message, Tree     string
		Parents           []string
		Author, Committer *struct{}
	}](c)
	if len(sent.Parents) != 1 || sent.Author != nil || sent.Committer != nil {
		return invalid("the fake takes one parent, and no names, with which GitHub would not sign")
	}
	return created(object{"sha": g.writeCommit(c.repo, sent.Tree, sent.Parents[0], sent.Message)})
}

func (g *fakeGitHub) getRef(c apiCall) answer {
	tip := c.repo.branches[strings.TrimPrefix(c.PathValue("ref"), "heads/")]
	if tip == "" {
		return notFound
	}
	return ok(object{"ref": "refs/" + c.PathValue("ref"), "object": object{"sha": tip}})
}

func (g *fakeGitHub) updateRef(c apiCall) answer {
	sent := decode[struct {
		SHA   string
		Force bool
	}](c)
	branch := strings.TrimPrefix(c.PathValue("ref"), "heads/")
	_, diverges := git(c.repo.dir, "merge-base", "--is-ancestor", c.repo.branches[branch], sent.SHA)
	switch {
	case diverges != nil && !sent.Force:
		return invalid("Update is not a fast forward")
	case c.repo.signedOnly && !g.isApp:
		return invalid("Commits must have verified signatures.")
	}
	g.moveBranch(c.repo, branch, sent.SHA)
	return g.getRef(c)
}
