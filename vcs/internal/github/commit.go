package github

import (
	"context"
	"encoding/base64"
	"net/http"
	"slices"
	"strings"

	gh "github.com/google/go-github/v62/github"

	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/internal/rest"
)

const commitMutation = `mutation($branch: String!, $repository: String!, $parent: GitObjectID!,
	$headline: String!, $body: String, $files: [FileAddition!]) {
	createCommitOnBranch(input: {
		branch: {repositoryNameWithOwner: $repository, branchName: $branch}, expectedHeadOid: $parent,
		message: {headline: $headline, body: $body}, fileChanges: {additions: $files}
	}) { commit { oid } }
}`

// commitVariables are those that only commitMutation has.
type commitVariables struct {
	Repository string         `json:"repository,omitempty"`
	Parent     string         `json:"parent,omitempty"`
	Headline   string         `json:"headline,omitempty"`
	Body       string         `json:"body,omitempty"`
	Files      []fileAddition `json:"files,omitempty"`
}

type fileAddition struct {
	Path     string `json:"path"`
	Contents string `json:"contents"`
}

// Commit implements vcs.Forge.
func (c *Client) Commit(ctx context.Context, ref vcs.Ref, commit vcs.Commit) (string, error) {
	s := c.session(ref.Repo)
	// The mutation knows no file modes.
	if slices.ContainsFunc(commit.Files, func(file vcs.File) bool { return file.Executable }) {
		return s.commitWithModes(ctx, commit)
	}
	headline, body, _ := strings.Cut(commit.Message, "\n\n")
	vars := commitVariables{Repository: ref.Repo.Path, Parent: commit.Parent, Headline: headline, Body: body}
	for _, file := range commit.Files {
		vars.Files = append(vars.Files, fileAddition{file.Path, base64.StdEncoding.EncodeToString(file.Content)})
	}
	data, err := graphQL[struct {
		CreateCommitOnBranch struct{ Commit struct{ OID string } }
	}](ctx, s, commitMutation, variables{Branch: commit.Branch, commitVariables: vars})
	return data.CreateCommitOnBranch.Commit.OID, err
}

// commitWithModes builds the commit from git's objects. GitHub signs that for an App, but not for a token.
func (s session) commitWithModes(ctx context.Context, commit vcs.Commit) (string, error) {
	tree, err := s.createTree(rest.Repeatable(ctx), commit)
	if err != nil {
		return "", err
	}
	made, _, err := s.Git.CreateCommit(rest.Repeatable(ctx), s.owner, s.name, &gh.Commit{
		Message: &commit.Message, Tree: tree, Parents: []*gh.Commit{{SHA: &commit.Parent}},
	}, nil)
	if err != nil {
		return "", err
	}
	// An update without force would still take a branch that was set back.
	branch, _, err := s.Git.GetRef(ctx, s.owner, s.name, "heads/"+commit.Branch)
	if err != nil {
		return "", err
	}
	if branch.GetObject().GetSHA() != commit.Parent {
		return "", vcs.ErrStale
	}
	branch.Object.SHA = made.SHA
	_, _, err = s.Git.UpdateRef(ctx, s.owner, s.name, branch, false)
	if rest.Refused(err, http.StatusUnprocessableEntity, "not a fast forward") {
		return "", vcs.ErrStale
	}
	return made.GetSHA(), err
}

func (s session) createTree(ctx context.Context, commit vcs.Commit) (*gh.Tree, error) {
	parent, _, err := s.Git.GetCommit(ctx, s.owner, s.name, commit.Parent)
	if err != nil {
		return nil, err
	}
	var entries []*gh.TreeEntry
	for _, file := range commit.Files {
		// Content in the tree itself would have to be UTF-8.
		blob, _, err := s.Git.CreateBlob(ctx, s.owner, s.name, &gh.Blob{
			Content: new(base64.StdEncoding.EncodeToString(file.Content)), Encoding: new("base64"),
		})
		if err != nil {
			return nil, err
		}
		mode := "100644"
		if file.Executable {
			mode = "100755"
		}
		entries = append(entries, &gh.TreeEntry{Path: &file.Path, Mode: &mode, Type: new("blob"), SHA: blob.SHA})
	}
	tree, _, err := s.Git.CreateTree(ctx, s.owner, s.name, parent.GetTree().GetSHA(), entries)
	return tree, err
}
