package argocd

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// checkRevisions says why Argo CD refuses the sources that lend this one its files. It has one checkout of each
// repository, so it refuses a lender at another commit than the chart, and two lenders that spell a revision apart.
func (r *render) checkRevisions() *unit.Stop {
	var lenders []source
	for _, file := range namedFiles(r.source.settings()) {
		first, _, _ := strings.Cut(file.Str(), "/")
		i := slices.IndexFunc(r.Sources, func(s source) bool { return "$"+s.settings().Get("ref").Scalar() == first })
		if i < 0 || r.Sources[i].Stop != nil || object.Unfilled(r.Sources[i].revision()) {
			continue
		}
		lender := r.Sources[i]
		if lender.settings().Get("chart").Exists() {
			return unit.StopAtField(
				unit.Failed("`%s` names a source with a `chart`, and Argo CD lends files only from git", first),
				lender.Field.Child("chart"))
		}
		for _, earlier := range lenders {
			if earlier.repository() == lender.repository() && earlier.revision() != lender.revision() {
				return twoRevisions(earlier, lender)
			}
		}
		if r.source.repository() == lender.repository() && r.atOtherCommit(lender, file) {
			return twoRevisions(lender, r.source)
		}
		lenders = append(lenders, lender)
	}
	return nil
}

func twoRevisions(lender, other source) *unit.Stop {
	stop := unit.Failed("`$%s` is at `%s`, and a source that is rendered with it has the same repository at `%s`. "+
		"Argo CD refuses two revisions of one repository for one chart",
		lender.settings().Get("ref").Scalar(), cmp.Or(lender.revision(), "HEAD"), cmp.Or(other.revision(), "HEAD"))
	// The one that left the target branch is the likelier cause.
	if other.Location.Source.Local() {
		other = lender
	}
	return unit.StopAtField(stop, other.Field.Child("targetRevision"))
}

func (s source) revision() string { return s.settings().Get("targetRevision").Scalar() }

// repository is the address as Argo CD compares it. Another protocol or a final slash makes it another repository.
func (s source) repository() string {
	address := strings.TrimSuffix(strings.ToLower(strings.TrimSpace(s.settings().Get("repoURL").Str())), ".git")
	if !strings.Contains(address, "://") {
		return strings.Replace(address, ":", "/", 1)
	}
	return strings.TrimPrefix(address, "ssh://")
}

// atOtherCommit reports whether a lender of the chart's own repository is known to be at another commit.
func (r *render) atOtherCommit(lender source, file object.Node) bool {
	name := func(s source) string { return cmp.Or(strings.TrimPrefix(s.revision(), "refs/heads/"), "HEAD") }
	own, other := r.source.Location.Source, lender.Location.Source
	names := []string{name(r.source), name(lender)}
	switch {
	case names[0] == names[1] || object.Unfilled(names[0]) || own.Kind == unit.Artifact:
		return false
	case !own.Local() && !other.Local():
		lent, err := r.fileNamed(file.Str())
		return err == nil && own != other && r.differsIn(other, r.dir, lent.path)
	case slices.Contains(names, "HEAD"):
		// HEAD can be another name for the same branch.
		return own != other && !slices.Contains(names, "main") && !slices.Contains(names, "master")
	}
	// The merge gives the target branch a commit that no other revision has.
	return true
}

var errDiffers = errors.New("the revisions differ")

// differsIn reports whether another revision has other content in a folder or a file, which proves it another commit.
func (r *render) differsIn(other unit.Source, dir, file string) bool {
	otherFiles, err := r.env.Open(other)
	if err != nil || r.files == nil {
		return false
	}
	differs := func(name string) bool {
		own, _ := r.files.ReadFile(name)
		theirs, _ := otherFiles.ReadFile(name)
		return !bytes.Equal(own, theirs)
	}
	return differs(file) || errors.Is(tree.Walk(r.files, dir, func(name string, entry tree.Entry) error {
		if entry.Kind == tree.File && differs(name) {
			return errDiffers
		}
		return nil
	}), errDiffers)
}
