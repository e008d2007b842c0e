package analysis_test

import (
	"context"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/leadline-bot/leadline/analysis"
	"github.com/leadline-bot/leadline/analysis/report"
	"github.com/leadline-bot/leadline/config"
)

type refusing analysis.BaseRefusal

func (r refusing) Lend(context.Context, string) (analysis.LentBase, error) {
	return analysis.LentBase{}, analysis.BaseRefusal(r)
}

func TestAChangeThatIsAllBehindPrivateBasesDoesNotPass(t *testing.T) {
	t.Parallel()
	forge := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer forge.Close()
	overlay := func(ref, more string) string {
		return "resources:\n  - " + forge.URL + "/acme/base.git//shop?ref=" + ref + "\n" + more
	}
	application := func(ref string) string {
		return `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: cart, namespace: argocd}
spec:
  project: default
  destination: {name: in-cluster, namespace: cart}
  source:
    repoURL: ` + forge.URL + `/acme/base.git
    path: cart
    targetRevision: ` + ref + "\n"
	}
	settings := func(level string) string {
		return "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: web}\ndata: {level: " + level + "}\n"
	}
	const shop, cart, web = "shop/kustomization.yaml", "argocd/cart.yaml", "web/settings.yaml"
	c, cache := parseCase(t, &txtar.Archive{}), t.TempDir()
	c.base = files{shop: overlay("v1.0.0", ""), cart: application("v1.0.0"), web: settings("info")}

	for name, test := range map[string]struct {
		edits files
		// cause is the file of the one finding, if the change is blocked.
		cause string
	}{
		"an overlay":            {files{shop: overlay("v1.0.0", "namespace: shop\n")}, shop},
		"a new overlay":         {files{"new/" + shop: overlay("v1.0.0", "")}, "new/" + shop},
		"an owner":              {files{cart: application("v2.0.0")}, cart},
		"a removed overlay":     {files{shop: ""}, shop},
		"a removed owner":       {files{cart: ""}, cart},
		"another unit":          {files{web: settings("debug")}, ""},
		"with another unit too": {files{web: settings("debug"), shop: overlay("v2.0.0", "")}, ""},
	} {
		head := maps.Clone(c.base)
		for file, content := range test.edits {
			if head[file] = content; content == "" {
				delete(head, file)
			}
		}
		// Each case has a step of its own, which a render from the cache must not replace with an earlier one.
		step := "Grant it for " + name + "."
		result := c.review(t, head, func(options *analysis.Options) {
			options.Sources, options.CacheDir = config.Sources{}, cache
			options.Forge, options.Bases = forge.URL, refusing(step)
		})
		found := slices.DeleteFunc(result.Findings, func(f report.Finding) bool { return f.Rule != "not-checked" })
		switch {
		case test.cause == "" && result.Verdict == report.Pass:
		case result.Verdict != report.Fail || len(found) != 1:
			t.Errorf("%s: the verdict is %s, with %+v", name, result.Verdict, found)
		case found[0].Location.Path != test.cause || !strings.Contains(found[0].Message, step):
			t.Errorf("%s: at %+v: %s", name, found[0].Location, found[0].Message)
		}
	}
}
