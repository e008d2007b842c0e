package rollout

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/config"
	"github.com/leadline-bot/leadline/config/spelling"
)

const probePortMissing = "probe-port-missing"

var _ = Family.Add(&rules.Rule{
	ID:       probePortMissing,
	Severity: model.Error,
	Summary:  "A probe or a lifecycle hook names a port that its container does not have.",
	Why: "The kubelet looks for the name among the ports of that one container, so a sidecar's port does not " +
		"count. A readiness or startup probe then never passes, and the pod is never ready. A liveness probe or " +
		"a `preStop` hook is only never run, which is a warning.",
	Remedy: "Name one of the container's ports, declare this one, or give its number.",
	Example: `
-- shop/pod.yaml --
 apiVersion: v1
 kind: Pod
 metadata: {name: shop}
 spec:
   containers:
     - name: shop
       image: shop:1.4.0
-      ports: [{name: http, containerPort: 8080}]
+      ports: [{name: web, containerPort: 8080}]
       readinessProbe: {httpGet: {port: http}}
`,
	Fixes: true,
	Check: func(pass *rules.Pass) {
		uses := portUses
		if leavesProbesToPractice(pass.Config) {
			uses = slices.DeleteFunc(slices.Clone(uses), func(use portUse) bool { return use.isProbe() })
		}
		containerCheck(func(container object.Node) []model.Problem { return missingPorts(container, uses) }).run(pass)
	},
})

// leavesProbesToPractice reports whether the configuration has a word on the older rule, and none on this one.
func leavesProbesToPractice(repo config.Repo) bool {
	const id = "probe-port-undeclared"
	level := repo.RuleLevel(id, "best-practice")
	return repo.RuleLevel(probePortMissing, Family.Name) == "" &&
		(repo.Rules[id] != "" || (level != "" && level != config.Off))
}

// portUse is a place where a container names one of its ports.
type portUse struct {
	pattern, title, follows string
	severity                model.Severity
}

func (use portUse) isProbe() bool { return !strings.HasPrefix(use.pattern, "lifecycle") }

var portUses = []portUse{
	{"startupProbe.*.port", "startup probe", "It can never pass, so the pod is never ready", model.Error},
	{"readinessProbe.*.port", "readiness probe", "It can never pass, so the pod is never ready", model.Error},
	{"livenessProbe.*.port", "liveness probe", "It is never run, so a hung container is not restarted", model.Warning},
	{"lifecycle.postStart.httpGet.port", "`postStart` hook", "It fails, so the container is killed", model.Error},
	{"lifecycle.preStop.httpGet.port", "`preStop` hook", "It fails, so the container stops without it", model.Warning},
}

func missingPorts(container object.Node, uses []portUse) (problems []model.Problem) {
	declared := container.Find("ports[].name")
	if !container.Get("ports").Known() || slices.ContainsFunc(declared, isUnfilled) {
		return nil
	}
	var names []string
	for _, name := range declared {
		names = append(names, name.Str())
	}
	for _, use := range uses {
		for _, port := range container.Find(use.pattern) {
			// The API server refuses what is no name.
			name := port.Str()
			if len(validation.IsValidPortName(name)) > 0 || !port.Known() || slices.Contains(names, name) {
				continue
			}
			problems = append(problems, model.Problem{
				Severity: use.severity, At: model.Field(port), Key: use.pattern,
				Also: []model.Subject{model.Field(container.Get("ports"))}, Fixes: portFixes(container, port, names),
				Message: fmt.Sprintf("The %s of %s names the port `%s`, which that container does not have. %s.",
					use.title, titleOf(container), name, use.follows),
			})
		}
	}
	return problems
}

func isUnfilled(n object.Node) bool { return !n.Known() || object.Unfilled(n.Str()) }

// portFixes offers the number of another container's port of that name, a name nearby, or the only name.
func portFixes(container, port object.Node, names []string) []model.Fix {
	var meant any = spelling.Nearest(port.Str(), names)
	if len(container.Get("ports").Items()) == 1 && len(names) == 1 {
		meant = names[0]
	}
	for _, other := range container.Object.Containers() {
		for _, declared := range other.Get("ports").Items() {
			if number, is := declared.Get("containerPort").Int(); is && declared.Get("name").Str() == port.Str() {
				meant = number
			}
		}
	}
	if meant == "" {
		return nil
	}
	return model.FixBy(fmt.Sprintf("Use the port `%v`", meant),
		model.Edit{Op: model.Set, At: model.Field(port), Value: meant})
}
