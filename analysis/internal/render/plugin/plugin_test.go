package plugin

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit/unittest"
	"github.com/leadline-bot/leadline/config"
)

const files = `
-- app/main.k --
blue
-- app/lib/shared.cue --
-- common/size --
large
-- app/.git/config --
`

type limitedEnv struct {
	unittest.Env
	limits config.Limits
}

func (e limitedEnv) Limits() config.Limits { return e.limits.WithDefaults() }

func run(dir, script string, limits config.Limits, variables ...string) *unit.Result {
	spec := Spec{Dir: dir, Command: []string{"sh", "-c", script}, Env: variables}
	return spec.Render(limitedEnv{unittest.Env{Tree: unittest.Tree(files)}, limits})
}

func TestCommandRunsOnAScratchCopyWithoutOurSecrets(t *testing.T) {
	t.Setenv("LEADLINE_GITHUB_TOKEN", "hunter2")
	result := run("app", `cat <<END
apiVersion: v1
kind: ConfigMap
metadata: {name: shop}
data:
  files: $(cat main.k) $(cat ../common/size) $(ls -A | xargs)
  variables: "$ARGOCD_ENV_TIER,$LEADLINE_GITHUB_TOKEN,$PYTHONPATH"
  folder: $PWD
END`, config.Limits{}, "ARGOCD_ENV_TIER=prod", "PYTHONPATH=lib")
	if result.Stop != nil || len(result.Objects) != 1 {
		t.Fatalf("got %d objects and the stop %v", len(result.Objects), result.Stop)
	}
	data := result.Objects[0].Root().Get("data")
	for key, want := range map[string]string{"files": "blue large lib main.k", "variables": "prod,,"} {
		if got := data.Get(key).Str(); got != want {
			t.Errorf("the command sees the %s %q, want %q", key, got, want)
		}
	}
	if _, err := os.Stat(data.Get("folder").Str()); !os.IsNotExist(err) {
		t.Errorf("the scratch copy is left behind: %v", err)
	}
	if want := []string{"the plugin was not given app/.git/config"}; !slices.Equal(result.Notes, want) {
		t.Errorf("got the notes %q, want %q", result.Notes, want)
	}
}

func TestStops(t *testing.T) {
	for _, c := range []struct {
		dir, script string
		limits      config.Limits
		status      unit.Status
		reason      string
	}{
		{
			"app", `echo "$PWD/main.k:1: no such name" >&2; exit 1`, config.Limits{},
			unit.StatusFailed, "(exit status 1): app/main.k:1: no such name",
		},
		{"app", `echo "a: ["`, config.Limits{}, unit.StatusFailed, "the output of the plugin command sh"},
		{"absent", "true", config.Limits{}, unit.StatusFailed, "absent does not exist"},
		{"..", "true", config.Limits{}, unit.StatusFailed, ".. does not exist"},
		{
			"app", "exec sleep 600", config.Limits{PluginTime: 50 * time.Millisecond},
			unit.StatusError, "pluginTime limit of 50ms",
		},
		{"app", "exec yes", config.Limits{FileSize: 1024}, unit.StatusError, "fileSize limit of 1.0 KiB"},
		{"app", "true", config.Limits{SourceSize: 4}, unit.StatusError, "sourceSize limit of 4 B"},
	} {
		result := run(c.dir, c.script, c.limits)
		if result.Status() != c.status || !strings.Contains(result.Stop.Reason, c.reason) {
			t.Errorf("%s: got %s %v, want %s with %q", c.script, result.Status(), result.Stop, c.status, c.reason)
		}
	}
}

func TestMatch(t *testing.T) {
	plugins := []config.Plugin{
		{Name: "kcl", Files: "*.k", Command: []string{"kcl"}},
		{Name: "tanka", Command: []string{"tk"}},
		{Files: "*.cue", Command: []string{"cue"}},
	}
	for _, c := range []struct{ name, dir, want string }{
		{"tanka", "app", "tk"}, {"", "app", "kcl"}, {"", "app/lib", "cue"}, {"other", "app/lib", "cue"},
		{"other", "app", ""}, {"", ".", ""}, {"", "absent", ""},
	} {
		got := ""
		if plugin := Match(plugins, c.name, unittest.Tree(files), c.dir); plugin != nil {
			got = plugin.Command[0]
		}
		if got != c.want {
			t.Errorf("the name %q in %s runs %q, want %q", c.name, c.dir, got, c.want)
		}
	}
}
