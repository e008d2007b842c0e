package traffic

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/diff/effect/internal/phrase"
	"github.com/leadline-bot/leadline/analysis/internal/kube/netpol"
	"github.com/leadline-bot/leadline/analysis/internal/kube/selector"
)

const mostPorts, longestDetail = 3, 200

// lengths says how much a detail names. The first that is short enough is taken.
var lengths = []struct{ groups, peers int }{{3, 3}, {3, 2}, {2, 2}, {2, 1}, {1, 1}}

// phrases is how a direction is spoken of.
type phrases struct{ all, none, leftToOthers, only, onlyOn, lost, gained, each, anywhere string }

var phrasesFor = map[netpol.Direction]phrases{
	netpol.Ingress: {
		all: "now takes traffic from anywhere", none: "now takes no traffic",
		leftToOthers: "now takes all traffic that policies of other kinds allow",
		only:         "now takes traffic only from ", onlyOn: "now takes traffic only on ",
		lost: "no longer takes traffic from ", gained: "now also takes traffic from ",
		each: "from ", anywhere: "anywhere",
	},
	netpol.Egress: {
		all: "can now reach any address", none: "can now reach nothing",
		leftToOthers: "can now reach all that policies of other kinds allow",
		only:         "can now reach only ", onlyOn: "can now reach only ",
		lost: "can no longer reach ", gained: "can now also reach ",
		anywhere: "any address",
	},
}

func (a access) wordOnly(ways []way) string {
	words := phrasesFor[a.direction]
	switch {
	case a.isShut():
		return words.none
	case len(ways) == 0:
		return words.only + "pods that git does not show"
	case len(ways) == 1 && ways[0].kind == anywhere:
		return words.onlyOn + ways[0].ports.String()
	case len(ways) == 1 && a.direction == netpol.Ingress && ways[0].pods.IsAll() && !everyPort.within(ways[0].ports):
		return words.onlyOn + ways[0].ports.String() + ", from any pod"
	}
	return a.word(words.only, ways)
}

func (a access) wordGain(ways []way) string {
	for i := range ways {
		// That some of a wider peer were let through before needs no mention.
		ways[i].but = slices.DeleteFunc(ways[i].but, func(p peer) bool {
			return len(a.ports(p, head, selector.Yes)) > 0
		})
	}
	return a.word(phrasesFor[a.direction].gained, ways)
}

func (a access) wordLoss(ways []way) string {
	for i, w := range ways {
		if w.allOfIt && w.kind != anywhere {
			ways[i].ports = everyPort
		}
	}
	return a.word(phrasesFor[a.direction].lost, ways)
}

// word lists the peers that have the same ports together, and names as many as fit.
func (a access) word(start string, ways []way) (detail string) {
	var groups [][]way
	positions := map[string]int{}
	for _, w := range ways {
		key := fmt.Sprintf("%#v", w.ports)
		if _, found := positions[key]; !found {
			positions[key], groups = len(groups), append(groups, nil)
		}
		groups[positions[key]] = append(groups[positions[key]], w)
	}
	for _, most := range lengths {
		var parts []string
		for _, group := range groups[:min(most.groups, len(groups))] {
			parts = append(parts, a.wordGroup(group, most.peers))
		}
		detail = start + strings.Join(parts, "; "+phrasesFor[a.direction].each)
		if rest := slices.Concat(groups[len(parts):]...); len(rest) > 0 {
			detail += fmt.Sprintf("; and %d more on other ports", len(rest))
		}
		if len(detail) <= longestDetail {
			break
		}
	}
	return detail
}

func (a access) wordGroup(ways []way, most int) string {
	var names []string
	for _, w := range ways {
		names = append(names, a.wordWay(w))
	}
	text := phrase.Listed(slices.Compact(names), most)
	if !everyPort.within(ways[0].ports) {
		text += ", on " + ways[0].ports.String()
	}
	return text
}

func (a access) wordWay(w way) string {
	name := a.wordPeer(w.peer)
	if len(w.but) == 0 {
		return name
	}
	if w.example != nil {
		return a.wordPeer(w.example.asPeer()) + " and other " + name
	}
	var spared []string
	for _, p := range w.but {
		spared = append(spared, a.wordPeer(p))
	}
	return name + " (except " + phrase.Listed(spared, 2) + ")"
}

// entities words those of Cilium's entities whose names do not speak for themselves.
var entities = map[string]string{
	netpol.World: "the outside world", netpol.Cluster: "the cluster's nodes", "host": "its node",
	"remote-node": "other nodes", "kube-apiserver": "the API server", "ingress": "Cilium's ingress",
}

func wordOther(p netpol.Peer) string {
	name := phrase.Quoted(p.Name)
	switch p.Kind {
	case netpol.Addresses:
		return phrase.Quoted(p.Block.Text)
	case netpol.Service:
		return "Service " + name
	case netpol.AddressGroup:
		return "the addresses of " + name
	case netpol.Nodes:
		if p.Name == "" {
			return "any node"
		}
		return "nodes with " + name
	case netpol.Entity:
		return cmp.Or(entities[p.Name], name)
	}
	return name
}

func (a access) wordPeer(p peer) string {
	switch p.kind {
	case anywhere:
		return phrasesFor[a.direction].anywhere
	case notPods:
		return wordOther(p.other)
	case oneWorkload:
		o := p.workload.pods[head].Workload
		if o.Namespace == a.subject.pods[head].Namespace || o.Namespace == "" {
			return phrase.Quoted(o.Name)
		}
		return phrase.Quoted(o.Name) + " in " + phrase.Quoted(o.Namespace)
	}
	text, g := "pods", p.pods
	if len(g.Pods) > 0 {
		text += " with " + phrase.Quoted(g.Pods.String())
	}
	switch {
	case g.Spread && len(g.Namespaces) == 0:
		return text + " in any namespace"
	case g.Spread:
		return text + " in namespaces with " + phrase.Quoted(g.Namespaces.String())
	case g.Namespace != a.subject.pods[head].Namespace:
		return text + " in " + phrase.Quoted(g.Namespace)
	case len(g.Pods) == 0:
		return text + " in its namespace"
	}
	return text
}
