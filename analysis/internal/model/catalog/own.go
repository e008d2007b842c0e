package catalog

import (
	"errors"
	"path"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
)

// Folder holds a repository's own files.
const Folder = ".leadline/catalog"

// OwnFiles lists a repository's own files.
func OwnFiles(files *tree.Tree) (names []string) {
	if files.Stat(Folder) != tree.Dir {
		return nil
	}
	// The tree remembers a read that fails, and the review then ends in an error.
	entries, _ := files.ReadDir(Folder)
	for _, entry := range entries {
		if ending := path.Ext(entry.Name); ending == ".yaml" || ending == ".yml" {
			names = append(names, path.Join(Folder, entry.Name))
		}
	}
	return names
}

// ReadOwn reads one of a repository's own files.
func ReadOwn(files *tree.Tree, name string) (*File, error) {
	content, err := files.ReadFile(name)
	if err != nil {
		return nil, err
	}
	file, err := Parse(content)
	if err == nil && !strings.Contains(file.Group, ".") {
		return nil, errors.New("`group` must name the API group of a custom kind, such as `widgets.example.com`")
	}
	return file, err
}
