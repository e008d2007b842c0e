package analysis

import (
	"path"
	"regexp"
	"strconv"
	"strings"
)

// rewrite changes one line that matches a pattern. The first group is the line's indentation, with any dash.
type rewrite struct {
	name    string
	pattern *regexp.Regexp
	// line returns the new text, which is empty to remove the line.
	line func(groups []string) string
}

func rewriting(name, pattern string, line func(groups []string) string) rewrite {
	return rewrite{name, regexp.MustCompile(`^(\s*(?:- )?)` + pattern + `\s*$`), line}
}

// The keys and values that faults are planted in.
const (
	enumKeys   = `protocol|pullPolicy|imagePullPolicy|pathType|scheme|restartPolicy|type`
	enumValues = `TCP|UDP|IfNotPresent|Always|Prefix|HTTPS?|OnFailure|ClusterIP|LoadBalancer|RollingUpdate|` +
		`Recreate|RuntimeDefault`
	commonKeys = `mountPath|readOnly|runAsNonRoot|readOnlyRootFilesystem|allowPrivilegeEscalation|` +
		`initialDelaySeconds|periodSeconds|targetPort|serviceAccountName|imagePullPolicy|secretName|fieldPath|` +
		`httpGet|capabilities|livenessProbe|readinessProbe|volumeMounts|apiGroups`
	numberKeys = `replicas|replicaCount|containerPort|port|runAsUser|runAsGroup|fsGroup|initialDelaySeconds|` +
		`periodSeconds|timeoutSeconds|failureThreshold|revisionHistoryLimit`
	booleanKeys = `runAsNonRoot|readOnlyRootFilesystem|allowPrivilegeEscalation|readOnly|hostNetwork|` +
		`automountServiceAccountToken`
)

// faults are made from a line's text alone, so that they owe nothing to what the product knows of the file.
var faults = []rewrite{
	rewriting("wrong case", `(`+enumKeys+`): "?(`+enumValues+`)"?`,
		func(g []string) string { return g[1] + g[2] + ": " + strings.ToLower(g[3]) }),
	rewriting("misspelt key", `(`+commonKeys+`)(:.*)`,
		func(g []string) string { return g[1] + g[2][:3] + g[2][4:] + g[3] }),
	rewriting("text for a number", `(`+numberKeys+`): \d+`,
		func(g []string) string { return g[1] + g[2] + ": 3 or so" }),
	rewriting("text for a boolean", `(`+booleanKeys+`): (?:true|false)`,
		func(g []string) string { return g[1] + g[2] + ": maybe" }),
	rewriting("bad quantity", `(memory|storage): "?(\d+)([MG])i"?`,
		func(g []string) string { return g[1] + g[2] + ": " + g[3] + g[4] + "B" }),
	{"required line removed", regexp.MustCompile(`^( +)mountPath: \S.*$`), func([]string) string { return "" }},
	rewriting("broken action", `(\w+: \{\{ [^{}]*) \}\}`,
		func(g []string) string { return g[1] + g[2] + " | qoute }}" }),
}

func plus(number string, more int) string {
	value, _ := strconv.Atoi(number)
	return strconv.Itoa(value + more)
}

const waitKeys = `initialDelaySeconds|periodSeconds|timeoutSeconds|failureThreshold|terminationGracePeriodSeconds|` +
	`revisionHistoryLimit`

// harmless edits change what is rendered or applied, and break nothing.
var harmless = []rewrite{
	rewriting("a longer wait", `(`+waitKeys+`): (\d+)`,
		func(g []string) string { return g[1] + g[2] + ": " + plus(g[3], 1) }),
	rewriting("another interval", `(interval|timeout): (\d+)([smh])`,
		func(g []string) string { return g[1] + g[2] + ": " + plus(g[3], 1) + g[4] }),
	rewriting("another image", `(repository|image|newName): ([\w.-]+/[\w./-]+)(:[\w.-]+)?`,
		func(g []string) string { return g[1] + g[2] + ": " + g[3] + "-next" + g[4] }),
	rewriting("another pull policy", `(pullPolicy|imagePullPolicy): IfNotPresent`,
		func(g []string) string { return g[1] + g[2] + ": Always" }),
	rewriting("a new field", `(containers):`, func(g []string) string {
		return g[1] + "setHostnameAsFQDN: false\n" + strings.Repeat(" ", len(g[1])) + "containers:"
	}),
}

// comment is the harmless edit for when a unit has too few lines for the others.
var comment = rewrite{
	name:    "a comment",
	pattern: regexp.MustCompile(`^()(?:kind|metadata|spec|resources|\w+):\s*\w*$`),
	line:    func(g []string) string { return "# reviewed\n" + g[0] },
}

// The kinds of place in which a fault is planted.
const (
	inTemplate = "template"
	inValues   = "values"
	inPatch    = "patch"
	inInline   = "inline values"
	inManifest = "manifest"
)

var (
	inlineValues  = regexp.MustCompile(`(?m)^kind: (?:HelmRelease|Application)\s*$`)
	patchedByFile = regexp.MustCompile(`(?m)^\s*-? *(?:path: *)?([\w./-]+\.ya?ml)\s*$`)
	patchList     = regexp.MustCompile(`(?m)^patches\w*:\s*\n(?:[ #-].*\n|\n)*`)
)

// patchFiles lists the files that a kustomization names as patches.
func patchFiles(name, text string) []string {
	var names []string
	for _, list := range patchList.FindAllString(text+"\n", -1) {
		for _, match := range patchedByFile.FindAllStringSubmatch(list, -1) {
			names = append(names, path.Join(path.Dir(name), match[1]))
		}
	}
	return names
}

// placeOf says what kind of file this is, or "" if nothing is planted in it.
func placeOf(name, text string, patches map[string]bool) string {
	switch base := path.Base(name); {
	case strings.Contains(name, "/templates/"):
		return inTemplate
	case strings.Contains(text, "kind: CustomResourceDefinition"):
		return ""
	case patches[name] || base == "kustomization.yaml":
		return inPatch
	case strings.Contains(base, "values"):
		return inValues
	case inlineValues.MatchString(text):
		return inInline
	case strings.Contains(text, "\nkind: "):
		return inManifest
	}
	return ""
}
