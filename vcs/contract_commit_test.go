package vcs_test

import (
	"errors"
	"testing"

	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/forgetest"
)

// commitOn gives files new content on top of a commit of the fixture's clone.
func (s fixture) commitOn(parent, branch string, files forgetest.Files) vcs.Commit {
	commit := vcs.Commit{Branch: branch, Parent: parent, Message: "Fix it\n\nAs asked.\n"}
	for path, content := range files {
		commit.Files = append(commit.Files, vcs.File{
			Path: path, Content: []byte(content),
			Executable: s.repo.Git("ls-tree", "--format=%(objectmode)", parent, path) == "100755",
			Blob:       s.repo.Git("rev-parse", parent+":"+path),
			LastCommit: s.repo.Git("rev-list", "-1", parent, "--", path),
		})
	}
	return commit
}

func TestACommitKeepsModesAndBytesAndNeedsItsParent(t *testing.T) {
	eachOf(t, func(t *testing.T, f *forgetest.Forge) {
		const branch, script, odd = "renovate/a#1", "bin/run.yaml", "a b/ü.yaml"
		s := open(f, forgetest.Change{Branch: branch, Files: forgetest.Files{
			script: forgetest.Executable + "old\n", odd: "old\n",
		}})
		if f.Kind != forgetest.Gitea {
			s.repo.RequireSignatures()
		}
		for _, files := range []forgetest.Files{
			{app: "a: 1\r\nb: \xff", odd: "new\n\n"},
			{app: "a: 2\r\nb: \xfe", script: "new\r\n"},
		} {
			seen := s.Head()
			parent := s.Push(forgetest.Files{"other.yaml": seen})
			_, err := s.client.Commit(t.Context(), s.Ref, s.commitOn(seen, branch, files))
			equal(t, "a commit on a moved branch is stale", errors.Is(err, vcs.ErrStale), true)

			made, err := s.client.Commit(t.Context(), s.Ref, s.commitOn(parent, branch, files))
			check(t, err)
			for path, content := range files {
				equal(t, path, s.File(path), content)
			}
			equal(t, "the commit", s.repo.Git("log", "-1", "--format=%H %P %ae %s|%b", "FETCH_HEAD"),
				made+" "+parent+" leadline@example.com Fix it|As asked.\n")
			equal(t, "changes of modes and names", s.repo.Git("diff", "--summary", parent, made), "")
			f.Eventually("the request to see the commit", func() bool { return s.Head() == made })
		}
	}, forgetest.GitHubApp, forgetest.GitLab, forgetest.Gitea)
}

func TestNoCommitBarsTheBotsApprovalOnGitLab(t *testing.T) {
	t.Parallel()
	s := open(forgetest.Start(t, forgetest.GitLab), forgetest.Change{Branch: "change"})
	for i, test := range []struct {
		rule string
		// A Developer cannot read the setting.
		barred, developer bool
		want              error
	}{
		{vcs.CheckName, true, false, vcs.ErrBarsApproval}, {vcs.CheckName, false, true, vcs.ErrBarsApproval},
		{"security", true, true, nil}, {vcs.CheckName, false, false, nil},
	} {
		s.repo.SetGitLab(func(p *forgetest.GitLabProject) {
			p.Plan, p.CommittersCannotApprove, p.BotIsDeveloper = forgetest.Premium, test.barred, test.developer
			p.ApprovalRules = []forgetest.ApprovalRule{{Name: test.rule, Required: 1}}
		})
		parent := s.Push(forgetest.Files{app: numbered(map[int]string{i + 1: ""})})
		_, err := s.client.Commit(t.Context(), s.Ref, s.commitOn(parent, "change", forgetest.Files{app: "a: 1\n"}))
		if !errors.Is(err, test.want) || (s.Head() == parent) != (test.want != nil) {
			t.Errorf("with %+v the commit gives %v", test, err)
		}
	}
}
