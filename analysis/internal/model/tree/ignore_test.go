package tree

import (
	"strings"
	"testing"
)

func TestIgnorePatterns(t *testing.T) {
	for name, test := range map[string]struct {
		dir, patterns, file string
		want                bool
	}{
		"a name at any depth":            {".", "*.md", "a/b/c.md", true},
		"a folder above the file":        {".", "docs/", "a/docs/c.yaml", true},
		"a file named like the folder":   {".", "docs/", "a/docs", false},
		"anchored at its folder":         {"a/b", "/c.yaml", "a/b/c.yaml", true},
		"anchored, and deeper":           {"a/b", "/c.yaml", "a/b/d/c.yaml", false},
		"outside its folder":             {"a", "*", "ab/c.yaml", false},
		"comment":                        {".", "#a", "#a", false},
		"braces are plain text":          {".", "*.{yaml,yml}", "a.yaml", false},
		"CRLF":                           {".", "a.yaml\r\nb.yaml\r\n", "a.yaml", true},
		"the last match wins":            {".", "!a.yaml\n*.yaml", "a.yaml", true},
		"taken out of an ignored folder": {".", "/*\n!/a/b", "a/b/c.yaml", false},
		// Flux differs from git in these.
		"two stars in a name match nothing":  {".", "a/**.yaml", "a/c.yaml", false},
		"an exclamation mark in brackets":    {".", "[!a].yaml", "a.yaml", true},
		"only the first folder of that name": {".", "**/a/b", "a/a/b", false},
		// A matcher that backtracks would not finish these.
		"many stars":        {".", strings.Repeat("*a", 100) + "b", strings.Repeat("a", 250), false},
		"many double stars": {".", strings.Repeat("**/a/", 100) + "b", strings.Repeat("a/", 250) + "c", false},
		"many braces":       {".", strings.Repeat("{a,a}", 100) + "b", strings.Repeat("a", 250), false},
	} {
		if got := ParseIgnore(test.dir, test.patterns).Ignores(test.file); got != test.want {
			t.Errorf("%s: got %t, want %t", name, got, test.want)
		}
	}
}

func TestIgnoredByGit(t *testing.T) {
	files := FromMap(map[string][]byte{
		".gitignore":       []byte("\ufeff*.env\r\nkeys/**.pem\r\n[!a].txt\r\n**/tmp/out\r\n"),
		"app/.gitignore":   []byte("!public.env\n/charts/\n"),
		"utf16/.gitignore": []byte("\xff\xfex\x00\r\x00\n\x00"),
	})
	for name, want := range map[string]bool{
		"app/secret.env": true, "app/public.env": false, "other/public.env": true,
		"app/charts/db.tgz": true, "charts/db.tgz": false,
		"keys/a.pem": true, "b.txt": true, "a.txt": false, "a/b/tmp/out": true,
		"utf16/x": true, "../outside.yaml": false,
	} {
		if got := IgnoredByGit(files, name); got != want {
			t.Errorf("%s: got %t, want %t", name, got, want)
		}
	}
}
