package git_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/leadline-bot/leadline/vcs/forgetest"
	"github.com/leadline-bot/leadline/vcs/git"
)

// mirrored is a repository on a forge, and its mirror.
type mirrored struct {
	*git.Mirror
	t       *testing.T
	mirrors *git.Mirrors
	origin  *forgetest.Repo
	remote  git.Remote
}

func mirrorOf(t *testing.T, files forgetest.Files) mirrored {
	t.Parallel()
	forge := forgetest.Start(t, forgetest.GitLab)
	m := mirrored{t: t, mirrors: git.NewMirrors(t.TempDir()), origin: forge.NewRepo(files)}
	access, err := forge.Client().CloneAccess(t.Context(), m.origin.Repo)
	m.must(err)
	m.Mirror = m.mirrors.Open("key")
	m.remote = git.Remote{URL: access.URL, Username: access.Username, Password: access.Password}
	m.must(m.Fetch(t.Context(), m.remote))
	return m
}

func (m mirrored) must(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatal(err)
	}
}

func (m mirrored) commit(branch string, files forgetest.Files) string {
	id := m.origin.Commit(branch, files)
	m.must(m.Fetch(m.t.Context(), m.remote))
	return id
}

func TestMirrorKnowsTheDefaultBranchAndKeepsNoPassword(t *testing.T) {
	m := mirrorOf(t, forgetest.Files{"a": "a\n"})
	if name := m.DefaultBranchName(t.Context()); name != "main" {
		t.Errorf("the default branch is %q", name)
	}
	settings, err := os.ReadFile(filepath.Join(m.Dir(), "config"))
	m.must(err)
	if strings.Contains(string(settings), m.remote.Password) || strings.Contains(string(settings), "Authorization") {
		t.Errorf("the mirror's settings are:\n%s", settings)
	}
}

func TestMirrorSurvivesALockThatAKilledGitLeft(t *testing.T) {
	m := mirrorOf(t, forgetest.Files{"a": "a\n"})
	m.must(os.WriteFile(filepath.Join(m.Dir(), "refs", "heads", "main.lock"), nil, 0o600))
	want := m.commit("main", forgetest.Files{"a": "b\n"})
	if got, err := m.Resolve(t.Context(), "main"); got != want {
		t.Errorf("main is %s, want %s: %v", got, want, err)
	}
}

func TestMirrorIsRemovedOnlyWhenClosed(t *testing.T) {
	m := mirrorOf(t, forgetest.Files{"a": "a\n"})
	if m.mirrors.Remove(m.Dir()) == nil {
		t.Fatal("an open mirror was removed")
	}
	m.must(m.Close())
	m.must(m.mirrors.Remove(m.Dir()))
	if _, err := os.Stat(m.Dir()); err == nil {
		t.Error("the mirror is still there")
	}
}

func TestHunksFollowARenamedFile(t *testing.T) {
	var lines []string
	for i := 1; i <= 30; i++ {
		lines = append(lines, fmt.Sprintf("-- line %d\r\n", i))
	}
	m := mirrorOf(t, forgetest.Files{"old [1].yaml": strings.Join(lines, "")})
	lines = slices.Insert(slices.Delete(lines, 19, 20), 4, "@@ -1 +1 @@\r\n", "++ added\r\n")
	head := m.commit("change", forgetest.Files{
		"old [1].yaml": forgetest.Deleted, "new é.yaml": strings.Join(lines, ""),
	})

	files, err := m.ChangedFiles(t.Context(), "main", head)
	m.must(err)
	if !slices.Equal(files, []git.ChangedFile{{OldPath: "old [1].yaml", Path: "new é.yaml"}}) {
		t.Fatalf("changed: %v", files)
	}
	hunks, err := m.Hunks(t.Context(), "main", head, files[0])
	m.must(err)
	for line, want := range map[int]int{4: 4, 5: 0, 6: 0, 7: 5, 21: 19, 22: 21} {
		if got := hunks.OldLine(line); got != want {
			t.Errorf("line %d was %d, want %d", line, got, want)
		}
	}
	for span, want := range map[[2]int]bool{
		{2, 9}: true, {1, 2}: false, {9, 10}: false, {19, 24}: true, {5, 22}: false, {25, 25}: false,
	} {
		if got := hunks.Shows(span[0], span[1]); got != want {
			t.Errorf("the diff shows %v: %t", span, got)
		}
	}
}

func TestMergeJoinsOrConflicts(t *testing.T) {
	m := mirrorOf(t, forgetest.Files{"a": "a\n", "b": "b\n"})
	apart := m.commit("apart", forgetest.Files{"b": "apart\n"})
	clashing := m.commit("clashing", forgetest.Files{"a": "clashing\n"})
	tip := m.commit("main", forgetest.Files{"a": "main\n"})
	merge, err := m.Merge(t.Context(), tip, apart)
	m.must(err)
	if both, err := m.Run(t.Context(), "show", merge+":a", merge+":b"); string(both) != "main\napart\n" {
		t.Errorf("the merge holds %q: %v", both, err)
	}
	if _, err := m.Merge(t.Context(), tip, clashing); !errors.Is(err, git.ErrConflict) {
		t.Errorf("a conflict gives %v", err)
	}
}
