package discover_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/discover"
	"github.com/leadline-bot/leadline/config"
)

var shopChart = files{
	"charts/shop/Chart.yaml":       chartFile,
	"charts/shop/values.yaml":      "replicas: 1\nimage:\n  tag: a\n",
	"charts/shop/templates/a.yaml": configMap("shop-{{ .Values.colour }}"),
}

// bootChart makes an Application for the shop, with the values of its stage.
func bootChart(defaults string) files {
	return shopChart.with(files{
		"boot/Chart.yaml": chartFile, "boot/values.yaml": defaults,
		"boot/templates/shop.yaml": application("shop", origin,
			`path: charts/shop, helm: {valueFiles: ["values-{{ .Values.stage }}.yaml"]}`),
		"charts/shop/values-prod.yaml": "replicas: 3", "charts/shop/values-sit.yaml": "replicas: 2",
	})
}

// named describes a graph as "NAME: WHAT", where that is a root's id or an owner's name, and the status of any
// unit that does not render.
func named(g *discover.Graph) (described []string) {
	for _, n := range g.Nodes() {
		what := n.ID
		if n.Owner != nil {
			what = n.Owner.Name
		}
		if stop := n.Rendered().Stop; stop != nil {
			what += " " + string(stop.Status)
		}
		described = append(described, n.ClusterName+": "+what)
	}
	slices.Sort(described)
	return described
}

