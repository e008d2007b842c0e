package plugin

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/config"
)

// copyTo writes the source out as plain files, so that no link can lead out of the copy,
// and returns a note for each file that it left out.
func (s Spec) copyTo(root string, files tree.FS, limit config.Size) (notes []string, err error) {
	if files.Stat(s.Dir) != tree.Dir {
		stop := unit.Failed("the folder %s does not exist", s.Dir)
		if s.Source.Local() {
			stop.Missing = s.Dir
		}
		return nil, stop
	}
	var size config.Size
	// needed is a submodule in its folder that is out of reach. The walk goes on, so that the rest counts as read.
	var needed string
	err = tree.Walk(files, ".", func(name string, entry tree.Entry) error {
		if entry.Submodule {
			_, err := unit.Unrecorded(files).ReadDir(name)
			switch dir := path.Clean(s.Dir); {
			case err == nil:
				return nil
			case tree.Under(name, dir):
				needed = name
			default:
				// Most plugins never look outside their folder, so this one must not stop them.
				notes = append(notes, fmt.Sprintf("the plugin was not given a folder: %v", err))
			}
			return fs.SkipDir
		}
		if entry.Kind != tree.File {
			return nil
		}
		// A crafted commit can hold a .git folder, whose settings would run commands.
		if strings.Contains(strings.ToLower("/"+name+"/"), "/.git/") || !filepath.IsLocal(name) {
			notes = append(notes, fmt.Sprintf("the plugin was not given %s", name))
			return nil
		}
		content, err := files.ReadFile(name)
		if errors.Is(err, tree.ErrUnreadable) && !tree.Under(name, path.Clean(s.Dir)) {
			notes = append(notes, fmt.Sprintf("the plugin was not given a file: %v", err))
			return nil
		} else if err != nil {
			return err
		}
		if size += config.Size(len(content)); size > limit {
			return unit.Errored("the plugin's scratch copy is over the sourceSize limit of %s", limit)
		}
		return writeFile(filepath.Join(root, name), content)
	})
	if err == nil && needed != "" {
		_, err = files.ReadDir(needed)
	}
	return notes, err
}

func writeFile(name string, content []byte) error {
	if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, content, 0o600)); err != nil {
		return unit.Errored("write the plugin's scratch copy: %v", err)
	}
	return nil
}
