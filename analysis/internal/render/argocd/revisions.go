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
// repository, so the first lender of the chart's own repository must be at the chart's commit.
func (r *render) checkRevisions() *unit.Stop {
	compared := false
	for _, file := range namedFiles(r.source.settings()) {
		first, _, _ := strings.Cut(file.Str(), "/")
		i := slices.IndexFunc(r.Sources, func(s source) bool { return "$"+s.settings().Get("ref").Scalar() == first })
		if i < 0 || r.Sources[i].Stop != nil {
			continue
		}
		switch lender := r.Sources[i]; {
		case lender.settings().Get("chart").Scalar() != "":
			return unit.StopAtField(
				unit.Failed("`%s` names a source with a `chart`, and Argo CD lends files only from git", first),
				lender.Field.Child("chart"))
		case compared || lender.repository() != r.source.repository():
		case r.atOtherCommit(lender, file):
			return r.twoRevisions(lender)
		default:
			compared = true
		}
	}
	return nil
}

func (r *render) twoRevisions(lender source) *unit.Stop {
	stop := unit.Failed("the chart is at `%s`, and takes files from `$%s`, which is the same repository at `%s`. "+
		"Argo CD refuses two revisions of one repository for one chart",
		r.source.revision(), lender.settings().Get("ref").Scalar(), lender.revision())
	// The one that left the target branch is the likelier cause.
	if r.source.Location.Source.Local() {
		return unit.StopAtField(stop, lender.Field.Child("targetRevision"))
	}
	return unit.StopAtField(stop, r.source.Field.Child("targetRevision"))
}

func (s source) revision() string {
	return cmp.Or(strings.TrimPrefix(s.settings().Get("targetRevision").Scalar(), "refs/heads/"), "HEAD")
}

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
	a, b := r.source.Location.Source, lender.Location.Source
	names := []string{r.source.revision(), lender.revision()}
	switch {
	case names[0] == names[1] || slices.ContainsFunc(names, object.Unfilled) || r.source.Stop != nil ||
		strings.HasPrefix(lender.repository(), "oci://"):
		return false
	case !a.Local() && !b.Local():
		lent, err := r.fileNamed(file.Str())
		return err == nil && a != b && r.differ(a, b, lent.path)
	case slices.Contains(names, "HEAD"):
		// HEAD can be another name for the same branch.
		return a != b && !slices.Contains(names, "main") && !slices.Contains(names, "master")
	}
	// The merge gives the target branch a commit that no other revision has.
	return true
}

var errDiffers = errors.New("the revisions differ")

// differ reports whether two revisions differ in a file or in the chart's folder, which proves them two commits.
func (r *render) differ(a, b unit.Source, file string) bool {
	first, firstErr := r.env.Open(a)
	second, secondErr := r.env.Open(b)
	if firstErr != nil || secondErr != nil {
		return false
	}
	differs := func(name string) bool {
		// A file that one of them lacks is a difference too.
		one, _ := first.ReadFile(name)
		other, _ := second.ReadFile(name)
		return !bytes.Equal(one, other)
	}
	return differs(file) || errors.Is(tree.Walk(first, r.dir, func(name string, entry tree.Entry) error {
		if entry.Kind == tree.File && differs(name) {
			return errDiffers
		}
		return nil
	}), errDiffers)
}
