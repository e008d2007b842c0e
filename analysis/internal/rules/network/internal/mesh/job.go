package mesh

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/kube/reference"
	"github.com/leadline-bot/leadline/analysis/internal/model/find"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// everyNamespace stands for the namespaces of `kubectl label namespace --all`.
const everyNamespace = "*"

// labelling is a command in a script that puts a namespace in the ambient mesh.
type labelling struct {
	Namespace string
	// Script is the field that names the namespace.
	Script object.Node
}

// labellings lists the namespaces that a Job or CronJob enrols. Its ConfigMaps are looked for among neighbours.
func labellings(job *object.Object, neighbours []*object.Object) []labelling {
	if !job.Is("batch", "Job") && !job.Is("batch", "CronJob") {
		return nil
	}
	configMaps := configMapsOf(job, neighbours)
	mentionsLabel := func(o *object.Object) bool { return bytes.Contains(o.JSON, []byte(modeLabel)) }
	if !mentionsLabel(job) && !slices.ContainsFunc(configMaps, mentionsLabel) {
		return nil
	}
	var found []labelling
	for _, container := range job.Containers() {
		env := reference.Environment(container, func(name string) *object.Object {
			return find.First(configMaps, func(o *object.Object) bool { return o.Name == name })
		})
		texts := slices.Concat(container.Find("command[]"), container.Find("args[]"))
		words := make([]string, len(texts))
		for i, text := range texts {
			words[i] = env.Expand(text.Scalar())
		}
		image := object.ParseImage(container.Get("image").Str())
		if !container.Get("command").Exists() && path.Base(image.Repository) == "kubectl" {
			words = append([]string{"kubectl"}, words...)
		}
		commands := [][]string{words}
		for _, word := range words {
			commands = append(commands, commandsOf(word, env.Values())...)
		}
		for _, file := range filesRun(strings.Join(words, " "), configMaps) {
			texts = append(texts, file)
			commands = append(commands, commandsOf(file.Str(), env.Values(), words[min(1, len(words)):]...)...)
		}
		texts = append(texts, env.Sources()...)
		for _, command := range commands {
			for _, namespace := range enrolledBy(command) {
				naming := slices.IndexFunc(texts, func(text object.Node) bool {
					return strings.Contains(text.Scalar(), namespace)
				})
				found = append(found, labelling{namespace, texts[max(0, naming)]})
			}
		}
	}
	return found
}

func configMapsOf(job *object.Object, neighbours []*object.Object) []*object.Object {
	var found []*object.Object
	for _, ref := range reference.From(job) {
		target := find.First(neighbours, func(o *object.Object) bool { return o.ID == ref.Target })
		if target != nil && target.Kind == "ConfigMap" {
			found = append(found, target)
		}
	}
	return found
}

// filesRun lists the keys of ConfigMaps that a command line names.
func filesRun(commandLine string, configMaps []*object.Object) []object.Node {
	var files []object.Node
	for _, o := range configMaps {
		for key, text := range o.Get("data").Fields() {
			if strings.Contains(commandLine, key) {
				files = append(files, text)
			}
		}
	}
	return files
}

// flagsWithValue are those of kubectl whose value can be the next word.
var flagsWithValue = []string{
	"-n", "--namespace", "-l", "--selector", "-o", "--output",
	"--context", "--kubeconfig", "--field-manager", "--request-timeout",
}

// enrolledBy lists the namespaces to which a command gives the ambient label.
func enrolledBy(command []string) []string {
	start := slices.IndexFunc(command, func(word string) bool { return path.Base(word) == "kubectl" || word == "oc" })
	if start < 0 || command[0] == "echo" || command[0] == "printf" || !slices.Contains(command, modeLabel+"=ambient") {
		return nil
	}
	var operands []string
	for i := start + 1; i < len(command); i++ {
		switch word := command[i]; {
		case strings.HasPrefix(word, "--dry-run") && word != "--dry-run=none":
			return nil
		case slices.Contains(flagsWithValue, word):
			i++
		case word == "--all":
			operands = append(operands, everyNamespace)
		case !strings.HasPrefix(word, "-") && !strings.Contains(word, "=") && !strings.HasSuffix(word, "-"):
			operands = append(operands, word)
		}
	}
	if len(operands) < 2 || operands[0] != "label" {
		return nil
	}
	var namespaces []string
	for _, operand := range operands[1:] {
		kind, name, qualified := strings.Cut(operand, "/")
		if !qualified {
			kind, name = operands[1], operand
		}
		isNamespace := slices.Contains([]string{"ns", "namespace", "namespaces"}, strings.ToLower(kind))
		if isNamespace && name != kind && name != "" && !object.HasPlaceholder(name) {
			namespaces = append(namespaces, name)
		}
	}
	return namespaces
}
