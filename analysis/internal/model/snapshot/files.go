package snapshot

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"sync"

	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/config"
)

// Files holds the snapshots that a configuration names, by path. Each is read when it is first asked for.
type Files map[string]func() (*Snapshot, error)

// Open returns the snapshots for the change from base to head. Both sides get the same ones, since a refresh alters
// no cluster. They are the target's, with what Refreshed lets the change add.
func Open(settings config.Repo, target, base, head *tree.Tree) Files {
	files := Files{}
	for _, name := range settings.Snapshots() {
		files[name] = sync.OnceValues(func() (*Snapshot, error) {
			trusted, err := Read(target, name)
			if id := head.BlobID(name); id == base.BlobID(name) || id == target.BlobID(name) {
				return trusted, err
			}
			// The rule config-invalid reports a file that the change breaks.
			if proposed, broken := Read(head, name); broken == nil {
				return trusted.Refreshed(proposed), nil
			}
			return trusted, err
		})
	}
	return files
}

// Of returns a cluster's snapshot. It is nil if there is none, or it cannot be used.
func (f Files) Of(cluster config.Cluster) *Snapshot {
	read := f[path.Clean(cluster.Snapshot)]
	if read == nil {
		return nil
	}
	s, _ := read() // Faults has the error
	return s
}

// Faults lists, in order, the files that cannot be used.
func (f Files) Faults() (faults []*Fault) {
	for _, name := range sortedKeys(f) {
		_, err := f[name]()
		if fault, is := errors.AsType[*Fault](err); is {
			faults = append(faults, fault)
		}
	}
	return faults
}

// Fault says why a file cannot be used.
type Fault struct {
	Path string
	Err  error
}

func (f *Fault) Error() string {
	return fmt.Sprintf("the snapshot `%s` cannot be used: %v. Write it with `leadline snapshot`, "+
		"or take it out of the configuration", f.Path, f.Err)
}

func (f *Fault) Unwrap() error { return f.Err }

// Read reads one file of a tree. An error is a *Fault.
func Read(files *tree.Tree, name string) (*Snapshot, error) {
	content, err := files.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		err = errors.New("the repository has no such file")
	}
	if err != nil {
		return nil, &Fault{name, err}
	}
	s, err := Parse(content)
	if err != nil {
		return nil, &Fault{name, err}
	}
	s.Path = name
	return s, nil
}

// NamedIn lists the snapshots that a tree's own configuration file names. One that is missing or broken names none.
func NamedIn(files *tree.Tree) []string {
	_, content, _ := config.ReadRepoFile(files.ReadFile)
	settings, _ := config.ParseRepo(content, nil)
	return settings.Snapshots()
}

// NamedAfter lists the snapshots that the configuration names once the change from base to head is merged.
func NamedAfter(settings config.Repo, base, head *tree.Tree) []string {
	before, after := NamedIn(base), NamedIn(head)
	for _, name := range settings.Snapshots() {
		if !slices.Contains(before, name) && !slices.Contains(after, name) {
			after = append(after, name)
		}
	}
	return after
}
