package helmfile

import (
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit/unittest"
	"github.com/leadline-bot/leadline/config"
)

// echoChart prints all that it is given.
const echoChart = `
-- chart/Chart.yaml --
{apiVersion: v2, name: chart, version: 1.0.0}
-- chart/templates/all.yaml --
apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }}, namespace: {{ .Release.Namespace }}}
data:
  values: {{ toJson .Values | quote }}
`

// world is what a planner needs of one.
type world struct {
	unit.World
	env unittest.Env
}

func (world) Cluster() config.Cluster { return config.Cluster{KubernetesVersion: "1.34"} }

func (w world) Open(source unit.Source) (tree.FS, error) { return w.env.Open(source) }

// outcome is the result of a run, and those of its releases by name.
type outcome struct {
	*unit.Result
	releases map[string]*unit.Result
	plans    map[string]unit.Plan
}

func renderAll(t testing.TB, archive string, run Run) outcome {
	t.Helper()
	env := unittest.Env{Tree: unittest.Tree(echoChart + archive)}
	o := outcome{Result: run.Render(env), releases: map[string]*unit.Result{}, plans: map[string]unit.Plan{}}
	for _, owner := range o.Declared {
		o.plans[owner.Name] = Controller{}.Plan(world{env: env}, owner)
		o.releases[owner.Name] = o.plans[owner.Name].Spec.Render(env)
	}
	return o
}

// stop is that of the run, or else that of the release web.
func (o outcome) stop() *unit.Stop {
	if web := o.releases["web"]; o.Stop == nil && web != nil {
		return web.Stop
	}
	return o.Stop
}

// values is what the release web got, as JSON.
func (o outcome) values(t *testing.T) string {
	t.Helper()
	if o.stop() != nil || o.releases["web"] == nil {
		t.Fatalf("web does not render: %v", o.stop())
	}
	return o.releases["web"].Objects[0].Get("data", "values").Str()
}
