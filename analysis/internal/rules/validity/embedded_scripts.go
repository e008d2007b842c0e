package validity

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/kube/embedded"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

var (
	shells     = []string{"sh", "bash", "ash", "dash"}
	scriptFlag = regexp.MustCompile(`^-[a-z]*c[a-z]*$`)
	shebang    = regexp.MustCompile(`^#! ?(/usr)?/bin/(env )?(ba|a|da)?sh\b`)
)

// scriptsOf lists the scripts that containers hand to a shell, and those that a ConfigMap holds.
func scriptsOf(o *object.Object) (scripts []object.Node) {
	if o == nil {
		return nil
	}
	for _, container := range o.Containers() {
		words := container.Find("command|args[]")
		if !container.Get("command").Exists() || len(words) < 3 || !slices.Contains(shells, path.Base(words[0].Str())) {
			continue
		}
		i := slices.IndexFunc(words[1:], func(word object.Node) bool { return !strings.HasPrefix(word.Str(), "-") }) + 1
		if i > 1 && scriptFlag.MatchString(words[i-1].Str()) {
			scripts = append(scripts, words[i])
		}
	}
	for _, file := range o.Root().Find("data.*") {
		if o.Is("", "ConfigMap") && shebang.MatchString(file.Str()) {
			scripts = append(scripts, file)
		}
	}
	return scripts
}

func parseScript(script object.Node) error {
	text := script.Str()
	if script.Object.IsWorkload() {
		// The kubelet takes the first of two as an escape.
		text = strings.ReplaceAll(text, "$$", "$")
	}
	return embedded.Parse(embedded.Shell, text)
}

// checkScripts warns of a script that the change breaks or brings.
func checkScripts(pass *rules.Pass, change model.Change) {
	for _, script := range scriptsOf(change.After) {
		if !change.Touches(script.Path()) {
			continue
		}
		old := change.Before.Root().At(script.Path())
		if err := parseScript(script); err != nil && (!old.Exists() || parseScript(old) == nil) {
			reportText(pass, change.After, model.Problem{
				Severity: model.Warning, At: model.Field(script),
				Message: fmt.Sprintf("A script in `%s` does not parse, so the shell will stop there%s.",
					change.After.ID, reasonOf(script, err)),
			})
		}
	}
}
