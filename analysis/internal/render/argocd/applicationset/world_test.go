package applicationset

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit/unittest"
	"github.com/leadline-bot/leadline/config"
)

// What these tests expect of a generator or a template follows the packages applicationset/generators,
// applicationset/utils and applicationset/controllers/template of Argo CD, at commit 37ee0097cf.
// The wording of errors, the limits and all that is skipped are our own.

const ownRepository = `
-- apps/shop/app.yaml --
{team: web, db: {port: 5432, zones: [a, b]}}
-- apps/shop/eu/app.yaml --
{team: eu}
-- apps/My_Cart/README.md --
-- apps/.hidden/README.md --
-- apps/README.md --
-- teams/All_Teams.json --
[{"team": "red"}, {"team": "blue"}]
-- teams/empty.yaml --
-- teams/text.yaml --
neither a map nor a list
`

var registered = []Cluster{
	{
		Name: "Prod_EU", Server: "https://eu.example.test", Project: "shop",
		Labels: map[string]string{"env": "prod"}, Annotations: map[string]string{"owner": "web"},
	},
	{Name: "staging", Server: "https://staging.example.test", Labels: map[string]string{"env": "staging"}},
}

// world holds the repository under review at the address "own", and another one at "other".
type world struct {
	unit.World
	unittest.Env
	clusters []Cluster
	limits   config.Limits
	oneSided []string
}

func newWorld(clusters ...Cluster) world {
	return world{clusters: clusters, Env: unittest.Env{
		Tree:   unittest.Tree(ownRepository),
		Remote: map[unit.Source]*tree.Tree{{Kind: unit.Git, URL: "other"}: unittest.Tree("-- apps/far/a.yaml --\n")},
	}}
}

func (w world) Open(source unit.Source) (tree.FS, error) { return w.Env.Open(source) }
func (w world) OneSided() []string                       { return w.oneSided }
func (w world) Limits() config.Limits                    { return w.limits.WithDefaults() }

func (world) Locate(address unit.Address) (unit.Source, string) {
	if address.URL == "own" {
		return unit.Source{}, "."
	}
	return unit.Source{Kind: unit.Git, URL: address.URL}, "."
}

// plan takes the fields of an ApplicationSet's spec in flow style. It sends the result
// through its encoding, as a worker gets it.
func (w world) plan(t *testing.T, fields string) unit.Spec {
	t.Helper()
	const head = "apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {name: set, namespace: argocd}"
	sets, err := object.Decode([]byte("{"+head+", spec: {"+fields+"}}"), object.Origin{})
	if err != nil {
		t.Fatal(err)
	}
	encoded, err := unit.Encode(New(w, sets[0], func() []Cluster { return w.clusters }))
	if err != nil {
		t.Fatal(err)
	}
	spec, err := encoded.Decode()
	if err != nil {
		t.Fatal(err)
	}
	return spec
}

func (w world) render(t *testing.T, fields string) *unit.Result {
	t.Helper()
	return w.plan(t, fields).Render(w)
}

// The fields of a spec that choose the syntax of its templates.
const (
	plain    = "goTemplate: false"
	goSyntax = "goTemplate: true"
	goStrict = "goTemplate: true, goTemplateOptions: [missingkey=error]"
)

// naming gives the fields of an ApplicationSet whose template holds only a name.
func naming(syntax, generators, name string) string {
	return fmt.Sprintf("%s, generators: [%s], template: {metadata: {name: %q}}", syntax, generators, name)
}

// summary lists the names of a result's Applications, and then its stop.
func summary(result *unit.Result) string {
	var parts []string
	for _, application := range result.Objects {
		parts = append(parts, application.Name)
	}
	// Argo CD promises no order.
	slices.Sort(parts)
	if stop := result.Stop; stop != nil {
		parts = append(parts, fmt.Sprintf("%s at %s%s: %s", stop.Status, stop.File, stop.Field, stop.Reason))
	}
	return strings.Join(parts, "; ")
}

// nameTests shows the parameters of generators in the names of their Applications.
type nameTests map[string]struct{ syntax, generators, name, want string }

func (tests nameTests) run(t *testing.T, w world) {
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			equal(t, summary(w.render(t, naming(test.syntax, test.generators, test.name))), test.want)
		})
	}
}

// The starts of the summaries in which the first generator is at fault.
const (
	failed  = "failed at spec.generators[0]: "
	skipped = "skipped at spec.generators[0]: "
)

func list(elements string) string { return "{list: {elements: [" + elements + "]}}" }
func ownGit(fields string) string { return "{git: {repoURL: own, " + fields + "}}" }
func matrix(parts ...string) string {
	return "{matrix: {generators: [" + strings.Join(parts, ", ") + "]}}"
}

func merge(keys string, parts ...string) string {
	return "{merge: {mergeKeys: [" + keys + "], generators: [" + strings.Join(parts, ", ") + "]}}"
}

// selecting adds a selector of parameter sets to a generator.
func selecting(selector, generator string) string {
	return "{selector: {" + selector + "}, " + generator[1:]
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
