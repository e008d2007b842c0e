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
	"github.com/leadline-bot/leadline/analysis/internal/model/find"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/analysis/internal/rules/internal/whatif"
)

// proxyVariable is HTTP_PROXY, HTTPS_PROXY or NO_PROXY. A proxy's address can hold a password, and is never shown.
type proxyVariable struct {
	set         bool
	name, value string
	at          model.Subject
}

// item points at the whole item if the variable is a name and a value in a list, and else at the value.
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
	// flux is set for one of Flux's controllers.
	flux bool
	// calls lists the names in the cluster that its arguments and variables hold as URLs.
	calls []serviceCall
}

func (s proxySettings) proxy() proxyVariable {
	if s.http.set {
		return s.http
	}
	return s.https
}

// take keeps a variable if it is about proxies. As in Go's HTTP client, the first value that is not empty wins,
// so callers give the names in upper case first.
func (s *proxySettings) take(name, value string, at model.Subject) {
	variables := map[string]*proxyVariable{"httpproxy": &s.http, "httpsproxy": &s.https, "noproxy": &s.bypass}
	variable := variables[strings.ToLower(strings.ReplaceAll(name, "_", ""))]
	if variable != nil && variable.value == "" && (value != "" || variable == &s.bypass) {
		*variable = proxyVariable{true, name, value, at}
	}
}

var (
	proxyNames   = []string{"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy"}
	serviceName  = regexp.MustCompile(`[a-z0-9.-]*[a-z0-9]\.svc(\.[a-z0-9.-]+)?`)
	serviceURL   = regexp.MustCompile(`(?:http://|-addr=)(` + serviceName.String() + `)(?:[:/]|$)`)
	fluxPrograms = regexp.MustCompile(
		`^(source|kustomize|helm|notification|image-reflector|image-automation)-controller$`)
)

func mentionsProxy(o *object.Object) bool {
	return o != nil && (bytes.Contains(o.JSON, []byte("_PROXY")) || bytes.Contains(o.JSON, []byte("_proxy")))
}

// proxyChanges pairs the settings of base and head wherever the change could have altered them.
func proxyChanges(pass *rules.Pass) []proxyPair {
	var pairs []proxyPair
	pair := func(before, after []proxySettings) {
		for _, s := range after {
			was := find.First(before, func(was proxySettings) bool { return was.key == s.key })
			pairs = append(pairs, proxyPair{before: was, after: s})
		}
	}
	for _, change := range pass.Changes {
		switch o := change.After; {
		case o == nil:
		case o.Kind == "FluxInstance":
			pair(inInstance(change.Before), inInstance(o))
		case o.Is("", "ConfigMap") && (mentionsProxy(o) || mentionsProxy(change.Before)):
			refersHere := func(ref reference.Reference) bool { return ref.Target == o.ID }
			for _, user := range pass.Head.Cluster(o.Cluster).Workloads() {
				if slices.ContainsFunc(reference.From(user), refersHere) {
					before := pass.Base.Cluster(o.Cluster).Get(user.ID)
					pair(inContainers(pass.Base, before), inContainers(pass.Head, user))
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
		return change.Touches(at.Child("env")) || change.Touches(at.Child("envFrom")) ||
			(mentionsProxy(change.After) && change.Touches(at.Child("args")))
	})
}

func inContainers(side model.Revision, workload *object.Object) []proxySettings {
	var found []proxySettings
	for _, container := range workload.Containers() {
		env := reference.Environment(container, func(name string) *object.Object {
			return configMapOf(side, workload, name)
		})
		image := container.Get("image").Str()
		s := proxySettings{holder: workload.Title(), key: container.Get("name").Str(), open: env.Open}
		s.flux = fluxPrograms.MatchString(path.Base(object.ParseImage(image).Repository)) &&
			(strings.Contains(image, "flux") || bytes.Contains(workload.JSON, []byte(`"flux`)))
		for _, name := range proxyNames {
			if variable, set := env.Variables[name]; set {
				s.take(name, variable.Value, model.Field(variable.At))
			}
		}
		for _, text := range append(container.Find("args[]"), env.Sources()...) {
			// Flux writes its own namespace as a variable that the kubelet fills in.
			expanded := strings.ReplaceAll(text.Str(), "$(RUNTIME_NAMESPACE)", workload.Namespace)
			match := serviceURL.FindStringSubmatch(expanded)
			if match != nil && text.Str() != s.http.value && text.Str() != s.https.value {
				s.calls = append(s.calls, serviceCall{match[1], "." + cmp.Or(strings.TrimPrefix(match[2], "."), "svc")})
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
	if own := find.First(side.Unit(workload.Unit).Objects, is); own != nil {
		return own
	}
	return find.First(side.Cluster(workload.Cluster).Declared("ConfigMap"), is)
}

// inValues finds the variables in the values of a release that did not render.
// They can be a map, or a list of names and values.
func inValues(release *whatif.Release) []proxySettings {
	if release == nil {
		return nil
	}
	var found []proxySettings
	chart := cmp.Or(release.Source.Name, path.Base(release.Source.URL))
	release.Values().Walk(func(n object.Node) bool {
		s := proxySettings{
			holder: "Release `" + release.Name + "`", key: n.Path().String(),
			open: release.Incomplete != "", flux: chart == "flux2",
		}
		if n.Key() == "patches" {
			s.flux = chart == "flux-instance"
			s.takePatches(n, release.SubjectOf)
		}
		for name, value := range n.Fields() {
			// Only the variables' exact names count. A chart with a setting of its own, such as `httpProxy`,
			// can add the cluster's names itself.
			if slices.Contains(proxyNames, name) && !value.IsMap() {
				s.take(name, value.Str(), release.SubjectOf(value))
			}
		}
		for _, item := range n.Items() {
			s.takeItem(item, release.SubjectOf)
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
	s := proxySettings{holder: instance.Title(), flux: true}
	if domain := instance.Get("spec", "cluster", "domain").Str(); domain != "" {
		s.calls = []serviceCall{{
			host:  "source-controller." + instance.Namespace + ".svc." + domain + ".",
			entry: "." + domain + ".",
		}}
	}
	s.takePatches(instance.Get("spec", "kustomize", "patches"), model.Field)
	return []proxySettings{s}
}
