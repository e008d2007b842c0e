package rollout

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

const required = "requiredDuringSchedulingIgnoredDuringExecution"

// onOneNode reports whether a pod's spec names the one node that it can run on.
func onOneNode(spec object.Node) bool {
	return spec.Get("nodeName").Str() != "" || spec.Get("nodeSelector", corev1.LabelHostname).Exists() ||
		namesOneNode(spec.Get("affinity", "nodeAffinity", required))
}

// namesOneNode reads a NodeSelector.
func namesOneNode(nodes object.Node) bool {
	terms := nodes.Get("nodeSelectorTerms").Items()
	return len(terms) == 1 && slices.ContainsFunc(terms[0].Find("*.[]"), func(term object.Node) bool {
		key := term.Get("key").Str()
		return (key == corev1.LabelHostname || key == "metadata.name") && term.Get("operator").Str() == "In" &&
			len(term.Get("values").Items()) == 1
	})
}

// staysTogether reports whether a new pod goes to the node of the old one.
func staysTogether(spec object.Node) bool {
	return onOneNode(spec) || spec.Get("affinity", "podAffinity").Any(func(n object.Node) bool {
		return n.Key() == "topologyKey" && n.Str() == corev1.LabelHostname
	})
}

// moves reports whether a change alters where a workload's pods can run.
func moves(change model.Change) bool {
	return altersPod(change, "spec.nodeName", "spec.nodeSelector", "spec.affinity")
}
