package helmfile

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/deploy/testprogram"
)

// The first line of each archive lists its environments.
func TestRendersEqualThoseOfHelmfile(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs helmfile")
	}
	program := testprogram.Need(t, "helmfile")
	testprogram.Need(t, "helm")
	archives, err := filepath.Glob("testdata/real/*.txtar")
	if len(archives) == 0 {
		t.Fatal("no archives:", err)
	}
	for _, file := range archives {
		content, err := os.ReadFile(file)
		testprogram.Must(t, err)
		environments, archive, _ := strings.Cut(string(content), "\n")
		files, err := txtar.FS(txtar.Parse([]byte(echoChart + archive)))
		testprogram.Must(t, err)
		for _, name := range strings.Fields(environments) {
			t.Run(filepath.Base(file)+"/"+name, func(t *testing.T) {
				dir := t.TempDir()
				testprogram.Must(t, os.CopyFS(dir, files))
				// Side by side, the files of a folder change each other's working directory.
				command := exec.CommandContext(t.Context(), program,
					"--environment", name, "--sequential-helmfiles", "template", "--skip-deps")
				var log strings.Builder
				command.Dir, command.Stderr = dir, &log
				command.Env = []string{
					"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "HELMFILE_UPGRADE_NOTICE_DISABLED=true",
				}
				printed, err := command.Output()
				if err != nil {
					t.Fatal(err, log.String())
				}
				want, err := object.Decode(printed, object.Origin{})
				testprogram.Must(t, err)

				ours := renderAll(t, archive, Run{Path: find(archive)[0].Path, Environment: name})
				var got []*object.Object
				for _, release := range ours.releases {
					if got = append(got, release.Objects...); release.Stop != nil {
						t.Error(release.Stop)
					}
				}
				if ours.Stop != nil || len(want) == 0 || asText(got) != asText(want) {
					t.Errorf("stop %v, got\n%s\nwant\n%s", ours.Stop, asText(got), asText(want))
				}
			})
		}
	}
}

func asText(objects []*object.Object) string {
	var lines []string
	for _, o := range objects {
		lines = append(lines, o.String()+" "+o.Get("data", "values").Str())
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}
