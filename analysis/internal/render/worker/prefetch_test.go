package worker

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit/unittest"
	"github.com/leadline-bot/leadline/analysis/internal/render"
	"github.com/leadline-bot/leadline/config"
)

// folderReader looks at a folder, and then asks in every way about each path.
type folderReader struct {
	Dir   string
	Paths []string
	// Hang ends the render in an endless loop.
	Hang bool
}

func init() { unit.Register[folderReader]() }

func (folderReader) Inputs() []unit.Input { return nil }

func (s folderReader) Render(env unit.Env) *unit.Result {
	files, _ := env.Open(unit.Source{})
	seen := fmt.Appendln(nil, files.Stat(s.Dir))
	for _, name := range s.Paths {
		content, readErr := files.ReadFile(name)
		seen = fmt.Appendln(seen, name, files.Stat(name), string(content), readErr)
		if s.Hang {
			time.Sleep(time.Hour)
		}
		entries, listErr := files.ReadDir(name)
		seen = fmt.Appendln(seen, entries, listErr)
	}
	return &unit.Result{Data: seen}
}

func TestFolderSentAheadChangesNoAnswerAndNoRead(t *testing.T) {
	files := unittest.Tree(healthyFiles + "-- app/empty.yaml --\n-- app/notes.txt --\nhello\n" +
		"-- app/unread.yaml --\n-- app/sub/a.yaml --\na: 1\n")
	limits := config.Limits{}.WithDefaults()
	for _, spec := range []unit.Spec{chartSpec, kustomizationSpec, folderReader{Dir: "app", Paths: []string{
		"app/settings.yaml", "app/empty.yaml", "app/notes.txt", "app/absent.yaml", "app/sub", "app/sub/a.yaml",
		"app", "app/", "app/.", "app/..", "app/../..", "app//settings.yaml", "app/settings.yaml/below", ".",
	}}} {
		job := render.Job{Spec: spec, Tree: files}
		here := render.New(render.Options{Limits: limits}).Render(t.Context(), job)
		there := render.New(render.Options{Limits: limits, Runner: onePool(t, limits).Render}).Render(t.Context(), job)
		if len(here.Reads) == 0 {
			t.Errorf("%T read nothing", spec)
		}
		difference := cmp.Diff(here.Reads, there.Reads) + cmp.Diff(string(here.Data), string(there.Data))
		if difference != "" {
			t.Errorf("%T, here and in a worker:\n%s", spec, difference)
		}
	}
}

func TestRunawayIsNotRememberedOnceItsFileChanges(t *testing.T) {
	limits := config.Limits{KustomizeTime: time.Second}.WithDefaults()
	r := render.New(render.Options{Limits: limits, Runner: onePool(t, limits).Render})
	spec := folderReader{Dir: "app", Paths: []string{"app/settings.yaml"}, Hang: true}
	before := r.Render(t.Context(), render.Job{Spec: spec, Tree: healthyTree()})
	changed := healthyTree().With(map[string][]byte{"app/settings.yaml": {}})
	after := r.Render(t.Context(), render.Job{Spec: spec, Tree: changed})
	if before.Stop == nil || !before.Stop.Runaway || before == after {
		t.Errorf("stop %v, and the same result for another file: %t", before.Stop, before == after)
	}
}
