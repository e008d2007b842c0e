package traffic

import (
	"fmt"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/kube/netpol"
	"github.com/leadline-bot/leadline/analysis/internal/kube/selector"
	"github.com/leadline-bot/leadline/analysis/internal/model/find"
)

// outcome is an effect, as far as it is the same for all workloads under the same policies.
type outcome struct {
	detail       string
	grave, doubt bool
	// opens is set when all isolation is lost.
	opens bool
	// peers are those that are gained or lost.
	peers []peer
}

// way is a peer with some ports.
type way struct {
	peer
	ports ports
	// allOfIt is set when these are all the ports that the peer has, at either side.
	allOfIt bool
	// doubt is set when the other side could have them too.
	doubt bool
	// but lists the parts of the peer that the way is not for, and example is a workload that it is for.
	but     []peer
	example *workload
}

// outcomes compares the sides once for each set of policies.
func (c *cluster) outcomes(w *workload, d netpol.Direction, policies [2][]*netpol.Policy) []outcome {
	a := access{cluster: c, subject: w, direction: d}
	key := fmt.Sprint(d, w.pods[head].Namespace)
	for _, s := range sides {
		key += fmt.Sprint(netpol.Ports(w.pods[s]))
		for _, policy := range policies[s] {
			key += fmt.Sprintf("%p", policy)
		}
	}
	if _, found := c.known[key]; !found {
		for _, s := range sides {
			a.gather(policies[s], s)
		}
		c.known[key] = a.compare()
	}
	return c.known[key]
}

func (a access) compare() []outcome {
	words := phrasesFor[a.direction]
	was, is := a.isOpen(base), a.isOpen(head)
	switch {
	case is && len(a.denied[head]) == 0 && !was:
		return []outcome{{detail: words.all, grave: true, opens: true}}
	case is && len(a.denied[head]) == 0 && len(a.denied[base]) == 0:
		return nil
	}
	var outcomes []outcome
	peers := a.peers(base, head)
	if was && !is {
		left := a.ways(a.peers(head), head, func(peer, selector.Answer) ports { return nil })
		outcomes = append(outcomes, outcome{detail: a.wordOnly(left), grave: a.isShut()})
	} else if lost := a.onlyAt(base, peers); len(lost) > 0 {
		named := slices.ContainsFunc(lost, func(w way) bool { return w.kind != anywhere })
		outcomes = append(outcomes, outcomeOf(a.wordLoss(lost), named || a.isShut(), lost))
	}
	if gained := a.onlyAt(head, peers); len(gained) > 0 {
		outcomes = append(outcomes, outcomeOf(a.wordGain(gained), false, gained))
	}
	return outcomes
}

func outcomeOf(detail string, grave bool, ways []way) outcome {
	o := outcome{detail: detail, grave: grave}
	for _, w := range ways {
		o.peers, o.doubt = append(o.peers, w.peer), o.doubt || w.doubt
	}
	return o
}

// isShut reports whether head lets nothing through.
func (a access) isShut() bool {
	return !slices.ContainsFunc(a.allowed[head], func(g grant) bool {
		return a.direction == netpol.Egress || len(portsOf(g.rule, a.subject.pods[head])) > 0
	})
}

// onlyAt lists the ways that one side has and the other lacks.
func (a access) onlyAt(s side, peers []peer) []way {
	return a.ways(peers, s, func(p peer, least selector.Answer) ports {
		open := a.ports(p, s.other(), least)
		if server := a.server(p); server != nil && s == base {
			// Nothing is lost on a port that the server gives up.
			open = open.with(declaredBy(server.pods[base]).without(declaredBy(server.pods[head]))...)
		}
		return open
	})
}

// ways lists what a side lets the peers do, beyond some ports.
func (a access) ways(peers []peer, s side, beyond func(peer, selector.Answer) ports) []way {
	extra := func(p peer) ports { return a.ports(p, s, selector.Yes).without(beyond(p, selector.Yes)) }
	counts := func(w *workload) bool { return !w.isGone && (s == head || !w.isNew) }
	var ways []way
	for _, p := range peers {
		w := way{peer: p, ports: extra(p)}
		if len(w.ports) == 0 || (p.workload != nil && !counts(p.workload)) {
			continue
		}
		w.allOfIt, w.doubt = len(beyond(p, selector.Yes)) == 0, w.ports.within(beyond(p, selector.Maybe))
		w.example = find.First(p.members, func(m *workload) bool {
			return m != a.subject && counts(m) && len(extra(m.asPeer())) > 0
		})
		// A selector can be written anew, and still pick the same workloads.
		if isRewritten := w.example == nil && len(p.pods.Pods) > 0 && len(p.members) > 0; !isRewritten {
			ways = append(ways, w)
		}
	}
	ways = a.withoutRepeats(ways, s)
	for i, w := range ways {
		for _, p := range peers {
			if a.covers(w.peer, p, s) && len(extra(p)) == 0 {
				ways[i].but = append(ways[i].but, p)
			}
		}
	}
	return ways
}

// withoutRepeats leaves out what the way of a wider peer says too.
func (a access) withoutRepeats(all []way, s side) (ways []way) {
	for _, w := range all {
		for _, wide := range all {
			if a.covers(wide.peer, w.peer, s) {
				w.ports = w.ports.without(wide.ports)
			}
		}
		if len(w.ports) > 0 {
			ways = append(ways, w)
		}
	}
	return ways
}
