package discover_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/discover"
	"github.com/leadline-bot/leadline/analysis/internal/discover/scan"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/manifests"
)

const chartFile = "apiVersion: v2\nname: shop\nversion: 1.0.0\n"

var layouts = map[string]struct {
	files files
	want  []string
}{
	"a base is no unit, and each overlay is a cluster of its own": {
		files{
			"base/kustomization.yaml": "resources: [a.yaml]", "base/a.yaml": configMap("a"),
			"dev/kustomization.yaml": "resources: [../base]", "prod/kustomization.yaml": "resources: [../base]",
		},
		[]string{"kustomize/dev in ./dev", "kustomize/prod in ./prod"},
	},
	"a chart is a unit with each of its values files": {
		files{"shop/Chart.yaml": chartFile, "shop/values-prod.yaml": "a: 1", "shop/ci/full-values.yaml": "a: 2"},
		[]string{
			"helm/shop in ./shop", "helm/shop:ci/full-values.yaml in ./shop:ci/full-values.yaml",
			"helm/shop:values-prod.yaml in ./shop:values-prod.yaml",
		},
	},
	"a folder that an Application installs is no root": {
		files{"apps/shop.yaml": application("shop", origin, "path: shop"), "shop/a.yaml": configMap("a")},
		[]string{"in-cluster/argocd-application/argocd/shop in in-cluster", "manifests/apps in in-cluster"},
	},
	"a folder names the cluster of its Applications": {
		files{"envs/eu/shop.yaml": application("shop", origin, "path: shop"), "shop/a.yaml": configMap("a")},
		[]string{"eu/argocd-application/argocd/shop in eu", "manifests/envs/eu in eu"},
	},
	"Applications of one name belong to two Argo CDs": {
		files{
			"a/shop.yaml": application("shop", origin, "path: shop"), "shop/a.yaml": configMap("a"),
			"b/shop.yaml": application("shop", origin, "path: shop"),
		},
		[]string{
			"./b/argocd-application/argocd/shop in ./b", "in-cluster/argocd-application/argocd/shop in in-cluster",
			"manifests/a in in-cluster", "manifests/b in ./b",
		},
	},
	"a root that installs itself is one unit": {
		files{"apps/root.yaml": application("root", origin, "path: apps")},
		[]string{"in-cluster/argocd-application/argocd/root in in-cluster"},
	},
	"a root that a later root installs is none": {
		files{
			"a/shop.yaml": application("shop", origin, "path: shop"), "shop/a.yaml": configMap("a"),
			"z/root.yaml": application("root", origin, "path: a"),
		},
		[]string{
			"in-cluster/argocd-application/argocd/root in in-cluster",
			"in-cluster/argocd-application/argocd/shop in in-cluster", "manifests/z in in-cluster",
		},
	},
	"each Flux root is a cluster, with all that lies under it": {
		files{
			"clusters/dev/apps.yaml":    fluxKustomization("apps", "path: apps"),
			"clusters/prod/apps.yaml":   fluxKustomization("apps", "path: apps"),
			"clusters/prod/more/b.yaml": configMap("b"), "apps/a.yaml": configMap("a"),
		},
		[]string{
			"dev/flux-kustomization/flux-system/apps in dev", "manifests/clusters/dev in dev",
			"manifests/clusters/prod in prod", "manifests/clusters/prod/more in prod",
			"prod/flux-kustomization/flux-system/apps in prod",
		},
	},
	"a leftover Kustomization is kept apart from the real cluster": {
		files{
			"clusters/prod/apps.yaml": fluxKustomization("apps", "path: apps"), "apps/a.yaml": configMap("a"),
			"old/apps.yaml": fluxKustomization("apps", "path: apps"),
		},
		[]string{
			"./old/flux-kustomization/flux-system/apps in ./old", "manifests/clusters/prod in prod",
			"manifests/old in ./old", "prod/flux-kustomization/flux-system/apps in prod",
		},
	},
	"owners in an archive are not followed": {
		files{"archive/shop.yaml": application("shop", origin, "path: shop"), "shop/a.yaml": configMap("a")},
		[]string{"manifests/archive in ./archive", "manifests/shop in ./shop"},
	},
}

func all(t *testing.T, tree files, options discover.Options) *discover.Graph {
	t.Helper()
	g, err := discover.All(t.Context(), tree.tree(), options)
	if err != nil {
		t.Fatal(err)
	}
	if g.Unsettled() {
		t.Error("the graph is unsettled")
	}
	return g
}

