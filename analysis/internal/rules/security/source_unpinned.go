package security

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

var _ = Family.Add(&rules.Rule{
	ID:       "source-unpinned",
	Severity: model.Warning,
	Summary:  "A remote base follows a branch, a chart has no version, or an image has no fixed tag.",
	Why: "The cluster can then change with no commit here, " +
		"and reverting this repository does not bring the old state back.",
	Remedy: "Name a tag, a commit, a digest or a range of versions.",
	Example: `
-- shop/pod.yaml --
 apiVersion: v1
 kind: Pod
 metadata: {name: shop}
 spec:
   containers:
     - name: shop
-      image: shop:1.4.0
+      image: shop:latest
`,
	Check: func(pass *rules.Pass) {
		for o := range pass.Changed() {
			reportUnpinnedChart(pass, o)
			if strings.Contains(o.Annotation("helm.sh/hook"), "test") {
				continue
			}
			for _, container := range o.Containers() {
				reportUnpinnedImage(pass, model.Field(container.Get("image")), container.Get("image").Str())
			}
		}
		for _, u := range pass.Units {
			if u.After != nil {
				reportUnpinnedBases(pass, u.After)
				reportUnpinnedValues(pass, u.After)
			}
		}
	},
})

func reportUnpinned(pass *rules.Pass, at model.Subject, name, how string) {
	pass.Report(model.Problem{
		Message: fmt.Sprintf("`%s` %s, so what runs can change with no commit here.", name, how),
		At:      at, Key: name,
	})
}

// realImage does not match placeholders that another tool replaces, or an empty tag, which does not float.
var realImage = regexp.MustCompile(`^[a-z0-9]([a-z0-9._:/-]*[a-z0-9._-])?$`)

func reportUnpinnedImage(pass *rules.Pass, at model.Subject, name string) {
	image := object.ParseImage(name)
	// Istio's injector fills in "auto".
	if image.Digest != "" || !realImage.MatchString(name) || name == "auto" {
		return
	}
	switch image.Tag {
	case "":
		reportUnpinned(pass, at, image.Repository, "has no tag")
	case "latest":
		reportUnpinned(pass, at, image.Repository, "is on the tag `latest`")
	}
}

func reportUnpinnedValues(pass *rules.Pass, u *unit.Rendered) {
	for i := range u.Releases {
		release := &u.Releases[i]
		if release.Chart != "" {
			continue
		}
		for j := range release.Layers {
			for at, image := range rules.ImagesIn(&release.Layers[j]) {
				reportUnpinnedImage(pass, model.Value(u.ID, release, &release.Layers[j], at), image)
			}
		}
	}
}

const chartWithoutVersion = "is a chart with no version"

func reportUnpinnedChart(pass *rules.Pass, o *object.Object) {
	switch spec := o.Get("spec"); {
	case o.Is("helm.toolkit.fluxcd.io", "HelmRelease"):
		chart := spec.Get("chart", "spec")
		if chart.Get("sourceRef", "kind").Str() == "HelmRepository" && chart.Get("version").Scalar() == "" {
			reportUnpinned(pass, model.Field(chart.Get("chart")), chart.Get("chart").Str(), chartWithoutVersion)
		}
	case o.Is("source.toolkit.fluxcd.io", "OCIRepository") && !pass.IsSelf(spec.Get("url").Str()):
		ref := spec.Get("ref")
		byTag := !ref.Get("digest").Exists() && !ref.Get("semver").Exists()
		if byTag && cmp.Or(ref.Get("tag").Scalar(), "latest") == "latest" {
			reportUnpinned(pass, model.Field(ref.Get("tag")), spec.Get("url").Str(), "is on the tag `latest`")
		}
	case o.Is("argoproj.io", "Application"):
		for _, source := range append(spec.Find("source"), spec.Find("sources[]")...) {
			chart, revision := source.Get("chart"), source.Get("targetRevision").Scalar()
			if chart.Str() != "" && (revision == "" || revision == "HEAD") {
				reportUnpinned(pass, model.Field(chart), chart.Str(), chartWithoutVersion)
			}
		}
	}
}

var (
	pinnedRef     = regexp.MustCompile(`\d\.\d|^v?\d+$|^[0-9a-f]{7,}$|\d{6}|^refs/tags/|\$`)
	movingAddress = regexp.MustCompile(`/(main|master|HEAD|latest|develop)/`)
)

func reportUnpinnedBases(pass *rules.Pass, u *unit.Rendered) {
	for _, source := range nestedSources(u) {
		switch at := rules.SourceLine(pass.Head, u, source); {
		case pass.IsSelf(source.URL):
		case source.Kind == unit.Git && source.Range == "" && !pinnedRef.MatchString(source.Ref):
			reportUnpinned(pass, at, source.URL, "is taken from the moving branch `"+cmp.Or(source.Ref, "HEAD")+"`")
		case source.Kind == unit.Download && movingAddress.MatchString(source.URL):
			reportUnpinned(pass, at, source.URL, "is an address that moves")
		case source.Kind == unit.Chart && source.Range == "" && source.Ref == "":
			reportUnpinned(pass, at, cmp.Or(source.Name, source.URL), chartWithoutVersion)
		}
	}
}
