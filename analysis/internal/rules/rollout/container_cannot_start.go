package rollout

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

var _ = Family.Add(&rules.Rule{
	ID:       "container-cannot-start",
	Severity: model.Error,
	Summary:  "The API server takes a container that the node then cannot start.",
	Why: "The kubelet refuses `runAsUser: 0` under `runAsNonRoot`, and the runtime a volume mounted at `/`. " +
		"Two more faults depend on the image, and are warnings: a whole command line in the first item of " +
		"`command`, which no shell splits, and two containers of a pod that are probed on one port.",
	Remedy: "Correct the field. A container that needs root can set `runAsNonRoot: false` for itself.",
	Example: `
-- shop/pod.yaml --
 apiVersion: v1
 kind: Pod
 metadata: {name: shop}
 spec:
   securityContext: {runAsNonRoot: true}
   containers:
     - name: shop
       image: shop:1.4.0
+      securityContext: {runAsUser: 0}
`,
	Check: containerCheck(func(container object.Node) []model.Problem {
		return slices.Concat(rootRefused(container), mountsAtRoot(container), unsplitCommands(container),
			sharedPorts(container))
	}).run,
})

func rootRefused(container object.Node) []model.Problem {
	setting := func(key string) object.Node {
		if own := container.Get("securityContext", key); own.Exists() {
			return own
		}
		return container.Object.PodTemplate().Get("spec", "securityContext", key)
	}
	user, nonRoot := setting("runAsUser"), setting("runAsNonRoot")
	if id, set := user.Int(); !set || id != 0 || !nonRoot.Bool() {
		return nil
	}
	return []model.Problem{{
		At: model.Field(user), Also: []model.Subject{model.Field(nonRoot)}, Key: "root",
		Message: fmt.Sprintf("The kubelet will not start %s: it has `runAsUser: 0` under `runAsNonRoot: true`.",
			titleOf(container)),
	}}
}

func mountsAtRoot(container object.Node) (problems []model.Problem) {
	// A Windows container has no such limit.
	if container.Object.PodTemplate().Get("spec", "securityContext", "windowsOptions").Exists() {
		return nil
	}
	for _, at := range container.Find("volumeMounts[].mountPath") {
		if path.Clean(at.Str()) == "/" {
			problems = append(problems, model.Problem{
				At: model.Field(at), Key: "mount",
				Message: fmt.Sprintf("The runtime will not start %s: a volume cannot be mounted at `/`.",
					titleOf(container)),
			})
		}
	}
	return problems
}

// commandLine matches a program's name with more after it. A path on Windows, which often has spaces, does not match.
var commandLine = regexp.MustCompile(`^[\w./-]+[ \t]+\S`)

func unsplitCommands(container object.Node) (problems []model.Problem) {
	commands := []struct{ pattern, title, follows string }{
		{"command", "command", "the container does not start"},
		{"startupProbe.exec.command", "startup probe", "the probe never passes"},
		{"readinessProbe.exec.command", "readiness probe", "the probe never passes"},
		{"livenessProbe.exec.command", "liveness probe", "the probe never passes"},
		{"lifecycle.postStart.exec.command", "`postStart` hook", "the container is killed"},
	}
	for _, command := range commands {
		words := container.Find(command.pattern + "[]")
		if len(words) == 0 || isUnfilled(words[0]) || !commandLine.MatchString(words[0].Str()) {
			continue
		}
		problems = append(problems, model.Problem{
			Severity: model.Warning, At: model.Field(words[0]), Key: command.pattern,
			Message: fmt.Sprintf("The %s of %s has arguments in its first item. No shell splits that, so it is all "+
				"taken for the program's name, and %s.", command.title, titleOf(container), command.follows),
		})
	}
	return problems
}

// sharedPorts finds the ports on which an earlier container is probed too. A port that is only declared may be
// unused, and a proxy can share one with a server that listens on loopback alone.
func sharedPorts(container object.Node) (problems []model.Problem) {
	if !keepsRunning(container) {
		return nil
	}
	for _, other := range container.Object.Containers() {
		if other.Path().HasPrefix(container.Path()) {
			break
		}
		for _, port := range probedPorts(container) {
			number, theirs := port.Get("containerPort"), probedPorts(other)
			i := slices.IndexFunc(theirs, func(their object.Node) bool { return socketOf(their) == socketOf(port) })
			if _, known := number.Int(); !known || i < 0 || !keepsRunning(other) || namesLoopback(container.Object) {
				continue
			}
			problems = append(problems, model.Problem{
				Severity: model.Warning, At: model.Field(number), Key: "port",
				Also: []model.Subject{model.Field(theirs[i].Get("containerPort"))},
				Message: fmt.Sprintf("Port %s is declared by `%s` and by %s. They share one network, so the second "+
					"to listen on it fails.", number.Scalar(), other.Get("name").Str(), titleOf(container)),
			})
		}
	}
	return problems
}

func probedPorts(container object.Node) []object.Node {
	probed := slices.Concat(container.Find("startupProbe.*.port"), container.Find("readinessProbe.*.port"),
		container.Find("livenessProbe.*.port"))
	return slices.DeleteFunc(container.Get("ports").Items(), func(port object.Node) bool {
		return !slices.ContainsFunc(probed, func(n object.Node) bool {
			return n.Scalar() == port.Get("name").Str() || n.Scalar() == port.Get("containerPort").Scalar()
		})
	})
}

func socketOf(port object.Node) string {
	return port.Get("containerPort").Scalar() + "/" + cmp.Or(port.Get("protocol").Str(), "TCP")
}

func keepsRunning(container object.Node) bool {
	at := container.Path()
	return at[len(at)-2].Key == "containers" || container.Get("restartPolicy").Str() == "Always"
}

func namesLoopback(o *object.Object) bool {
	return o.PodTemplate().Get("spec").Any(func(n object.Node) bool {
		return strings.Contains(n.Str(), "127.0.0.1") || strings.Contains(n.Str(), "localhost")
	})
}
