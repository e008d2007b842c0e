package applicationset

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// AnyCluster is the name of a stand-in of which nothing tells a better one.
const AnyCluster = "any-cluster"

// UnknownPrefix starts the placeholder for a label or an annotation whose value git does not show.
const UnknownPrefix = "${cluster."

const serverPrefix = "${server of "

// UnknownServer stands in for an address that git does not show, and is different for each cluster.
func UnknownServer(name string) string { return serverPrefix + name + "}" }

// NameInServer is the reverse of UnknownServer. It is empty for any other address.
func NameInServer(server string) string {
	if rest, unknown := strings.CutPrefix(server, serverPrefix); unknown {
		return strings.TrimSuffix(rest, "}")
	}
	return ""
}

// The parameters of a cluster, as the plain syntax names them.
const (
	nameKey          = "name"
	serverKey        = "server"
	labelPrefix      = "metadata.labels."
	annotationPrefix = "metadata.annotations."
	secretTypeKey    = labelPrefix + "argocd.argoproj.io/secret-type"
)

// standIn is what an ApplicationSet and the tree show of a cluster that git does not list.
type standIn struct {
	// facts holds the known parameters. has says of others that they exist with some value, or that they do not.
	facts map[string]string
	has   map[string]bool
	// words are the values that tell it from the other stand-ins.
	words []string
	// listed is set when the ApplicationSet itself names it.
	listed bool
}

func (s standIn) key() string { return fmt.Sprint(s.facts, s.has) }

// with joins what two stand-ins show. It reports false if they contradict each other.
func (s standIn) with(other standIn) (standIn, bool) {
	joined := standIn{
		facts: map[string]string{}, has: map[string]bool{},
		words: slices.Concat(s.words, other.words), listed: s.listed || other.listed,
	}
	maps.Copy(joined.facts, s.facts)
	maps.Copy(joined.has, s.has)
	maps.Copy(joined.has, other.has)
	for key, value := range other.facts {
		if known, both := s.facts[key]; both && known != value {
			return s, false
		}
		joined.facts[key] = value
	}
	return joined, true
}

// knowing is a stand-in of which one parameter is known.
func knowing(key, value string) standIn {
	return standIn{facts: map[string]string{key: value}, words: []string{wordFor(key, value)}}
}

// wordFor is a value as part of a name. A number alone says nothing, so it gets the last word of its key.
func wordFor(key, value string) string {
	if strings.Trim(value, "0123456789.") != "" {
		return value
	}
	return key[strings.LastIndexAny(key, "./_-")+1:] + "-" + value
}

// cluster gives the stand-in a value for each parameter that the ApplicationSet asks for.
func (s standIn) cluster(name string, asked []string, unknown func(key string) string) Cluster {
	all := map[string]string{secretTypeKey: "cluster", serverKey: UnknownServer(name)}
	if name == LocalName {
		all[serverKey] = LocalServer
	}
	for _, key := range slices.Concat(asked, sortedKeys(s.has)) {
		if exists, told := s.has[key]; exists || !told {
			all[key] = unknown(key)
		}
	}
	maps.Copy(all, s.facts)
	c := Cluster{Name: name, Server: all[serverKey], Labels: map[string]string{}, Annotations: map[string]string{}}
	for key, value := range all {
		if label, is := strings.CutPrefix(key, labelPrefix); is {
			c.Labels[label] = value
		} else if annotation, is := strings.CutPrefix(key, annotationPrefix); is {
			c.Annotations[annotation] = value
		}
	}
	return c
}

func placeholderFor(key string) string {
	return UnknownPrefix + strings.TrimPrefix(strings.TrimPrefix(key, labelPrefix), annotationPrefix) + "}"
}

// names lists what people could call the stand-in, best first.
func (s standIn) names() []string {
	if name := s.facts[nameKey]; name != "" {
		return []string{name}
	}
	if server := s.facts[serverKey]; server == LocalServer {
		return []string{LocalName}
	} else if server != "" {
		return []string{normalize(strings.TrimPrefix(server, "https://"))}
	}
	var values, pairs []string
	for _, key := range sortedKeys(s.facts) {
		if value := s.facts[key]; strings.HasPrefix(key, labelPrefix) && key != secretTypeKey {
			pairs = append(pairs, key[strings.LastIndexAny(key, "./")+1:], value)
			switch {
			case isSwitch(value):
			case environmentKey.MatchString(key):
				values = slices.Insert(values, 0, wordFor(key, value))
			default:
				values = append(values, wordFor(key, value))
			}
		}
	}
	short := s.words
	if len(short) == 0 {
		short = append(values, AnyCluster)[:1]
	}
	var names []string
	for _, parts := range [][]string{short, values, pairs, {AnyCluster}} {
		if name := normalize(strings.Join(parts, "-")); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// environmentKey matches the labels whose value people call a cluster by.
var environmentKey = regexp.MustCompile(`[./_-](env|environment|stage|tier)$`)

// isSwitch reports whether a label's value only turns something on or off, and so names nothing.
func isSwitch(value string) bool {
	return slices.Contains([]string{"", "true", "false", "yes", "no", "on", "off", "enabled", "disabled"}, value)
}

// The ways in which a template names a label or an annotation.
var (
	plainMetadata   = regexp.MustCompile(`metadata\.(labels|annotations)\.([\w./-]+)`)
	indexedMetadata = regexp.MustCompile("(labels|annotations)\"?\\s+[\"`]([\\w./-]+)[\"`]")
	comparedLabel   = regexp.MustCompile(`\b(?:eq|ne) \$?\.metadata\.labels\.(\w+) "([\w.-]+)"`)
)

// templates lists the keys and values of the ApplicationSet that hold braces.
func (d definition) templates() (texts []string) {
	var written map[string]any
	// It was decoded from JSON, so it can be again.
	_ = convert(d, &written)
	object.Wrap(written).Walk(func(node object.Node) bool {
		texts = append(texts, node.Key(), node.Str())
		return true
	})
	return slices.DeleteFunc(texts, func(text string) bool { return !isTemplate(text) })
}

// askedIn lists the labels and annotations that the actions of a template name.
func askedIn(actions []string) (keys []string) {
	for _, action := range actions {
		for _, form := range []*regexp.Regexp{plainMetadata, indexedMetadata} {
			for _, match := range form.FindAllStringSubmatch(action, -1) {
				keys = append(keys, "metadata."+match[1]+"."+match[2])
			}
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}
