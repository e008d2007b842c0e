package network

import (
	"bytes"
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/kube/reference"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/analysis/internal/rules/internal/whatif"
)

// proxyVariable is one of the three variables. A proxy's address can hold a password, and is never shown.
type proxyVariable struct {
	set         bool
	name, value string
	at          model.Subject
}

// item is the variable with its name, where a list holds the two.
func (v proxyVariable) item() model.Subject {
	at := v.at
	if n := len(at.Field); n >= 2 && at.Field[n-2].Item {
		at.Field = at.Field[:n-1]
	}
	return at
}

// proxySettings is what one container, or one map of values, says about proxies.
type proxySettings struct {
	// holder names it in a message, and key tells it from others of the same object.
	holder, key         string
	http, https, bypass proxyVariable
	// open is set when further variables come from where git cannot see.
	open bool
	flux bool
	// calls lists the names in the cluster that its arguments and variables hold as URLs.
	calls []call
}

func (s proxySettings) proxy() proxyVariable {
	if s.http.set {
		return s.http
	}
	return s.https
}

// take keeps a variable if it is one of the three. As in Go, the first that is not empty wins, and callers give upper case first.
func (s *proxySettings) take(name, value string, at model.Subject) {
	variable := map[string]*proxyVariable{"httpproxy": &s.http, "httpsproxy": &s.https, "noproxy": &s.bypass}[strings.ToLower(strings.ReplaceAll(name, "_", ""))]
	if variable != nil && variable.value == "" && (value != "" || variable == &s.bypass) {
		*variable = proxyVariable{true, name, value, at}
	}
}

var (
	proxyNames   = []string{"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy"}
	serviceName  = regexp.MustCompile(`[a-z0-9.-]*[a-z0-9]\.svc(\.[a-z0-9.-]+)?`)
	serviceURL   = regexp.MustCompile(`(?:http://|-addr=)(` + serviceName.String() + `)(?:[:/]|$)`)
	fluxPrograms = regexp.MustCompile(`^(source|kustomize|helm|notification|image-reflector|image-automation)-controller$`)
)

func mentionsProxy(o *object.Object) bool {
	return o != nil && (bytes.Contains(o.JSON, []byte("_PROXY")) || bytes.Contains(o.JSON, []byte("_proxy")))
}

// proxyChanges pairs the settings of base and head wherever the change could have altered them.
func proxyChanges(pass *rules.Pass) []proxyPair {
	var pairs []proxyPair
	pair := func(before, after []proxySettings) {
		for _, s := range after {
			p := proxyPair{after: s}
			if i := slices.IndexFunc(before, func(was proxySettings) bool { return was.key == s.key }); i >= 0 {
				p.before = before[i]
			}
			pairs = append(pairs, p)
		}
	}
	for _, change := range pass.Changes {
		switch o := change.After; {
		case o == nil:
		case o.Kind == "FluxInstance":
			pair(inInstance(change.Before), inInstance(o))
		case o.Is("", "ConfigMap") && (mentionsProxy(o) || mentionsProxy(change.Before)):
			for _, user := range pass.Head.Cluster(o.Cluster).List(object.WorkloadKinds...) {
				if slices.ContainsFunc(reference.From(user), func(ref reference.Reference) bool { return ref.Target == o.ID }) {
					pair(inContainers(pass.Base, pass.Base.Cluster(o.Cluster).Get(user.ID)), inContainers(pass.Head, user))
				}
			}
		case o.PodTemplate().Exists() && altersEnvironment(change):
			pair(inContainers(pass.Base, change.Before), inContainers(pass.Head, o))
		}
	}
	for _, releases := range whatif.New(pass).Reached() {
		if releases.After.Unit.Stop != nil {
			pair(inValues(releases.Before), inValues(releases.After))
		}
	}
	return pairs
}

func altersEnvironment(change model.Change) bool {
	return slices.ContainsFunc(change.After.Containers(), func(container object.Node) bool {
		at := container.Path()
		return change.Touches(at.Child("env")) || change.Touches(at.Child("envFrom")) || mentionsProxy(change.After) && change.Touches(at.Child("args"))
	})
}

