package flux

import (
	"bytes"
	"errors"
	"os/exec"
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/deploy/testprogram"
	"github.com/leadline-bot/leadline/deploy/testprogram/kubetest"
)

// realFlux is the flux program, with an API server that has its definitions and no controller.
type realFlux struct {
	program, home string
	server        *kubetest.Server
	// version is the program's, as a repository that installs it would show it.
	version unit.Installation
}

func TestAgreesWithRealFlux(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs flux and an API server")
	}
	f := realFlux{program: testprogram.Need(t, "flux"), home: t.TempDir(), server: kubetest.Start(t)}
	exported, refusal := f.run(t, "install", "--export", "--components=kustomize-controller,helm-controller")
	objects, err := object.Decode(exported, object.Origin{})
	if err != nil || refusal != "" {
		t.Fatal(err, refusal)
	}
	if f.version = (Controller{}).InstallationIn(exported); len(f.version.Versions) == 0 {
		t.Fatal("the exported manifests show no version")
	}
	for _, o := range objects {
		if o.Kind == "CustomResourceDefinition" {
			testprogram.Must(t, f.server.Apply(o.JSON))
		}
	}
	t.Run("build", f.compareBuilds)
	t.Run("values", f.compareValues)
}

// run returns what flux prints, or why it refuses.
func (f realFlux) run(t *testing.T, args ...string) (output []byte, refusal string) {
	t.Helper()
	command := exec.CommandContext(t.Context(), f.program, args...)
	command.Env = []string{"HOME=" + f.home, "KUBECONFIG=" + f.server.Kubeconfig}
	output, err := command.Output()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		return nil, string(bytes.TrimSpace(exit.Stderr)) + " (" + exit.String() + ")"
	}
	testprogram.Must(t, err)
	return output, ""
}

// inDefault is an object in the server's default namespace, as JSON.
func inDefault(t *testing.T, o *object.Object) []byte {
	t.Helper()
	moved, err := o.Edited(func(content map[string]any) {
		object.Wrap(content).Get("metadata").Map()["namespace"] = "default"
	})
	testprogram.Must(t, err)
	return moved.JSON
}
