package externaldns

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/kube/reference"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/find"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

const (
	program = "external-dns"

	sourceFlag           = "source"
	domainFlag           = "domain-filter"
	excludeFlag          = "exclude-domains"
	regexFlag            = "regex-domain-filter"
	regexExclusionFlag   = "regex-domain-exclusion"
	namespaceFlag        = "namespace"
	annotationFlag       = "annotation-filter"
	labelFlag            = "label-filter"
	classFlag            = "ingress-class"
	gatewayNamespaceFlag = "gateway-namespace"
)

// Instance is one installation of external-dns.
type Instance struct {
	// Name is how a message names it, and Key is the same at base and at head.
	Name, Key string
	settings  map[string][]Setting
	// partial is set when git does not show all of its settings.
	partial bool
}

// Setting is one value of a flag.
type Setting struct {
	Value string
	At    model.Subject
	// Prefix is what stands before the value where it is an item of a list, as in "--domain-filter=".
	Prefix string
	flag   string
}

// newInstance returns an instance without settings, named after the object that runs or installs it.
func newInstance(holder *object.Object) *Instance {
	return &Instance{
		Name: holder.Kind + " `" + holder.Name + "`", Key: holder.String(),
		settings: map[string][]Setting{},
	}
}

func (i *Instance) add(flag, value, prefix string, at model.Subject) {
	if value = strings.TrimSpace(value); value != "" {
		i.settings[flag] = append(i.settings[flag], Setting{Value: value, At: at, Prefix: prefix, flag: flag})
	}
}

func (i *Instance) values(flag string) []string {
	var values []string
	for _, setting := range i.settings[flag] {
		values = append(values, setting.Value)
	}
	return values
}

// Same reports whether two instances have the same settings.
func (i *Instance) Same(other *Instance) bool {
	return i.partial == other.partial && maps.EqualFunc(i.settings, other.settings, func(a, b []Setting) bool {
		return slices.EqualFunc(a, b, func(x, y Setting) bool { return x.Value == y.Value })
	})
}

// addArguments reads both `--flag=value` and `--flag value`.
func (i *Instance) addArguments(
	arguments []object.Node, expand func(string) string, subject func(object.Node) model.Subject,
) {
	for n, argument := range arguments {
		text, isFlag := strings.CutPrefix(expand(argument.Str()), "--")
		flag, value, joined := strings.Cut(text, "=")
		if isFlag && !joined && n+1 < len(arguments) && !strings.HasPrefix(arguments[n+1].Str(), "-") {
			argument = arguments[n+1]
			value = expand(argument.Str())
		}
		if isFlag {
			i.add(flag, value, "--"+flag+"=", subject(argument))
		}
	}
}

// InWorkloads reads the instances that objects run from their arguments and variables.
func InWorkloads(objects []*object.Object) []*Instance {
	var found []*Instance
	for _, o := range objects {
		for _, container := range o.Containers() {
			image := path.Base(object.ParseImage(container.Get("image").Str()).Repository)
			if image != program && container.Get("name").Str() != program {
				continue
			}
			i := newInstance(o)
			env := reference.Environment(container, func(name string) *object.Object {
				return find.First(objects, func(c *object.Object) bool {
					return c.Is("", "ConfigMap") && c.Name == name
				})
			})
			i.addArguments(append(container.Find("command[]"), container.Find("args[]")...), env.Expand, model.Field)
			i.addVariables(env)
			found = append(found, i)
		}
	}
	return found
}

// addVariables reads the flags that the arguments leave out. Line breaks separate a variable's values.
func (i *Instance) addVariables(env reference.Env) {
	for name, variable := range env.Variables {
		rest, ours := strings.CutPrefix(name, "EXTERNAL_DNS_")
		if flag := strings.ReplaceAll(strings.ToLower(rest), "_", "-"); ours && len(i.settings[flag]) == 0 {
			for value := range strings.Lines(variable.Value) {
				i.add(flag, value, "", model.Field(variable.At))
			}
		}
	}
}
