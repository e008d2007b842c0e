package traffic

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/leadline-bot/leadline/analysis/internal/diff/effect/internal/phrase"
	"github.com/leadline-bot/leadline/analysis/internal/kube/netpol"
	"github.com/leadline-bot/leadline/analysis/internal/kube/selector"
)

const lastPort = netpol.LastPort

// span is a range of ports, or else a port whose number git does not show, by its name.
type span struct {
	protocol, name string
	first, last    int64
}

// ports is a set of ports, as spans that are in order and do not touch.
type ports []span

var everyPort = ports{{"TCP", "", 1, lastPort}, {"UDP", "", 1, lastPort}, {"SCTP", "", 1, lastPort}}.with()

// portsOf returns the ports of a rule. A port's name stands for what the first of the servers that has it declares.
// With no server, it stays a name.
func portsOf(rule netpol.Rule, servers ...selector.Pod) ports {
	if len(rule.Ports) == 0 {
		return everyPort
	}
	var spans ports
	for _, r := range rule.Ports {
		if r.Name == "" || len(servers) == 0 || !r.Field.Known() {
			spans = append(spans, span{r.Protocol, r.Name, r.First, r.Last})
			continue
		}
		for _, server := range servers {
			if declared, found := (netpol.Port{Protocol: r.Protocol, Name: r.Name}).On(server); found {
				spans = append(spans, spanOf(declared))
				break
			}
		}
	}
	return spans.with()
}

func spanOf(port netpol.Port) span {
	if port.Number == 0 {
		return span{protocol: port.Protocol, name: port.Name}
	}
	return span{port.Protocol, "", port.Number, port.Number}
}

// declaredBy returns the ports that a pod says it listens on.
func declaredBy(pod selector.Pod) ports {
	var spans ports
	for _, port := range netpol.Ports(pod) {
		spans = append(spans, spanOf(port))
	}
	return spans.with()
}

// with returns the union.
func (p ports) with(more ...span) ports {
	all := slices.Concat(p, more)
	slices.SortFunc(all, func(a, b span) int {
		return cmp.Or(cmp.Compare(a.protocol, b.protocol), cmp.Compare(a.name, b.name), cmp.Compare(a.first, b.first))
	})
	var joined ports
	for _, s := range all {
		switch n := len(joined) - 1; {
		case n >= 0 && joined[n].contains(s):
		case n >= 0 && joined[n].protocol == s.protocol && s.name == "" && s.first <= joined[n].last+1:
			joined[n].last = s.last
		default:
			joined = append(joined, s)
		}
	}
	return joined
}

// without returns the difference.
func (p ports) without(other ports) ports {
	var left ports
next:
	for _, s := range p {
		for _, cut := range other {
			if cut.contains(s) {
				continue next
			}
			if !cut.overlaps(s) {
				continue
			}
			if s.first < cut.first {
				left = append(left, span{s.protocol, "", s.first, cut.first - 1})
			}
			if s.first = cut.last + 1; s.first > s.last {
				continue next
			}
		}
		left = append(left, s)
	}
	return left
}

// as returns the ports of one protocol, as ports of another.
func (p ports) as(protocol, other string) (spans ports) {
	for _, s := range p {
		if s.protocol == protocol {
			s.protocol = other
			spans = append(spans, s)
		}
	}
	return spans
}

func (p ports) within(other ports) bool { return len(p.without(other)) == 0 }

func (s span) contains(other span) bool {
	if other.name != "" {
		return s.protocol == other.protocol && (s.name == other.name || s.whole())
	}
	return s.protocol == other.protocol && s.name == "" && s.first <= other.first && other.last <= s.last
}

func (s span) overlaps(other span) bool {
	numbered := s.name == "" && other.name == ""
	return numbered && s.protocol == other.protocol && s.first <= other.last && other.first <= s.last
}

func (s span) whole() bool { return s.first == 1 && s.last == lastPort }

func (s span) String() string {
	text := strconv.FormatInt(s.first, 10)
	switch {
	case s.whole():
		return "all of " + s.protocol
	case s.name != "":
		text = phrase.Quoted(s.name)
	case s.last > s.first:
		text = fmt.Sprintf("%d–%d", s.first, s.last)
	}
	if s.protocol != "TCP" {
		text += "/" + s.protocol
	}
	return text
}

// String words the ports to follow "on".
func (p ports) String() string {
	const mostOfAProtocol = lastPort / 2
	rest := everyPort.without(p)
	if len(rest) > 0 && !slices.ContainsFunc(rest, func(s span) bool { return s.last-s.first > mostOfAProtocol }) &&
		len(rest) < len(p) {
		return "all but " + rest.String()
	}
	// Cilium's rules are for every protocol unless they name one.
	if tcp := p.as("TCP", "TCP"); slices.Equal(p, tcp.with(p.as("TCP", "UDP")...).with(p.as("TCP", "SCTP")...)) {
		p = tcp
	}
	// The commonest protocol comes first, also when the list is cut.
	var tcp, others []string
	for _, s := range p {
		if s.protocol == "TCP" {
			tcp = append(tcp, s.String())
		} else {
			others = append(others, s.String())
		}
	}
	texts := append(tcp, others...)
	switch {
	case !slices.ContainsFunc(p, func(s span) bool { return !s.whole() }):
		return phrase.Listed(texts, mostPorts)
	case len(p) == 1 && p[0].first == p[0].last:
		return "port " + texts[0]
	}
	return "ports " + phrase.Listed(texts, mostPorts)
}
