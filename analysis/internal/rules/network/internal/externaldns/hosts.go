package externaldns

import (
	"cmp"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/leadline-bot/leadline/analysis/internal/kube/selector"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules/internal/whatif"
)

const annotationPrefix = "external-dns.alpha.kubernetes.io/"

// Host is a name that asks for a DNS record.
type Host struct {
	Name string
	// Holder is how a message names what has the host.
	Holder string
	At     model.Subject
	// source is the value of --source that reads it.
	source string
}

// hostFields says where each source of external-dns finds names, beside the hostname annotation.
var hostFields = []struct {
	group, kind, source string
	patterns            []string
}{
	{"", "Service", "service", nil},
	{"networking.k8s.io", "Ingress", "ingress", []string{"spec.rules[].host", "spec.tls[].hosts[]"}},
	{"gateway.networking.k8s.io", "HTTPRoute", "gateway-httproute", []string{"spec.hostnames[]"}},
	{"gateway.networking.k8s.io", "GRPCRoute", "gateway-grpcroute", []string{"spec.hostnames[]"}},
	{"gateway.networking.k8s.io", "TLSRoute", "gateway-tlsroute", []string{"spec.hostnames[]"}},
	{"gateway.networking.k8s.io", "TCPRoute", "gateway-tcproute", nil},
	{"gateway.networking.k8s.io", "UDPRoute", "gateway-udproute", nil},
	{"externaldns.k8s.io", "DNSEndpoint", "crd", []string{"spec.endpoints[].dnsName"}},
	{"networking.istio.io", "Gateway", "istio-gateway", []string{"spec.servers[].hosts[]"}},
	{"networking.istio.io", "VirtualService", "istio-virtualservice", []string{"spec.hosts[]"}},
	{"projectcontour.io", "HTTPProxy", "contour-httpproxy", []string{"spec.virtualhost.fqdn"}},
	{"route.openshift.io", "Route", "openshift-route", []string{"spec.host"}},
	{"traefik.io", "IngressRoute", "traefik-proxy", []string{"spec.routes[].match"}},
}

// HostKinds lists the kinds that can have hosts.
func HostKinds() []string {
	var kinds []string
	for _, row := range hostFields {
		kinds = append(kinds, row.kind)
	}
	return kinds
}

var traefikHost = regexp.MustCompile("\\bHost\\(`([^`]+)`")

// HostsOf lists the hosts of objects, each once per object.
func HostsOf(objects ...*object.Object) []Host {
	var hosts []Host
	for _, o := range objects {
		for _, row := range hostFields {
			if o == nil || !o.Is(row.group, row.kind) || cmp.Or(o.Annotation(annotationPrefix+"controller"), "dns-controller") != "dns-controller" {
				continue
			}
			first := len(hosts)
			for _, field := range fieldsOf(o, row.patterns) {
				for _, name := range namesIn(field) {
					if isHostName(name) && !slices.ContainsFunc(hosts[first:], func(h Host) bool { return h.Name == name }) {
						hosts = append(hosts, Host{name, o.Kind + " `" + o.Name + "`", model.Field(field), row.source})
					}
				}
			}
		}
	}
	return hosts
}

func fieldsOf(o *object.Object, patterns []string) []object.Node {
	var fields []object.Node
	only := o.Annotation(annotationPrefix + "ingress-hostname-source")
	for _, pattern := range patterns {
		if only != "annotation-only" {
			fields = append(fields, o.Root().Find(pattern)...)
		}
	}
	if only != "defined-hosts-only" {
		fields = append(fields, o.Get("metadata", "annotations", annotationPrefix+"hostname"))
	}
	return fields
}

func namesIn(field object.Node) []string {
	var names []string
	if field.Key() == "match" {
		for _, match := range traefikHost.FindAllStringSubmatch(field.Str(), -1) {
			names = append(names, Normal(match[1]))
		}
		return names
	}
	for name := range strings.SplitSeq(field.Str(), ",") {
		// Istio writes a namespace before a host.
		names = append(names, Normal(name[strings.LastIndexByte(name, '/')+1:]))
	}
	return names
}

func isHostName(name string) bool { return strings.Contains(name, ".") || object.HasPlaceholder(name) }

