package tree

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestLinksResolveOnlyInsideTheTree(t *testing.T) {
	outside := t.TempDir()
	dir := filepath.Join(outside, "repo")
	err := errors.Join(
		os.MkdirAll(dir+"/shared", 0o755),
		os.WriteFile(outside+"/private", []byte("private"), 0o644),
		os.WriteFile(dir+"/shared/a", []byte("a"), 0o644),
		os.WriteFile(dir+"/large", make([]byte, 11), 0o644),
		os.Symlink("shared", dir+"/folder"),
		os.Symlink("../private", dir+"/up"),
		os.Symlink(outside+"/private", dir+"/absolute"),
		os.Symlink("loop", dir+"/loop"),
		os.Symlink("..", dir+"/shared/top"),
	)
	if err != nil {
		t.Fatal(err)
	}
	files, err := FromFolder(dir, 10)
	if err != nil {
		t.Fatal(err)
	}
	if content, err := files.ReadFile("folder/top/folder/a"); string(content) != "a" {
		t.Errorf("through links: %q, %v", content, err)
	}
	for name, want := range map[string]error{
		"up": ErrOutside, "absolute": ErrOutside, "../private": ErrOutside,
		"/etc/hostname": ErrOutside, "shared/top/../../../private": ErrOutside,
		"gone": fs.ErrNotExist, "large": ErrUnreadable,
	} {
		if _, err := files.ReadFile(name); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", name, err, want)
		}
	}
	if _, err := files.ReadFile("loop"); err == nil || !strings.Contains(err.Error(), "too many symbolic links") {
		t.Errorf("a loop: %v", err)
	}
	visited := 0
	if err := Walk(files, ".", func(string, Entry) error { visited++; return nil }); err != nil || visited > 1000 {
		t.Errorf("a walk through a link to its own top made %d visits: %v", visited, err)
	}
}

func TestEditsLeaveTheTreeBeneathAlone(t *testing.T) {
	base := FromMap(map[string][]byte{"a/kept": []byte("1"), "a/edited": []byte("1"), "b/gone": []byte("1")})
	head := base.With(map[string][]byte{"a/kept": []byte("1"), "a/edited": []byte("2"), "b/gone": nil, "c/new": {}})
	if got, want := Changed(base, head), []string{"a/edited", "b/gone", "c/new"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if base.Stat("b") != Dir || head.Stat("b") != Missing || head.Stat("c/new") != File {
		t.Errorf("base has %q and head %q", base.Paths(), head.Paths())
	}
}
