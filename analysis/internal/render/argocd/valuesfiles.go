package argocd

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/helm"
)

// sourceFile is a file, or a glob of files, in a source.
type sourceFile struct {
	source unit.Source
	path   string
}

// errNeedsPlugin is the error for an address such as "secrets://values.yaml", which a Helm plugin reads.
var errNeedsPlugin = unit.Skipped("is read by a Helm plugin")

// fileNamed finds what an entry of valueFiles means: a download, or a path from a $ref's root,
// from the source's root, or from the chart.
func (r *render) fileNamed(written string) (sourceFile, error) {
	first, rest, _ := strings.Cut(written, "/")
	for _, refSource := range r.Sources {
		if ref := refSource.settings().Get("ref").Scalar(); ref == "" || first != "$"+ref {
			continue
		}
		if refSource.Stop != nil {
			return sourceFile{}, refSource.Stop
		}
		return sourceFile{refSource.Location.Source, path.Join(refSource.Location.Root, r.expand(rest))}, nil
	}
	ref, isRef := strings.CutPrefix(first, "$")
	if isRef && !object.Unfilled(first) && (len(r.Sources) > 1 || r.expand(first) == "") {
		return sourceFile{}, unit.Failed("%s names a source with `ref: %s`, and the Application has none", written, ref)
	}
	name, here := r.expand(written), r.source.Location
	switch scheme, _, isAddress := strings.Cut(name, "://"); {
	case isAddress && (scheme == "http" || scheme == "https"):
		return sourceFile{unit.Source{Kind: unit.Download, URL: name}, unit.DownloadName}, nil
	case isAddress:
		return sourceFile{}, fmt.Errorf("%s %w", name, errNeedsPlugin)
	case r.source.Stop != nil:
		return sourceFile{}, r.source.Stop
	case path.IsAbs(name):
		return sourceFile{here.Source, path.Join(here.Root, name)}, nil
	}
	return sourceFile{here.Source, path.Join(r.dir, name)}, nil
}

func (r *render) valuesInputs() []unit.Input {
	var inputs []unit.Input
	for _, written := range namedFiles(r.settings) {
		if file, err := r.fileNamed(written.Str()); err == nil && !ofStandIn(file.path) {
			inputs = append(inputs, unit.Input{Source: file.source, Path: fixedPart(file.path), Values: true})
		}
	}
	return inputs
}

// valuesFiles reads valueFiles. A file counts once: where it is named, or else where a glob first matches it.
func (r *render) valuesFiles(settings object.Node, release *unit.Release) ([]helm.Values, *unit.Stop) {
	entries := settings.Get("valueFiles").Items()
	named := map[sourceFile]bool{}
	for _, entry := range entries {
		if file, err := r.fileNamed(entry.Str()); err == nil {
			named[file] = true
		}
	}
	var values []helm.Values
	var stop *unit.Stop
	taken := map[sourceFile]bool{}
	for _, entry := range entries {
		wanted, err := r.fileNamed(entry.Str())
		var found []sourceFile
		if err == nil {
			found, err = r.matching(wanted)
		}
		switch {
		case errors.Is(err, errNeedsPlugin):
			release.Incomplete = err.Error()
		case err != nil:
			stop = cmp.Or(stop, r.blame(err, entry))
		case len(found) == 0 && !settings.Get("ignoreMissingValueFiles").Bool():
			stop = cmp.Or(stop, r.blame(absent(wanted), entry))
		}
		for _, match := range found {
			if !taken[match] && (match == wanted || !named[match]) {
				taken[match] = true
				values = append(values, helm.Values{Source: match.source, Path: match.path})
			}
		}
	}
	return values, stop
}

// absent says why an entry of valueFiles names no file.
func absent(wanted sourceFile) *unit.Stop {
	if object.Unfilled(wanted.path) && !holdsStrayParameter(wanted.path) {
		return unfilled("values file", wanted.path)
	}
	return missing("values file", wanted.source, wanted.path)
}

func (r *render) require(wanted sourceFile) error {
	files, err := r.env.Open(wanted.source)
	if err == nil && files.Stat(wanted.path) != tree.File {
		return missing("the file", wanted.source, wanted.path)
	}
	return err
}

// matching lists the files that exist under a name or a glob. A folder's files come before its subfolders'.
func (r *render) matching(wanted sourceFile) ([]sourceFile, error) {
	files, err := r.env.Open(wanted.source)
	if err != nil {
		return nil, err
	}
	if !strings.ContainsAny(wanted.path, globCharacters) {
		if files.Stat(wanted.path) != tree.File {
			return nil, nil
		}
		return []sourceFile{wanted}, nil
	}
	var found []sourceFile
	err = tree.Walk(files, fixedPart(wanted.path), func(name string, entry tree.Entry) error {
		if entry.Kind == tree.File && doublestar.MatchUnvalidated(wanted.path, name) {
			found = append(found, sourceFile{wanted.source, name})
		}
		return nil
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	slices.SortStableFunc(found, func(a, b sourceFile) int {
		return slices.Compare(strings.Split(path.Dir(a.path), "/"), strings.Split(path.Dir(b.path), "/"))
	})
	return found, nil
}
