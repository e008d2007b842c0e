package helmfile

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// place is a line of a file in the tree under review.
type place struct {
	file string
	line int
}

func (p place) failed(format string, args ...any) *unit.Stop {
	return p.blame(unit.Failed(format, args...))
}

func (p place) skipped(format string, args ...any) *unit.Stop {
	return p.blame(unit.Skipped(format, args...))
}

// blame puts a stop here, unless it has a place.
func (p place) blame(stop *unit.Stop) *unit.Stop {
	if stop.File != "" {
		return stop
	}
	stop.File, stop.Line = p.file, p.line
	if p.line > 0 {
		stop.Reason = fmt.Sprintf("%s:%d: %s", p.file, p.line, stop.Reason)
	} else {
		stop.Reason = p.file + ": " + stop.Reason
	}
	return stop
}

// inTree returns the path that a name in a folder leads to. It is false for one that git cannot hold.
func inTree(dir, name string) (string, bool) {
	joined := path.Join(dir, name)
	outside := path.IsAbs(name) || strings.HasPrefix(name, "~") || joined == ".." || strings.HasPrefix(joined, "../")
	return joined, !outside && !isAddress(name) && !object.HasPlaceholder(name)
}

func isAddress(name string) bool {
	return strings.Contains(name, "://") || strings.Contains(name, "::")
}

var login = regexp.MustCompile(`(//)[^/@]*@|\?.*`)

// shown is a file's name or address without the credential that an address can hold.
func shown(name string) string {
	if !isAddress(name) {
		return name
	}
	return login.ReplaceAllString(name, "$1")
}

// notInGit is the error for a file that only the machine which deploys has.
type notInGit struct{ *unit.Stop }

func (e notInGit) Unwrap() error { return e.Stop }

// tolerates reports whether a missingFileHandler lets a file be missing.
func tolerates(handler string) bool { return handler != "" && handler != "Error" }

// expand lists the paths that an entry names, which can be a pattern. what is the kind of file, for a message.
func (s *scope) expand(dir string, e entry, handler, what string) ([]string, error) {
	pattern, ok := inTree(dir, e.Path)
	unheld := notInGit{e.at.skipped("git does not hold the %s `%s`", what, shown(e.Path))}
	if !ok {
		return nil, unheld
	}
	if found := glob(s.files, pattern); len(found) > 0 || tolerates(handler) {
		return found, nil
	}
	if _, err := s.files.ReadFile(pattern); errors.Is(err, tree.ErrOutside) || tree.IgnoredByGit(s.files, pattern) {
		return nil, unheld
	}
	stop := e.at.failed("the %s %s does not exist", what, pattern)
	stop.Missing = pattern
	return nil, stop
}

func isPattern(name string) bool { return strings.ContainsAny(name, "*?[") }

// glob lists, in order, the paths that match a pattern.
func glob(files tree.FS, pattern string) (found []string) {
	if !isPattern(pattern) {
		if files.Stat(pattern) == tree.Missing {
			return nil
		}
		return []string{pattern}
	}
	for _, dir := range glob(files, path.Dir(pattern)) {
		// What is no folder holds no match.
		entries, _ := files.ReadDir(dir)
		for _, entry := range entries {
			if matches, _ := path.Match(path.Base(pattern), entry.Name); matches && entry.Kind != tree.Missing {
				found = append(found, path.Join(dir, entry.Name))
			}
		}
	}
	return found
}

var yamlName = regexp.MustCompile(`\.ya?ml(\.gotmpl)?$`)

// helmfilesAt returns a file itself, or the helmfiles in a folder.
func helmfilesAt(files tree.FS, name string) (found []string) {
	if files.Stat(name) != tree.Dir {
		return []string{name}
	}
	// A folder that cannot be listed fails the review, as any unreadable path does.
	entries, _ := files.ReadDir(name)
	for _, entry := range entries {
		if entry.Kind == tree.File && yamlName.MatchString(entry.Name) {
			found = append(found, path.Join(name, entry.Name))
		}
	}
	return found
}

// read returns a file's text, with plain line ends.
func (s *scope) read(file string) (string, error) {
	content, err := s.files.ReadFile(file)
	if err != nil {
		stop := unit.StopFor(err)
		if errors.Is(err, fs.ErrNotExist) {
			stop.Missing = file
		}
		return "", stop
	}
	if stop := unit.Withheld(file, content); stop != nil {
		return "", notInGit{stop}
	}
	return strings.ReplaceAll(string(tree.Text(content)), "\r\n", "\n"), nil
}

func isTemplate(file string) bool { return path.Ext(file) == ".gotmpl" }
