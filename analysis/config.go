package analysis

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"

	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/analysis/internal/rules/all"
	"github.com/leadline-bot/leadline/config"
)

// ParseConfig reads a .leadline.yaml. A fault in it is a *config.ParseError.
func ParseConfig(data []byte) (config.Repo, error) {
	return config.ParseRepo(data, rules.Names(all.Families))
}

// ReadConfig reads the target branch's .leadline.yaml, so that a change cannot switch off its own review.
// A broken one does not block its own repair: if head rewrites it, the defaults apply, and note says so.
func ReadConfig(target, head *Tree) (settings config.Repo, note string, err error) {
	name, content, err := config.ReadRepoFile(target.ReadFile)
	if errors.Is(err, fs.ErrNotExist) {
		return config.Repo{}, "", nil
	}
	if Unreadable(err) {
		return config.Repo{}, "", err
	}
	if err == nil {
		settings, err = ParseConfig(content)
	}
	if err == nil {
		return settings, "", nil
	}
	// A file that head lacks differs too.
	if _, rewritten, _ := config.ReadRepoFile(head.ReadFile); !bytes.Equal(rewritten, content) {
		return config.Repo{}, fmt.Sprintf("The target's `%s` is not valid, so the defaults apply: %v", name, err), nil
	}
	return config.Repo{}, "", fmt.Errorf("%s: %w", name, err)
}

// Unreadable reports whether an error of Tree.ReadFile is the fault of the clone or the disk, and not of the file.
func Unreadable(err error) bool {
	return errors.Is(err, tree.ErrUnreadable) && !errors.Is(err, tree.ErrTooLarge)
}
