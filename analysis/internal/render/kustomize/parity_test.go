package kustomize_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/render/kustomize"
	"github.com/leadline-bot/leadline/deploy/testprogram"
)

// TestAgreesWithKustomize builds the folder "app" of each archive with the real program.
func TestAgreesWithKustomize(t *testing.T) {
	program, helm := testprogram.Need(t, "kustomize"), testprogram.Need(t, "helm")
	archives, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(archives) == 0 {
		t.Fatalf("no archives: %v", err)
	}
	for _, name := range archives {
		t.Run(filepath.Base(name), func(t *testing.T) {
			archive, err := os.ReadFile(name)
			must(t, err)
			files, err := txtar.FS(txtar.Parse(append([]byte(base), archive...)))
			must(t, err)
			dir := t.TempDir()
			must(t, os.CopyFS(dir, files))

			var stderr bytes.Buffer
			command := exec.Command(program, "build", "--load-restrictor=LoadRestrictionsNone",
				"--enable-helm", "--helm-command", helm, "app")
			command.Dir, command.Stderr = dir, &stderr
			output, err := command.Output()
			if err != nil {
				t.Fatalf("%v: %s", err, &stderr)
			}
			want, err := object.Decode(output, object.Origin{})
			must(t, err)

			result := render(t, kustomize.Spec{}, string(archive), nil)
			equal(t, result.Stop, nil)
			equal(t, contents(result.Objects), contents(want))
		})
	}
}

func TestRefusesTheFilesThatKustomizeDoesNotLoad(t *testing.T) {
	program, helm := testprogram.Need(t, "kustomize"), testprogram.Need(t, "helm")
	const chart = "/Chart.yaml --\n{apiVersion: v2, name: db, version: 1.0.0}\n"
	const files = "-- charts/db" + chart + "-- app/charts/db" + chart +
		"-- charts/db/values.yaml --\n-- app/charts/db/values.yaml --\n-- app/v.yaml --\n-- v.yaml --\n"
	for kustomization, refused := range map[string]bool{
		"helmCharts: [{name: db, valuesFile: v.yaml}]":                                      false,
		"helmCharts: [{name: db, valuesFile: ../v.yaml}]":                                   true,
		"helmCharts: [{name: db, additionalValuesFiles: [../v.yaml]}]":                      true,
		"helmCharts: [{name: db}]\nhelmGlobals: {chartHome: ../charts}":                     true,
		"helmCharts: [{name: db, valuesFile: v.yaml}]\nhelmGlobals: {chartHome: ../charts}": false,
	} {
		archive := files + "-- app/kustomization.yaml --\n" + kustomization
		content, err := txtar.FS(txtar.Parse([]byte(archive)))
		must(t, err)
		command := exec.Command(program, "build", "--enable-helm", "--helm-command", helm, "app")
		command.Dir = t.TempDir()
		must(t, os.CopyFS(command.Dir, content))
		output, _ := command.CombinedOutput()
		ours := render(t, kustomize.Spec{Confined: true}, archive, nil).Stop
		if bytes.Contains(output, []byte("is not in or below")) != refused || (ours != nil) != refused {
			t.Errorf("%s: Kustomize says %q, and we say %v", kustomization, output, ours)
		}
	}
}

func contents(objects []*object.Object) []string {
	var texts []string
	for _, o := range objects {
		texts = append(texts, string(o.JSON))
	}
	return texts
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
