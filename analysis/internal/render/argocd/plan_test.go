package argocd

import (
	"strings"
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit/unittest"
)

func TestSourcesAreLocatedAsArgoCDDoes(t *testing.T) {
	const far = `repoURL: "` + otherURL + `", path: a, `
	for source, want := range map[string]string{
		`repoURL: ghcr.io/acme, chart: db, targetRevision: "1.2"`:             "db from oci://ghcr.io/acme at 1.2",
		`repoURL: "oci://ghcr.io/acme", chart: db, targetRevision: 1.2.0`:     "oci://ghcr.io/acme at 1.2.0",
		`repoURL: "oci://ghcr.io/acme/sql", chart: db, targetRevision: 1.2.0`: "oci://ghcr.io/acme/sql at 1.2.0",
		far + `tagPrefix: db/, targetRevision: 1.*`:                           otherURL + " at db/1.*",
		far + `tagPrefix: db/, targetRevision: v1.2.0`:                        otherURL + " at db/v1.2.0",
	} {
		spec := Controller{}.Plan(world{}, declared(t, "Application", "source: {"+source+"}")).Spec.(Spec)
		if got := spec.Sources[0].Location.Source.String(); got != want {
			t.Errorf("%s: got %s, want %s", source, got, want)
		}
	}
}

func TestTwoRevisionsOfAnotherRepositoryAreRefusedIfTheyDiffer(t *testing.T) {
	const chart = "-- db/Chart.yaml --\n{apiVersion: v2, name: db, version: 1.0.0}\n-- values.yaml --\n"
	at := func(tag string) unit.Source { return unit.Source{Kind: unit.Git, URL: otherURL, Ref: tag} }
	w := world{Env: unittest.Env{Remote: map[unit.Source]*tree.Tree{
		at("a"): unittest.Tree(chart), at("same"): unittest.Tree(chart), at("other"): unittest.Tree(chart + "a: 1\n"),
	}}}
	for tag, want := range map[string]unit.Status{"same": unit.StatusRendered, "other": unit.StatusFailed} {
		result := w.render(t, declared(t, "Application", `sources: [
			{repoURL: "`+otherURL+`", targetRevision: refs/tags/a, path: db, helm: {valueFiles: [$v/values.yaml]}},
			{repoURL: "`+otherURL+`", targetRevision: refs/tags/`+tag+`, ref: v}]`))
		if result.Status() != want {
			t.Errorf("%s: got %v, want %s", tag, result.Stop, want)
		}
	}
}

func TestOnlyClientSideApplyStripsNulls(t *testing.T) {
	const source = "{OWN, path: charts/echo, helm: {valuesObject: {a: {b: null}, c: [{d: null}, null]}}}"
	parent := func(options string) unit.Applier {
		return applierOf(world{}, declared(t, "Application", "syncPolicy: {syncOptions: ["+options+"]}"))
	}
	helm3 := unit.Applier{Tool: "Flux", Release: true, Update: unit.Approach{Method: unit.ClientSide}}
	const stripped, kept = `{"a":{},"c":[{},null]}`, `{"a":{"b":null},"c":[{"d":null},null]}`
	for name, test := range map[string]struct {
		parent unit.Applier
		want   string
	}{
		"client-side": {parent(""), stripped}, "server-side": {parent("ServerSideApply=true"), kept},
		"replace": {parent("Replace=true"), kept}, "unknown options": {parent(`"${OPTION}"`), kept},
		"unknown": {unit.Applier{}, kept}, "Helm": {helm3, kept},
	} {
		for _, spec := range []string{"source: " + source, "sources: [" + source + "]"} {
			got := string(asApplied(declared(t, "Application", spec), test.parent).JSON)
			if !strings.Contains(got, test.want) {
				t.Errorf("%s: got %s, want it to hold %s", name, got, test.want)
			}
		}
	}
}
