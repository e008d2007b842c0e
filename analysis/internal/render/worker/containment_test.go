package worker

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit/unittest"
	"github.com/leadline-bot/leadline/config"
)

const (
	templateFile      = "chart/templates/settings.yaml"
	kustomizationFile = "app/kustomization.yaml"
)

// growingAliases is a mapping whose last key stands for 10^12 strings.
func growingAliases(indent string) string {
	text := indent + "a0: &a0 x\n"
	for i := 1; i <= 12; i++ {
		text += fmt.Sprintf("%sa%d: &a%[2]d [%s]\n", indent, i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 10))
	}
	return text
}

// packedChart is a chart archive with one more file, of zeros.
func packedChart(t *testing.T, name string, size int) string {
	var archive bytes.Buffer
	compressed := gzip.NewWriter(&archive)
	entries := tar.NewWriter(compressed)
	add := func(name string, content []byte) error {
		err := entries.WriteHeader(&tar.Header{Name: name, Size: int64(len(content))})
		_, writeErr := entries.Write(content)
		return errors.Join(err, writeErr)
	}
	err := errors.Join(add("sub/Chart.yaml", []byte("{apiVersion: v2, name: sub, version: 1.0.0}")),
		add(name, make([]byte, size)), entries.Close(), compressed.Close())
	if err != nil {
		t.Fatal(err)
	}
	return archive.String()
}

func TestRunawaysAreRefusedAndTheNextRenderWorks(t *testing.T) {
	const failed, errored = unit.StatusFailed, unit.StatusError
	configMap := "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: shop}\ndata:\n"
	pool := onePool(t, config.Limits{WorkerMemory: 128 << 20})
	for _, c := range []struct {
		name, file, content string
		limits              config.Limits
		status              unit.Status
		reason              string
	}{
		{
			name: "endless loop", file: templateFile,
			content: `{{ $l := until 9999 }}{{ range $l }}{{ range $l }}{{ range $l }}{{ end }}{{ end }}{{ end }}`,
			limits:  config.Limits{ChartTime: 200 * time.Millisecond},
			status:  errored, reason: "chartTime limit of 200ms",
		},
		{
			name: "huge list", file: templateFile,
			content: `{{ len (until 2000000000) }}`,
			status:  errored, reason: "workerMemory limit of 128 MiB",
		},
		{
			name: "huge string", file: templateFile,
			content: `{{ len (repeat 50000000000 "x") }}`,
			status:  errored, reason: "workerMemory limit of 128 MiB",
		},
		{
			name: "huge output", file: templateFile,
			content: `{{ $s := repeat 1000000 "x" }}{{ range until 99999 }}{{ $s }}{{ end }}`,
			status:  errored, reason: "workerMemory limit of 128 MiB",
		},
		{
			name: "include of itself", file: templateFile,
			content: `{{ define "a" }}{{ include "a" . }}{{ end }}{{ include "a" . }}`,
			status:  failed, reason: "nested reference|itself",
		},
		{
			name: "template of itself", file: templateFile,
			content: `{{ define "a" }}{{ template "a" . }}{{ end }}{{ template "a" . }}`,
			status:  errored, reason: "stack limit of 16 MiB",
		},
		{
			name: "tpl of itself", file: templateFile,
			content: `{{ $_ := set .Values "t" "{{ tpl .Values.t . }}" }}{{ tpl .Values.t . }}`,
			status:  errored, reason: "workerMemory",
		},
		{
			name: "map in itself", file: templateFile,
			content: `{{ $m := dict }}{{ $_ := set $m "m" $m }}{{ $m }}`,
			status:  errored, reason: "stack limit",
		},
		{
			name: "chart depends on itself", file: "chart/Chart.yaml",
			content: "{apiVersion: v2, name: shop, version: 1.0.0, " +
				"dependencies: [{name: shop, version: 1.0.0, repository: 'file://.'}]}",
			status: failed, reason: "depends on itself",
		},
		{
			name: "kustomization includes itself", file: kustomizationFile,
			content: "resources: [../app]",
			status:  failed, reason: "cycle|itself",
		},

		{
			name: "aliases in values", file: "chart/values.yaml",
			content: growingAliases(""),
			status:  failed, reason: "alias",
		},
		{
			name: "aliases in output", file: templateFile,
			content: configMap + growingAliases("  "),
			status:  failed, reason: "alias",
		},
		{
			name: "aliases in a resource", file: "app/settings.yaml",
			content: configMap + growingAliases("  "),
			status:  failed, reason: "alias",
		},
		{
			name: "aliases in a kustomization", file: kustomizationFile,
			content: "commonAnnotations:\n" + growingAliases("  "),
			status:  failed, reason: "alias",
		},
		{
			name: "aliases in a patch", file: kustomizationFile,
			content: fmt.Sprintf("resources: [settings.yaml]\npatches: [{patch: %q}]", configMap+growingAliases("  ")),
			status:  failed, reason: "alias",
		},
		{
			name: "alias in itself", file: "app/settings.yaml",
			content: configMap + "  a: &a [*a]",
			status:  failed, reason: "itself",
		},
		{
			name: "nesting in values", file: "chart/values.yaml",
			content: "a: " + strings.Repeat("[", 1e5),
			status:  failed, reason: "depth",
		},
		{
			name: "nesting in a resource", file: "app/settings.yaml",
			content: configMap + "  a: " + strings.Repeat("[", 9000) + strings.Repeat("]", 9000),
			status:  failed, reason: "depth",
		},

		{
			name: "archive growth", file: "chart/charts/sub-1.0.0.tgz",
			content: packedChart(t, "sub/zeros", 2<<20),
			limits:  config.Limits{ChartSize: 1 << 20},
			status:  errored, reason: "chartSize",
		},
		{
			name: "path out of an archive", file: "chart/charts/sub-1.0.0.tgz",
			content: packedChart(t, "sub/../../../out", 1),
			status:  failed, reason: "outside",
		},
		{
			name: "resource outside", file: kustomizationFile,
			content: "resources: [../../beside.yaml]",
			status:  failed, reason: "outside",
		},
		{
			name: "generator outside", file: kustomizationFile,
			content: "configMapGenerator: [{name: a, files: [../../beside]}]",
			status:  failed, reason: "outside",
		},
		{
			name: "dependency outside", file: "chart/Chart.yaml",
			content: "{apiVersion: v2, name: shop, version: 1.0.0, " +
				"dependencies: [{name: a, version: 1.0.0, repository: 'file://../../a'}]}",
			status: failed, reason: "outside",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			// On a busy machine, or under -race, the default time limit could come before the limit that is tested.
			c.limits.ChartTime = cmp.Or(c.limits.ChartTime, 2*time.Minute)
			spec := specFor(c.file)
			files := healthyTree().With(map[string][]byte{c.file: []byte(c.content)})
			result := pool.Render(t.Context(), spec, limitedEnv{unittest.Env{Tree: files}, c.limits})
			if result.Status() != c.status || !regexp.MustCompile(c.reason).MatchString(result.Stop.Reason) {
				got := fmt.Sprint(result.Status(), " ", result.Stop)
				t.Errorf("got %.700v, want %s with %q", got, c.status, c.reason)
			}
			wantHealthy(t, pool.Render(t.Context(), spec, unittest.Env{Tree: healthyTree()}))
		})
	}
}

