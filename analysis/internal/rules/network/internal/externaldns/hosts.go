package externaldns

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/find"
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
			if o == nil || !o.Is(row.group, row.kind) || forAnotherController(o) {
				continue
			}
			first := len(hosts)
			for _, field := range fieldsOf(o, row.patterns) {
				for _, name := range namesIn(field) {
					listed := slices.ContainsFunc(hosts[first:], func(h Host) bool { return h.Name == name })
					if isHostName(name) && !listed {
						hosts = append(hosts, Host{name, o.Kind + " `" + o.Name + "`", model.Field(field), row.source})
					}
				}
			}
		}
	}
	return hosts
}

func forAnotherController(o *object.Object) bool {
	return cmp.Or(o.Annotation(annotationPrefix+"controller"), "dns-controller") != "dns-controller"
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

// HostsInValues lists the hosts that a release's values name under the usual keys, for a chart that cannot be read.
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
					name := Normal(field.Str())
					if source != "" && isHostName(name) && !release.IsSecret(field.Path()) {
						hosts = append(hosts, Host{
							Name: name, Holder: "release `" + release.Name + "`",
							At: release.Subject(field.Path()), source: source,
						})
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
var unpublished = []string{
	"local", "localhost", "svc", "internal", "lan", "home.arpa", "nip.io", "sslip.io", "ts.net",
}

// Private returns the suffix that marks a host as one that needs no record, or "".
func (h Host) Private() string {
	return find.First(unpublished, func(suffix string) bool { return Under(h.Name, suffix) })
}