var environments = map[string]struct {
	files files
	want  string
}{
	"values are found by their keys, wherever they lie": {
		shopChart.with(files{
			"charts/shop/values.common.yaml": "replicas: 2",
			"charts/shop/values.qa.yml":      "other: 1", "charts/shop/env/live.yaml": "\ufeffreplicas: 3\r\n",
			"envs/eu1/values.yaml":          "image:\n  tag: b\ncolour: red",
			"envs/eu1/redis.yaml":           "replicas: 3\nauth: {}\nmaster: {}",
			"charts/shop/tests/a_test.yaml": "suite: a\ntests: []", "ansible/vars.yaml": "replicas: 3",
			"charts/shop/env/secrets.yaml": "colour: ENC[AES256_GCM,]\nsops: {}", "notes.yaml": "replicas: 3",
		}),
		`./charts/shop: helm/charts/shop
		./charts/shop: helm/charts/shop:values.common.yaml
		eu1: helm/charts/shop:envs/eu1/values.yaml
		live: helm/charts/shop:env/live.yaml
		qa: helm/charts/shop:values.qa.yml`,
	},
	"of two charts that take a file, its path must name one": {
		shopChart.with(files{
			"charts/cart/Chart.yaml": chartFile, "charts/cart/values.yaml": "replicas: 1",
			"envs/prod/cart.yaml": "replicas: 3", "envs/prod/values.yaml": "replicas: 3",
		}),
		`./charts/cart: helm/charts/cart
		./charts/shop: helm/charts/shop
		prod: helm/charts/cart:envs/prod/cart.yaml`,
	},
	"a file that an owner gives to another chart is not this one's": {
		shopChart.with(files{
			"apps/cart.yaml":  application("cart", origin, "path: cart, helm: {valueFiles: [/envs/prod/shop.yaml]}"),
			"cart/Chart.yaml": chartFile, "envs/prod/shop.yaml": "replicas: 3",
		}),
		`./charts/shop: helm/charts/shop
		in-cluster: cart
		in-cluster: manifests/apps`,
	},
	"the paths of its owners show the environments of a chart": {
		bootChart("stage:"),
		`prod: helm/boot:stage=prod
		prod: shop
		sit: helm/boot:stage=sit
		sit: shop`,
	},
	"a default is only one of those environments": {
		bootChart("stage: sit"),
		`prod: helm/boot:stage=prod
		prod: shop
		sit: helm/boot:stage=sit
		sit: shop`,
	},
	"shared values lie under each environment, and the defaults are none": {
		bootChart("stage: dev").with(files{
			"boot/values-common.yaml": "stage: sit", "boot/values-eu.yaml": "a: 1", "boot/env/prod.yaml": "stage: prod",
		}),
		`eu: helm/boot:values-eu.yaml
		eu: shop
		prod: helm/boot:env/prod.yaml
		prod: shop`,
	},
	"defaults that are production stay": {
		bootChart("stage: prod").with(files{"boot/values-sit.yaml": "stage: sit"}),
		`prod: helm/boot
		prod: shop
		sit: helm/boot:values-sit.yaml
		sit: shop`,
	},
	"a chart that installs itself does so in each environment": {
		bootChart("stage:").with(files{
			"boot/values-prod.yaml": "stage: prod", "boot/values-sit.yaml": "stage: sit",
			"boot/templates/root.yaml": application("root", origin,
				`path: boot, helm: {valueFiles: ["values-{{ .Values.stage }}.yaml"]}`),
		}),
		`prod: root
		prod: shop
		sit: root
		sit: shop`,
	},
	"Applications of one name are told apart by their folders": {
		files{
			"eu1/apps/shop.yaml": application("shop", origin, "path: shop"), "shop/a.yaml": configMap("a"),
			"us1/apps/shop.yaml": application("shop", origin, "path: shop"),
		},
		`eu1: manifests/eu1/apps
		eu1: shop
		us1: manifests/us1/apps
		us1: shop`,
	},
	"a number is no name": {
		files{
			"clusters/aat/00/apps.yaml":  fluxKustomization("apps", "path: apps"),
			"clusters/prod/00/apps.yaml": fluxKustomization("apps", "path: apps"), "apps/a.yaml": configMap("a"),
		},
		`aat-00: apps
		aat-00: manifests/clusters/aat/00
		prod-00: apps
		prod-00: manifests/clusters/prod/00`,
	},
	"neither a test nor an archive hides an overlay": {
		files{
			"overlays/live/kustomization.yaml": "resources: [a.yaml]", "overlays/live/a.yaml": configMap("a"),
			"tests/wide/kustomization.yaml":  "resources: [../../overlays/live]",
			"archive/old/kustomization.yaml": "resources: [../../overlays/live]",
		},
		`./archive/old: kustomize/archive/old skipped
		live: kustomize/overlays/live`,
	},
	"the resources of a component build without its patches": {
		files{
			"cache/kustomization.yaml": "kind: Component\nresources: [a.yaml]\npatches: [{path: b.yaml}]",
			"cache/a.yaml":             configMap("a"), "cache/b.yaml": configMap("b"),
			"plain/kustomization.yaml": "kind: Component\nresources: [a.yaml]", "plain/a.yaml": configMap("a"),
			"patch/kustomization.yaml": "kind: Component\npatches: [{path: b.yaml}]", "patch/b.yaml": configMap("b"),
		},
		`./cache: kustomize/cache
		./plain: kustomize/plain`,
	},
}

func TestEnvironments(t *testing.T) {
	for name, test := range environments {
		t.Run(name, func(t *testing.T) {
			g, err := discover.All(t.Context(), test.files.tree(), optionsWith(nil))
			if err != nil || g.Unsettled() {
				t.Fatalf("error %v, or it did not settle", err)
			}
			equal(t, "units", named(g), strings.Split(test.want, "\n\t\t")...)
		})
	}
}

func TestAClusterIsConfiguredByItsNameOrItsKey(t *testing.T) {
	options := optionsWith(nil)
	options.Config.Clusters = []config.Cluster{
		{Name: "prod", KubernetesVersion: "1.31"}, {Name: "./charts/shop:values-sit.yaml", KubernetesVersion: "1.32"},
	}
	tree := shopChart.with(files{"charts/shop/values-prod.yaml": "a: 1", "charts/shop/values-sit.yaml": "a: 1"}).tree()
	g, err := discover.All(t.Context(), tree, options)
	if err != nil {
		t.Fatal(err)
	}
	var versions []string
	for _, n := range g.Nodes() {
		versions = append(versions, n.Rendered().Releases[0].KubernetesVersion)
	}
	equal(t, "versions", versions, config.DefaultKubernetesVersion, "1.31", "1.32")
}
