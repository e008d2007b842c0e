package setup_test

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/leadline-bot/leadline/cmd/leadline/internal/setup"
)

func TestASettingsFileKeepsWhatItHad(t *testing.T) {
	values := setup.Values{"publicURL": "https://example.com", "gitlab.token": "123", "gitlab.clientID": ""}
	for before, kept := range map[string]string{
		"":             "",
		"# mine":       "# mine\n",
		"gitlab:\n":    "",
		"---\n":        "",
		"shadow: true": "shadow: true\n",
		"\ufeff# mine\r\ngitlab:\r\n  clientID: kept\r\n  token: old\r\n": "clientID: kept",
		"gitea: &both {token: theirs}\ngitlab: *both\n":                   "{token: theirs}",
	} {
		file := setup.SettingsFile(filepath.Join(t.TempDir(), "settings.yaml"))
		if before != "" {
			must[int](t)(0, os.WriteFile(string(file), []byte(before), 0o644))
		}
		for _, steps := range []int{1, 0} {
			plan, err := file.Plan(values)
			if err != nil || len(plan.Steps) != steps {
				t.Fatalf("%q: %+v, %v", before, plan, err)
			}
			must[int](t)(0, setup.Console{Out: io.Discard, Yes: true}.Apply(t.Context(), plan))
		}
		settings, err := file.Load(func(string) string { return "" })
		after, mode := must[[]byte](t)(os.ReadFile(string(file))), must[os.FileInfo](t)(os.Stat(string(file))).Mode()
		if err != nil || settings.GitLab.Token != "123" || settings.PublicURL != values["publicURL"] ||
			!strings.Contains(string(after), kept) || mode != 0o600 {
			t.Errorf("%q: error %v, mode %v:\n%s", before, err, mode, after)
		}
	}
}