func TestUnitsAndClusters(t *testing.T) {
	for name, layout := range layouts {
		t.Run(name, func(t *testing.T) {
			equal(t, "units", units(all(t, layout.files, optionsWith(nil))), layout.want...)
		})
	}
}

func TestOwnersInAnotherRepositoryAreFollowed(t *testing.T) {
	remote := files{"stack/shop.yaml": application("shop", origin, "path: shop")}
	here := files{
		"apps/stack.yaml": application("stack", otherRepository, "path: stack"), "shop/a.yaml": configMap("a"),
	}
	equal(t, "units", units(all(t, here, optionsWith(remote))),
		"in-cluster/argocd-application/argocd/shop in in-cluster",
		"in-cluster/argocd-application/argocd/stack in in-cluster", "manifests/apps in in-cluster")
}

func TestAPlanSeesAnObjectThatIsRenderedAfterIt(t *testing.T) {
	here := files{
		"clusters/prod/a.yaml": fluxKustomization("a",
			"path: shop, postBuild: {substituteFrom: [{kind: ConfigMap, name: vars}]}"),
		"clusters/prod/z.yaml": fluxKustomization("z", "path: vars, targetNamespace: flux-system"),
		"shop/a.yaml":          configMap("shop-${a}"), "vars/vars.yaml": configMap("vars"),
	}
	shop := discover.Revision{Graph: all(t, here, optionsWith(nil))}.Unit("prod/flux-kustomization/flux-system/a")
	if len(shop.Objects) != 1 || shop.Objects[0].Name != "shop-b" {
		t.Errorf("got %v, stopped by %v", shop.Objects, shop.Stop)
	}
}

func TestLimits(t *testing.T) {
	chain := files{}
	for i := range 4 {
		chain[fmt.Sprintf("%d/next.yaml", i)] = application(fmt.Sprint("a", i), origin, fmt.Sprintf("path: '%d'", i+1))
	}
	options := optionsWith(nil)
	options.Limits.DiscoveryDepth = 2
	deep := discover.Revision{Graph: all(t, chain, options)}.Unit("in-cluster/argocd-application/argocd/a2")
	if deep.Status() != unit.StatusError || !strings.Contains(deep.Stop.Reason, "discoveryDepth") {
		t.Errorf("the third owner is %s: %v", deep.Status(), deep.Stop)
	}
	options.Limits.Units = 2
	if _, err := discover.All(t.Context(), chain.tree(), options); !strings.Contains(fmt.Sprint(err), "units limit") {
		t.Errorf("got %v", err)
	}
}

// bundles is a GitOps tool that discovery has never heard of. A Bundle names the files that it installs.
type bundles struct{}

func (bundles) Owners() []object.ID { return []object.ID{{Group: "example.test", Kind: "Bundle"}} }

func (bundles) Signs() discover.Signs {
	return discover.Signs{Marks: []scan.Mark{{Text: "example.test/v1", Word: scan.Owners}}}
}

func (bundles) Plan(_ unit.World, owner *object.Object) unit.Plan {
	if owner.Name == "crash" {
		panic("no such field")
	}
	return unit.Plan{Kind: "bundle", Spec: manifests.Spec{Files: owner.Get("files").Strings()}}
}

func (bundles) Place(site discover.Site) (discover.Placement, bool) {
	return discover.Placement{Cluster: "edge"}, len(site.Owners) > 0
}

func TestANewToolPlugsIn(t *testing.T) {
	const bundle = "apiVersion: example.test/v1\nkind: Bundle\nmetadata: {name: %s}\nfiles: [shop/a.yaml]\n"
	here := files{
		"top/shop.yaml": fmt.Sprintf(bundle, "shop"), "top/crash.yaml": fmt.Sprintf(bundle, "crash"),
		"shop/a.yaml": configMap("a"),
	}
	g := all(t, here, optionsWith(nil, bundles{}))
	equal(t, "units", units(g), "edge//-/crash in edge", "edge/bundle/-/shop in edge", "manifests/top in edge")
	if got := (discover.Revision{Graph: g}).Cluster("edge").List("ConfigMap"); len(got) != 1 {
		t.Errorf("the cluster holds %v", got)
	}
	if stop := (discover.Revision{Graph: g}).Unit("edge//-/crash").Stop; stop == nil || stop.Stack == "" {
		t.Errorf("a plan that crashes gives %v", stop)
	}
}