func inContainers(side model.Revision, workload *object.Object) []proxySettings {
	var found []proxySettings
	for _, container := range workload.Containers() {
		env := reference.Environment(container, func(name string) *object.Object { return configMapOf(side, workload, name) })
		image := path.Base(object.ParseImage(container.Get("image").Str()).Repository)
		s := proxySettings{holder: named(workload), key: container.Get("name").Str(), open: env.Open}
		s.flux = fluxPrograms.MatchString(image) && (strings.Contains(container.Get("image").Str(), "flux") || bytes.Contains(workload.JSON, []byte(`"flux`)))
		for _, name := range proxyNames {
			if variable, set := env.Variables[name]; set {
				s.take(name, variable.Value, model.Field(variable.At))
			}
		}
		for _, text := range append(container.Find("args[]"), env.Sources()...) {
			// Flux writes its own namespace as a variable that the kubelet fills in.
			match := serviceURL.FindStringSubmatch(strings.ReplaceAll(text.Str(), "$(RUNTIME_NAMESPACE)", workload.Namespace))
			if match != nil && text.Str() != s.http.value && text.Str() != s.https.value {
				s.calls = append(s.calls, call{match[1], "." + cmp.Or(strings.TrimPrefix(match[2], "."), "svc")})
			}
		}
		found = append(found, s)
	}
	return found
}

// configMapOf looks in the workload's own unit first, which renders nothing more.
func configMapOf(side model.Revision, workload *object.Object, name string) *object.Object {
	is := func(o *object.Object) bool {
		return o.ID == object.ID{Kind: "ConfigMap", Namespace: workload.Namespace, Name: name}
	}
	candidates := side.Unit(workload.Unit).Objects
	if !slices.ContainsFunc(candidates, is) {
		candidates = side.Cluster(workload.Cluster).Declared("ConfigMap")
	}
	if i := slices.IndexFunc(candidates, is); i >= 0 {
		return candidates[i]
	}
	return nil
}

// inValues finds the variables in the values of a chart that is out of reach, as a map or as a list of names and values.
func inValues(release *whatif.Release) []proxySettings {
	if release == nil {
		return nil
	}
	var found []proxySettings
	holder, subject := "Release `"+release.Name+"`", func(n object.Node) model.Subject { return release.Subject(n.Path()) }
	chart := cmp.Or(release.Source.Name, path.Base(release.Source.URL))
	release.Values().Walk(func(n object.Node) bool {
		s := proxySettings{holder: holder, key: n.Path().String(), open: release.Incomplete != "", flux: chart == "flux2"}
		if n.Key() == "patches" {
			s.flux = chart == "flux-instance"
			s.takePatches(n, subject)
		}
		for name, value := range n.Fields() {
			// A chart that has such a value of its own can add the cluster's names itself.
			if slices.Contains(proxyNames, name) && !value.IsMap() {
				s.take(name, value.Str(), subject(value))
			}
		}
		for _, item := range n.Items() {
			s.takeItem(item, subject)
		}
		if s.proxy().set && (!s.bypass.set || !release.IsSecret(s.bypass.at.Field)) {
			found = append(found, s)
		}
		return n.Get("enabled").Scalar() != "false"
	})
	return found
}

// takeItem reads an item of an env list.
func (s *proxySettings) takeItem(item object.Node, subject func(object.Node) model.Subject) {
	if name := item.Get("name").Str(); slices.Contains(proxyNames, name) && item.Get("valueFrom").Exists() {
		s.take(name, "${UNKNOWN}", subject(item.Get("valueFrom")))
	} else if slices.Contains(proxyNames, name) {
		s.take(name, item.Get("value").Str(), subject(item.Get("value")))
	}
}

func (s *proxySettings) takePatches(patches object.Node, subject func(object.Node) model.Subject) {
	for _, patch := range patches.Find("[].patch") {
		// A patch that does not parse sets nothing.
		documents, _ := object.Documents([]byte(patch.Str()))
		for _, document := range documents {
			object.WrapJSON(document.JSON).Walk(func(n object.Node) bool {
				s.open = s.open || n.Key() == "envFrom" || strings.Contains(n.Str(), "/envFrom")
				s.takeItem(n, func(object.Node) model.Subject { return subject(patch) })
				return true
			})
		}
	}
}

// inInstance reads the patches with which the Flux Operator installs the controllers.
func inInstance(instance *object.Object) []proxySettings {
	if instance == nil {
		return nil
	}
	s := proxySettings{holder: named(instance), flux: true}
	if domain := instance.Get("spec", "cluster", "domain").Str(); domain != "" {
		s.calls = []call{{"source-controller." + instance.Namespace + ".svc." + domain + ".", "." + domain + "."}}
	}
	s.takePatches(instance.Get("spec", "kustomize", "patches"), model.Field)
	return []proxySettings{s}
}
