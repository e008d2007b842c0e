package source

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

func TestSubmoduleAddresses(t *testing.T) {
	const web, ssh = "https://git.example.test/acme/gitops.git", "git@git.example.test:acme/gitops.git"
	for _, test := range [][3]string{
		{web, "../base.git", "https://git.example.test/acme/base.git"},
		{web + "/", "./base/", web + "/base"},
		{web, "../../other/base", "https://git.example.test/other/base"},
		{ssh, "../../other/base", "git@git.example.test:other/base"},
		{"ssh://git@git.example.test:2222/acme/gitops", "../base", "ssh://git@git.example.test:2222/acme/base"},
		{"", ssh, ssh},
		{web, "../../../elsewhere.test/base", ""},
		{"", "../base.git", ""},
		{"/srv/gitops", "../base.git", ""},
		{web, "/srv/base.git", ""},
		{web, "base.git", ""},
		{web, "file:///srv/base.git", ""},
		{web, "ext::sh -c true", ""},
		{web, "--upload-pack=true", ""},
		{web, "ssh://-oProxyCommand=true/base", ""},
		{web, "ssh://git@-oProxyCommand=true/base", ""},
		{web, "git@git.example.test:-base", ""},
		{web, web + "\r", ""},
	} {
		if got, err := submoduleAddress(test[0], test[1]); got != test[2] || (err != nil) != (got == "") {
			t.Errorf("%q from %q is %q (%v), want %q", test[1], test[0], got, err, test[2])
		}
	}
}

func FuzzARelativeAddressStaysOnItsHost(f *testing.F) {
	f.Add("../../a//../@b")
	f.Fuzz(func(t *testing.T, rest string) {
		const host = "https://git.example.test/"
		if got, err := submoduleAddress(host+"acme/gitops", "./"+rest); err == nil && !strings.HasPrefix(got, host) {
			t.Errorf("%q leads to %q", rest, got)
		}
	})
}

func TestSubmodulesMeetTheirLimits(t *testing.T) {
	t.Parallel()
	read := func(dir string, names ...string) (err error) {
		files := fetcher(t, Options{}).WithSubmodules(t.Context(), must(tree.FromFolder(dir, 1<<20)), nil)
		for _, name := range names {
			_, err = files.ReadFile(name)
		}
		return err
	}
	checkOut := func(dir, name string) string {
		writeFile(filepath.Join(dir, name, ".git"), "")
		writeFile(filepath.Join(dir, name, "file"), "")
		return fmt.Sprintf("[submodule %q]\npath = %[1]s\nurl = ../a\n", name)
	}
	wantLimit := func(err error, text string) {
		t.Helper()
		if err == nil || unit.StopFor(err).Status != errored || !strings.Contains(err.Error(), text) {
			t.Errorf("got %v, want an error with %q", err, text)
		}
	}
	deep := t.TempDir()
	for depth := range maxSubmoduleDepth + 1 {
		dir := filepath.Join(deep, strings.Repeat("a/", depth))
		writeFile(filepath.Join(dir, ".gitmodules"), checkOut(dir, "a"))
	}
	must(0, read(deep, "a/a/a/a/file"))
	wantLimit(read(deep, "a/a/a/a/a/file"), "more than 4 submodules deep")

	wide, modules, names := t.TempDir(), "", []string{}
	for i := range maxSubmodules + 1 {
		modules, names = modules+checkOut(wide, fmt.Sprint(i)), append(names, fmt.Sprint(i, "/file"))
	}
	writeFile(filepath.Join(wide, ".gitmodules"), modules)
	must(0, read(wide, names[1:]...))
	wantLimit(read(wide, names...), "more than 500 submodules")
}
