package gitops

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/flux"
	"github.com/leadline-bot/leadline/analysis/internal/render/manifests"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/config"
)

// checkChartSizes holds each HelmRelease's chart to the limits of Flux's source-controller.
// They are flags, which git need not show, so that passing one is only a warning.
func checkChartSizes(pass *rules.Pass) {
	for _, u := range pass.Units {
		if u.After != nil && u.After.Kind == unit.KindFluxHelmRelease && len(u.After.Releases) > 0 {
			checkChartSize(pass, u.After, u.After.Releases[0])
		}
	}
}

// sourceLimit is a flag of source-controller, with its default.
type sourceLimit struct {
	flag string
	size config.Size
}

var (
	indexLimit     = sourceLimit{"helm-index-max-size", 50 << 20}
	chartLimit     = sourceLimit{"helm-chart-max-size", 10 << 20}
	chartFileLimit = sourceLimit{"helm-chart-file-max-size", 5 << 20}
)

func checkChartSize(pass *rules.Pass, u *unit.Rendered, release unit.Release) {
	// The artifact of an OCIRepository or a generator goes to Helm as it is.
	if reference := u.Owner.Get("spec", "chartRef"); reference.Exists() && reference.Get("kind").Str() != "HelmChart" {
		return
	}
	if release.Chart == "" {
		return
	}
	opened, _ := pass.Head.Open(release.Source)
	files, isTree := opened.(*tree.Tree)
	if !isTree {
		return
	}
	owner := model.Unit(u.Unit)
	if release.Source.Kind == unit.Chart {
		chartLimit.check(pass, u, owner, "the packaged chart", files.Fetched().Archive)
		if size := files.Fetched().Index; size > int(indexLimit.size) && !inUseAtBase(pass, u, release.Source.URL) {
			indexLimit.check(pass, u, owner, "the index of the chart's repository", size)
		}
		return
	}
	for _, read := range u.Reads {
		if read.Op != unit.ReadFile || read.Source != release.Source || !tree.Under(read.Path, release.Dir) {
			continue
		}
		at, limit := owner, chartFileLimit
		if release.Source.Local() {
			at = model.Line(u.ID, read.Path, 0)
		}
		if read.Path == release.Dir {
			limit = chartLimit
		}
		limit.check(pass, u, at, "`"+path.Base(read.Path)+"`", len(files.Content(read.Path)))
	}
}

func (l sourceLimit) check(pass *rules.Pass, u *unit.Rendered, at model.Subject, what string, size int) {
	if size <= int(l.size) || l.isSetIn(pass.Head.Tree()) {
		return
	}
	pass.Report(model.Problem{
		Severity: model.Warning, At: at, Key: l.flag,
		Message: fmt.Sprintf("Flux will not build the chart of %s, unless source-controller runs with a higher "+
			"`--%s`: %s is over the default of %s.", u.Name(), l.flag, what, l.size),
	})
}

func (l sourceLimit) isSetIn(files *tree.Tree) bool {
	return slices.ContainsFunc(files.Paths(), func(file string) bool {
		return manifests.HasExtension(file) && bytes.Contains(files.Content(file), []byte("--"+l.flag))
	})
}

// inUseAtBase reports whether the cluster has that Helm repository already, which suggests that Flux can read it.
func inUseAtBase(pass *rules.Pass, u *unit.Rendered, address string) bool {
	repositories := pass.OriginalBase.Cluster(u.Cluster).Declared("HelmRepository")
	return slices.ContainsFunc(repositories, func(o *object.Object) bool {
		return o.Group == flux.SourceGroup &&
			strings.TrimRight(o.Get("spec", "url").Str(), "/") == strings.TrimRight(address, "/")
	})
}
