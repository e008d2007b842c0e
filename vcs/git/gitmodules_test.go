package git_test

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/leadline-bot/leadline/vcs/git"
)

func FuzzModulesAreReadAsGitReadsThem(f *testing.F) {
	for _, seed := range []string{
		"[submodule \"a\"]\n\tpath = a\n\turl = ../a.git\n",
		"\ufeff# c\r\n[Submodule \"A \\\"b\"] PATH=\"a b\" ; c\r\n url = x\\\r\ny#z\r\n[other]\nurl = no",
		"[submodule.A]\nurl = 1\nurl = \"2;\\t\"\nshallow\n[include]\npath = other\n[submodule \"a\"]\nupdate = none",
		"[submodule \"a\"]\nurl = \"open\n", "[submodule \"a\"]\nurl = \\x\n", "[submodule \"a\"\n", "<<<<<<< HEAD\n",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		modules, err := git.ParseModules([]byte(text))
		if strings.Contains(text, "\x00") || !utf8.ValidString(text) {
			return
		}
		list := exec.Command("git", "config", "--file", "-", "--no-includes", "--null", "--list")
		list.Stdin = strings.NewReader(text)
		listed, refused := list.Output()
		if (err != nil) != (refused != nil) {
			t.Fatalf("%q gives %v, and git %v", text, err, refused)
		}
		got, want := map[string]string{}, map[string]string{}
		// Versions of git differ in what they make of a tab inside a value.
		spaced := strings.NewReplacer("\t", " ", "\r", " ").Replace
		for entry := range strings.SplitSeq(string(listed), "\x00") {
			key, value, _ := strings.Cut(entry, "\n")
			rest, isModule := strings.CutPrefix(key, "submodule.")
			if last := filepath.Ext(rest); isModule && (last == ".path" || last == ".url" || last == ".update") {
				want[rest] = spaced(value)
			}
		}
		for _, m := range modules {
			got[m.Name+".path"], got[m.Name+".url"] = spaced(m.Path), spaced(m.URL)
			got[m.Name+".update"] = spaced(m.Update)
		}
		unset := func(_, value string) bool { return value == "" }
		maps.DeleteFunc(got, unset)
		maps.DeleteFunc(want, unset)
		if err == nil && !maps.Equal(got, want) {
			t.Errorf("%q gives %q, and git %q", text, got, want)
		}
	})
}

func TestOnlyACopyInsideTheRepositoryIsUsed(t *testing.T) {
	top := t.TempDir()
	script := exec.Command("sh", "-ec", `git init -q outside; git init -q work; cd outside
git -c user.name=a -c user.email=a@example.test commit -q --allow-empty -m a; git rev-parse HEAD
cd ../work; mkdir -p .git/modules named; cp -R ../outside/.git .git/modules/kept; cp -R ../outside embedded
ln -s ../outside linked; ln -s ../../../outside/.git .git/modules/linked
echo "gitdir: ../../outside/.git" > named/.git`)
	script.Dir, script.Stderr = top, os.Stderr
	commit, err := script.Output()
	if err != nil {
		t.Fatal(err)
	}
	repo, err := git.Open(t.Context(), filepath.Join(top, "work"))
	if err != nil {
		t.Fatal(err)
	}
	for module, want := range map[git.Module]bool{
		{Name: "kept", Path: "gone"}: true, {Name: "a", Path: "embedded"}: true,
		{Name: "linked", Path: "linked"}: false, {Name: "a", Path: "named"}: false,
		{Name: "../../../outside/.git", Path: "../outside"}: false,
	} {
		if got := repo.CloneOf(t.Context(), module, strings.TrimSpace(string(commit))) != nil; got != want {
			t.Errorf("%+v is used: %t", module, got)
		}
	}
}
