package tree

import (
	"path"
	"slices"
)

// Renamed finds the path that a file of one tree has in the other. Of the given paths that only the other tree has,
// it takes one with the same content, or else the same base name. Failing both, it returns the file's own path.
func Renamed(file string, one, other *Tree, among []string) string {
	found := file
	for _, name := range among {
		switch {
		case one.Stat(name) != Missing:
		case other.BlobID(name) == one.BlobID(file):
			return name
		case path.Base(name) == path.Base(file):
			found = name
		}
	}
	return found
}

// Changed lists, in order, the paths that differ between two trees. A submodule counts as one path.
func Changed(base, head *Tree) []string {
	var changed []string
	for name, before := range base.files {
		if !before.equal(head.files[name]) {
			changed = append(changed, name)
		}
	}
	for name := range head.files {
		if base.files[name] == nil {
			changed = append(changed, name)
		}
	}
	for name, before := range base.mounts {
		if after := head.mounts[name]; after == nil || after.id != before.id {
			changed = append(changed, name)
		}
	}
	for name := range head.mounts {
		if base.mounts[name] == nil {
			changed = append(changed, name)
		}
	}
	slices.Sort(changed)
	return slices.Compact(changed)
}
