package discover_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/discover"
)

const (
	upstream = "https://git.example.test/kubeflow/gitops.git"
	artifact = "oci://registry.example.test/releases/stack"
)

// reading makes one Application in argo/ for each path. Their files come in the order of the paths.
func reading(address string, paths ...string) files {
	made := files{}
	for i, dir := range paths {
		name := fmt.Sprintf("a%d-%d", i, len(address))
		made["argo/"+name+".yaml"] = application(name, address, "path: "+dir)
	}
	return made
}

func usingSource(kind, name, dir string) string {
	return strings.Replace(fluxKustomization("apps", "path: "+dir),
		"kind: GitRepository, name: flux-system", "kind: "+kind+", name: "+name, 1)
}

func source(kind, name, address string) string {
	return fmt.Sprintf("apiVersion: source.toolkit.fluxcd.io/v1\nkind: %s\n"+
		"metadata: {name: %s, namespace: flux-system}\nspec: {url: %q}\n", kind, name, address)
}

// fromArtifact reads a path of the artifact, with the owner outside the folder deploy.
func fromArtifact(dir string) files {
	return files{
		"flux/source.yaml": source("OCIRepository", "stack", artifact),
		"flux/apps.yaml":   usingSource("OCIRepository", "stack", dir),
	}
}

const fluxInstance = `apiVersion: fluxcd.controlplane.io/v1
kind: FluxInstance
metadata: {name: flux, namespace: flux-system}
spec: {sync: {kind: OCIRepository, url: "` + artifact + `", ref: latest, path: shop}}
`

const pushingWorkflow = `jobs:
  push:
    steps:
      - uses: controlplaneio-fluxcd/distribution/actions/push@main
        with:
          repository: registry.example.test/${{ github.repository }}/${{ matrix.part }}
          path: "./deploy/${{ matrix.part }}"
`

// Each case says what becomes of deploy/shop: an owner installs it, it is in doubt, or the address is foreign.
var addressCases = map[string]struct {
	owners   files
	noOrigin bool
	want     string
}{
	"the same last name": {owners: reading(upstream, "deploy/shop"), want: "in doubt"},
	"the same last name, beside the origin": {
		owners: reading(upstream, "deploy/shop").with(reading(origin, "a")), want: "foreign",
	},
	"one path on another host": {
		owners: reading("https://git.vendor.test/x/y", "deploy/shop").with(reading(origin, "a")), want: "in doubt",
	},
	"few paths, the matching one first": {owners: reading(upstream, "deploy/shop", "x", "y"), want: "foreign"},
	"few paths, the matching ones first": {
		owners: reading(upstream, "deploy/shop", "a", "x", "y", "z"), want: "foreign",
	},
	"a fork, with the stale path first": {owners: reading(upstream, "x", "a", "deploy/shop"), want: "installed"},
	"a fork whose root installs itself": {
		owners: reading(upstream, "argo", "x", "y", "deploy/shop"), want: "installed",
	},
	"two paths beside the origin": {
		owners: reading(upstream, "a", "deploy/shop").with(reading(origin, "b")), want: "in doubt",
	},
	"an old name beside the origin": {
		owners: reading(upstream, "a", "b", "deploy/shop").with(reading(origin, "argo")), want: "installed",
	},
	"paths that several repositories have": {
		owners: reading(upstream, "a", "b", "deploy/shop").with(reading(otherRepository, "a", "b", "deploy/shop")),
		want:   "in doubt",
	},
	"an SSH alias":            {owners: reading("git@ssh.work.test:acme/gitops", "deploy/shop"), want: "installed"},
	"a mirror in the cluster": {owners: reading("http://git.git.svc:3000/ops/all", "deploy/shop"), want: "installed"},
	"no origin":               {owners: reading(upstream, "deploy/shop"), noOrigin: true, want: "installed"},
	"no origin, and a better address": {
		owners:   reading(upstream, "deploy/shop").with(reading(otherRepository, "a", "b")),
		noOrigin: true, want: "in doubt",
	},
	"the bootstrap": {owners: files{
		"flux/source.yaml": source("GitRepository", "flux-system", upstream),
		"flux/apps.yaml":   fluxKustomization("apps", "path: deploy/shop"),
	}, want: "installed"},
	"an artifact with a path of some folder": {owners: fromArtifact("shop"), want: "in doubt"},
	"an artifact that a script pushes": {owners: fromArtifact("shop").with(files{
		"Makefile": "TO ?= " + artifact + "\npush:\n\tflux push artifact $(TO):$(TAG) \\\r\n\t  --path=./deploy\n",
	}), want: "installed"},
	"another artifact that a script pushes": {owners: fromArtifact("shop").with(files{
		"push.sh": "flux push artifact " + artifact + "-docs:v1 --path deploy\n",
	}), want: "in doubt"},
	"an artifact for each folder": {owners: fromArtifact("./").with(files{
		"flux/source.yaml":            source("OCIRepository", "stack", "oci://registry.example.test/acme/gitops/shop"),
		".github/workflows/push.yaml": pushingWorkflow,
	}), want: "installed"},
	"the top of any artifact": {owners: fromArtifact("./"), want: "foreign"},
	"a FluxInstance's sync":   {owners: files{"flux/instance.yaml": fluxInstance}, want: "installed"},
	"an undeclared artifact around its owner": {
		owners: files{"deploy/prod/apps.yaml": usingSource("ExternalArtifact", "stack", "shop")}, want: "installed",
	},
	"an undeclared bucket beside its owner": {
		owners: files{"flux/apps.yaml": usingSource("Bucket", "stack", "shop")}, want: "in doubt",
	},
	"the top of an undeclared artifact": {
		owners: files{"flux/apps.yaml": usingSource("OCIRepository", "stack", "./")}, want: "foreign",
	},
}

func TestAnAddressIsJudgedByAllItsEvidence(t *testing.T) {
	const file = "deploy/shop/shop.yaml"
	folders := files{file: configMap("shop"), "a/a.yaml": configMap("a"), "b/b.yaml": configMap("b")}
	for _, name := range slices.Sorted(maps.Keys(addressCases)) {
		c, options := addressCases[name], optionsWith(nil)
		if c.noOrigin {
			options.Self.Origins = nil
		}
		g, err := discover.All(t.Context(), folders.with(c.owners).tree(), options)
		if err != nil || g.Unsettled() {
			t.Fatalf("%s: it does not settle: %v", name, err)
		}
		got := "foreign"
		if readers := (discover.Revision{Graph: g}).Readers(file); len(readers) == 1 && readers[0].Owner != nil {
			got = "installed"
		}
		if g.Doubts([]string{file})[file] != "" {
			got = strings.TrimPrefix(got+"in doubt", "foreign")
		}
		if got != c.want {
			t.Errorf("%s: %s, want %s: %q", name, got, c.want, units(g))
		}
	}
}
