package reference

import (
	"maps"
	"regexp"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// Variable is one variable of a container.
type Variable struct {
	// Value is a placeholder if git cannot show it.
	Value string
	// At is the field that holds the value, or else the one that says where it comes from.
	At object.Node
}

// Env is a container's environment.
type Env struct {
	Variables map[string]Variable
	// Open is set when a Secret or an unseen ConfigMap can add further variables.
	Open bool
}

// Environment resolves a container's env and envFrom. configMap returns nil for one that is not known.
func Environment(container object.Node, configMap func(name string) *object.Object) Env {
	env := Env{Variables: map[string]Variable{}}
	for _, from := range container.Get("envFrom").Items() {
		var source *object.Object
		if name := from.Get("configMapRef", "name").Str(); name != "" {
			source = configMap(name)
		}
		env.Open = env.Open || source == nil
		for key, value := range source.Get("data").Fields() {
			env.Variables[from.Get("prefix").Str()+key] = Variable{value.Scalar(), value}
		}
	}
	for _, item := range container.Get("env").Items() {
		variable := Variable{env.Expand(item.Get("value").Scalar()), item.Get("value")}
		if from := item.Get("valueFrom"); from.Exists() {
			variable = Variable{"${UNKNOWN}", from}
			if ref := from.Get("configMapKeyRef"); ref.Exists() {
				if value := configMap(ref.Get("name").Str()).Get("data", ref.Get("key").Str()); value.Exists() {
					variable = Variable{value.Scalar(), value}
				}
			}
		}
		env.Variables[item.Get("name").Str()] = variable
	}
	return env
}

var variableReference = regexp.MustCompile(`\$\(\w+\)`)

// maxExpansion keeps variables that repeat each other from growing without end.
const maxExpansion = 64 << 10

// Expand fills in `$(NAME)` as the kubelet does: a name that is not set stays as it is written.
func (e Env) Expand(text string) string {
	added := 0
	return variableReference.ReplaceAllStringFunc(text, func(reference string) string {
		variable, set := e.Variables[reference[2:len(reference)-1]]
		added += len(variable.Value)
		if !set || added > maxExpansion {
			return reference
		}
		return variable.Value
	})
}

// Values returns the variables' values by name.
func (e Env) Values() map[string]string {
	values := map[string]string{}
	for name, variable := range e.Variables {
		values[name] = variable.Value
	}
	return values
}

// Sources lists where the variables are written, in order of name.
func (e Env) Sources() []object.Node {
	var sources []object.Node
	for _, name := range slices.Sorted(maps.Keys(e.Variables)) {
		sources = append(sources, e.Variables[name].At)
	}
	return sources
}