// HostsInValues lists the hosts that the values of a chart out of reach name in the usual places.
func HostsInValues(release *whatif.Release) []Host {
	var hosts []Host
	var walk func(n object.Node, source string)
	walk = func(n object.Node, source string) {
		if enabled := n.Get("enabled"); enabled.Exists() && !enabled.Bool() {
			return
		}
		for key, below := range n.Fields() {
			switch key {
			case "ingress":
				walk(below, "ingress")
			case "route", "httpRoute", "httproute":
				walk(below, "gateway-httproute")
			case "host", "hosts", "hostname", "hostnames":
				for _, field := range slices.Concat([]object.Node{below}, below.Items(), below.Find("[].host")) {
					if name := Normal(field.Str()); source != "" && isHostName(name) && !release.IsSecret(field.Path()) {
						hosts = append(hosts, Host{name, "release `" + release.Name + "`", release.Subject(field.Path()), source})
					}
				}
			default:
				walk(below, source)
			}
		}
	}
	walk(release.Values(), "")
	return hosts
}

// unpublished lists the suffixes that no provider serves, unless a filter says so.
var unpublished = []string{"local", "localhost", "svc", "internal", "lan", "home.arpa", "nip.io", "sslip.io", "ts.net"}

// Private returns the suffix that marks a host as one that needs no record, or "".
func (h Host) Private() string {
	if i := slices.IndexFunc(unpublished, func(suffix string) bool { return Under(h.Name, suffix) }); i >= 0 {
		return unpublished[i]
	}
	return ""
}

// Watches says whether an instance reads a host at all.
func (i *Instance) Watches(h Host) selector.Answer {
	answer := selector.If(slices.Contains(i.values(sourceFlag), h.source))
	if i.partial {
		answer = max(answer, selector.Maybe)
	}
	o := h.At.Object
	narrow := func(flag string, passes func(wanted string) bool) {
		switch wanted := i.values(flag); {
		case len(wanted) == 0:
		case o == nil || slices.ContainsFunc(wanted, unknown):
			answer = min(answer, selector.Maybe)
		default:
			answer = min(answer, selector.If(slices.ContainsFunc(wanted, passes)))
		}
	}
	narrow(namespaceFlag, func(wanted string) bool { return o.Namespace == wanted })
	narrow(annotationFlag, func(wanted string) bool { return selects(wanted, o.Get("metadata", "annotations").StringMap()) })
	narrow(labelFlag, func(wanted string) bool { return selects(wanted, o.Labels()) })
	if h.source == "ingress" {
		narrow(classFlag, func(wanted string) bool {
			return wanted == cmp.Or(o.Get("spec", "ingressClassName").Str(), o.Annotation("kubernetes.io/ingress.class"))
		})
	}
	if strings.HasPrefix(h.source, "gateway-") {
		parent := func(is func(object.Node) bool) bool {
			return slices.ContainsFunc(o.Get("spec", "parentRefs").Items(), is)
		}
		narrow("gateway-name", func(wanted string) bool {
			return parent(func(ref object.Node) bool { return ref.Get("name").Str() == wanted })
		})
		narrow(gatewayNamespaceFlag, func(wanted string) bool {
			return parent(func(ref object.Node) bool { return cmp.Or(ref.Get("namespace").Str(), o.Namespace) == wanted })
		})
		if len(i.values("gateway-label-filter")) > 0 {
			answer = min(answer, selector.Maybe)
		}
	}
	return answer
}

func selects(expression string, set map[string]string) bool {
	parsed, err := labels.Parse(expression)
	return err == nil && parsed.Matches(labels.Set(set))
}

// Same reports whether two hosts look alike to every instance.
func (h Host) Same(other Host) bool {
	a, b := h.At.Object, other.At.Object
	alike := func(keys ...string) bool { return reflect.DeepEqual(a.Get(keys...).Value, b.Get(keys...).Value) }
	return h.Name == other.Name && h.source == other.source && selector.SameLabels(a.Labels(), b.Labels()) &&
		alike("metadata", "annotations") && alike("spec", "ingressClassName") && alike("spec", "parentRefs")
}
