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