func specFor(file string) unit.Spec {
	if strings.HasPrefix(file, "chart/") {
		return chartSpec
	}
	return kustomizationSpec
}

func TestLinksDoNotLeadOutside(t *testing.T) {
	pool := onePool(t, config.Limits{})
	for _, link := range []string{"app/settings.yaml", "chart/values.yaml", templateFile} {
		outer := t.TempDir()
		repository, beside := filepath.Join(outer, "repository"), filepath.Join(outer, "beside.yaml")
		healthy := healthyTree()
		for _, name := range healthy.Paths() {
			content, err := healthy.ReadFile(name)
			onDisk := filepath.Join(repository, name)
			err = errors.Join(err, os.MkdirAll(filepath.Dir(onDisk), 0o700))
			if name == link {
				err, onDisk = errors.Join(err, os.Symlink(beside, onDisk)), beside
			}
			if err := errors.Join(err, os.WriteFile(onDisk, content, 0o600)); err != nil {
				t.Fatal(err)
			}
		}
		files, err := tree.FromFolder(repository, 1<<20)
		if err != nil {
			t.Fatal(err)
		}
		result := pool.Render(t.Context(), specFor(link), unittest.Env{Tree: files})
		if result.Status() != unit.StatusFailed || !strings.Contains(result.Stop.Reason, "outside") {
			t.Errorf("%s: got %s %v, want a refusal", link, result.Status(), result.Stop)
		}
		wantHealthy(t, pool.Render(t.Context(), specFor(link), unittest.Env{Tree: healthy}))
	}
}

func TestSchemaReferencesAreNotFollowed(t *testing.T) {
	// Each target would refuse every value, if it were read.
	var asked atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		asked.Store(true)
		_, _ = fmt.Fprint(w, "false")
	}))
	defer server.Close()
	file := filepath.Join(t.TempDir(), "schema.json")
	if err := os.WriteFile(file, []byte("false"), 0o600); err != nil {
		t.Fatal(err)
	}
	pool := onePool(t, config.Limits{})
	for _, reference := range []string{server.URL, "file://" + file, file} {
		schema := fmt.Appendf(nil, `{"$ref": %q}`, reference)
		env := unittest.Env{Tree: healthyTree().With(map[string][]byte{"chart/values.schema.json": schema})}
		for _, result := range []*unit.Result{pool.Render(t.Context(), chartSpec, env), chartSpec.Render(env)} {
			if wantHealthy(t, result); asked.Load() || !strings.Contains(strings.Join(result.Notes, " "), "not read") {
				t.Errorf("%s: the server was asked: %t, and the notes are %q", reference, asked.Load(), result.Notes)
			}
		}
	}
}
