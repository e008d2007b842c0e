package helm

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

func hasLock(c *chart.Chart) bool { return c.Lock.Digest != "" || len(c.Lock.Dependencies) > 0 }

func lockEntries(lock *chart.Lock) []*chart.Dependency {
	return slices.DeleteFunc(slices.Clone(lock.Dependencies), func(one *chart.Dependency) bool { return one == nil })
}

// lockEntryFor returns the entry of a lock that meets a dependency, or nil.
func lockEntryFor(wanted *chart.Dependency, lock *chart.Lock) *chart.Dependency {
	for _, locked := range lockEntries(lock) {
		sameRepository := strings.TrimRight(locked.Repository, "/") == strings.TrimRight(wanted.Repository, "/")
		if locked.Name == wanted.Name && (sameRepository || namesRepository(wanted)) && allows(wanted, locked.Version) {
			return locked
		}
	}
	return nil
}

// namesRepository reports whether a dependency gives its repository by a name, and not by its address.
func namesRepository(wanted *chart.Dependency) bool {
	return wanted.Repository != "" && !strings.Contains(wanted.Repository, "://")
}

// pinned gives each remote dependency the version that the lock has for it, if that still fits.
func pinned(all []*chart.Dependency, lock *chart.Lock) (result []*chart.Dependency) {
	for _, wanted := range all {
		one := *wanted
		if locked := lockEntryFor(wanted, lock); locked != nil && !strings.HasPrefix(wanted.Repository, "file://") {
			one.Version = locked.Version
		}
		result = append(result, &one)
	}
	return result
}

// checkLock refuses a lock that was made for other dependencies, as `helm dependency build` does.
func (l *loader) checkLock(c *chart.Chart) error {
	all, name := c.Metadata.Dependencies, ""
	unmet := slices.IndexFunc(all, func(wanted *chart.Dependency) bool { return lockEntryFor(wanted, c.Lock) == nil })
	if unmet >= 0 {
		name = all[unmet].Name
	}
	// Helm puts a repository's address in place of its name before it takes the digest, and git lacks that address.
	if digestFits(c) || (unmet < 0 && slices.ContainsFunc(all, namesRepository)) {
		return nil
	}
	f := l.folderOf(c)
	stop := unit.Failed("%s is out of step with the dependencies in %s, so `helm dependency build` fails. "+
		"Run `helm dependency update`, and commit the lock", f.path(f.lockFile()), f.dependenciesFile())
	stop.File, stop.Line = f.placeOf(name)
	return stop
}

// digestFits reports whether a lock's digest is that of the dependencies as they are written.
// A chart of the first format can also have the digest that Helm 2 gave it.
func digestFits(c *chart.Chart) bool {
	fits := func(encoded []byte, err error) bool {
		return err == nil && c.Lock.Digest == fmt.Sprintf("sha256:%x", sha256.Sum256(encoded))
	}
	written := c.Metadata.Dependencies
	return fits(json.Marshal([][]*chart.Dependency{written, c.Lock.Dependencies})) ||
		(c.Metadata.APIVersion == chart.APIVersionV1 &&
			fits(json.Marshal(map[string][]*chart.Dependency{"dependencies": written})))
}

// noteStaleLock notes where a controller, which goes by the lock, deploys other than what is written.
func (l *loader) noteStaleLock(c *chart.Chart) {
	f, entries := l.folderOf(c), lockEntries(c.Lock)
	for _, wanted := range unvendored(c, c.Metadata.Dependencies) {
		if lockEntryFor(wanted, c.Lock) != nil {
			continue
		}
		outcome := "lacks it, so it is not deployed"
		if i := slices.IndexFunc(entries, named(wanted.Name)); i >= 0 {
			outcome = "has " + entries[i].Version + ", and that is what is deployed"
			if allows(wanted, entries[i].Version) {
				outcome = "has it from another repository, and that is what is deployed"
			}
		}
		l.noteStale(c, wanted, "`"+f.lockFile()+"` "+outcome)
	}
	for _, locked := range unvendored(c, entries) {
		if file, _ := f.placeOf(""); file != "" && !slices.ContainsFunc(c.Metadata.Dependencies, named(locked.Name)) {
			l.flaws = append(l.flaws, unit.Flaw{File: file, Text: fmt.Sprintf(
				"Chart `%s` no longer asks for `%s`, but `%s` has it, so it is still deployed.",
				c.Name(), locked.Name, f.lockFile())})
		}
	}
}

func named(name string) func(*chart.Dependency) bool {
	return func(dependency *chart.Dependency) bool { return dependency.Name == name }
}
