package worker

import (
	"fmt"
	"os"
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit/unittest"
	"github.com/leadline-bot/leadline/analysis/internal/render/helm"
	"github.com/leadline-bot/leadline/analysis/internal/render/kustomize"
	"github.com/leadline-bot/leadline/config"
)

// TestMain makes the test binary its own worker.
func TestMain(m *testing.M) {
	if len(os.Args) != 2 || os.Args[1] != "worker" {
		os.Exit(m.Run())
	}
	if err := Serve(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	// Past the test framework's own exit, which may want to write a file.
	os.Exit(0)
}

// onePool has a single worker, so that each render meets what the one before it left behind.
func onePool(t testing.TB, limits config.Limits) *Pool {
	t.Helper()
	program, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	pool := NewPool([]string{program, "worker"}, 1, limits)
	t.Cleanup(pool.Close)
	return pool
}

// limitedEnv is an Env with limits of its own.
type limitedEnv struct {
	unittest.Env
	limits config.Limits
}

func (e limitedEnv) Limits() config.Limits { return e.limits.WithDefaults() }

const healthyFiles = `
-- chart/Chart.yaml --
{apiVersion: v2, name: shop, version: 1.0.0}
-- chart/values.yaml --
colour: blue
-- chart/templates/settings.yaml --
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  colour: {{ .Values.colour }}
-- app/kustomization.yaml --
namespace: web
resources: [settings.yaml]
-- app/settings.yaml --
apiVersion: v1
kind: ConfigMap
metadata:
  name: shop
data:
  colour: blue
`

var (
	chartSpec = helm.Spec{Release: unit.Release{
		Name: "shop", Namespace: "web", Dir: "chart", KubernetesVersion: "1.34",
	}}
	kustomizationSpec = kustomize.Spec{Dir: "app"}
)

func healthyTree() *tree.Tree { return unittest.Tree(healthyFiles) }

func wantHealthy(t testing.TB, result *unit.Result) {
	t.Helper()
	if result.Stop != nil || len(result.Objects) != 1 || result.Objects[0].Get("data", "colour").Str() != "blue" {
		t.Errorf("a healthy unit gives %d objects and the stop %v", len(result.Objects), result.Stop)
	}
}
