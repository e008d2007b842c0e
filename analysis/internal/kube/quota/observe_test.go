package quota_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/leadline-bot/leadline/analysis/internal/kube/schema"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/deploy/testprogram"
	"github.com/leadline-bot/leadline/deploy/testprogram/kubetest"
)

type cluster struct {
	t      *testing.T
	server *kubetest.Server
	// wrong holds the namespaces that did not come to what we expect.
	wrong map[string]bool
}

// live is what the server holds in one namespace, by resource.
type live map[string][]object.Node

func (c *cluster) read() map[string]live {
	all := map[string]live{}
	for resource, path := range map[string]string{
		"quotas": "/api/v1/resourcequotas", "replicasets": "/apis/apps/v1/replicasets",
		"statefulsets": "/apis/apps/v1/statefulsets", "events": "/api/v1/events?fieldSelector=reason%3DFailedCreate",
	} {
		answer, err := c.server.Get(path)
		testprogram.Must(c.t, err)
		for _, item := range object.WrapJSON(answer).Get("items").Items() {
			namespace := item.Get("metadata", "namespace").Str()
			if all[namespace] == nil {
				all[namespace] = live{}
			}
			all[namespace][resource] = append(all[namespace][resource], item)
		}
	}
	return all
}

// await waits until differs has nothing to say of any trial, and fails those of which it still does.
func (c *cluster) await(trials []*trial, differs func(*trial, live) string) {
	c.t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(300 * time.Millisecond) {
		all, late, waiting := c.read(), time.Now().After(deadline), false
		for _, one := range trials {
			difference := differs(one, all[one.name])
			if difference == "" || c.wrong[one.name] {
				continue
			}
			if waiting = true; late {
				c.wrong[one.name] = true
				c.t.Errorf("%s: %s\n%s", one.name, difference, one)
			}
		}
		if late || !waiting {
			return
		}
	}
}

func (one *trial) String() string {
	text := string(one.quota.JSON)
	for _, o := range one.objects {
		text += "\n" + string(o.JSON)
	}
	return text
}

func (one *trial) isCounted(l live) string {
	if len(l["quotas"]) == 0 || len(l["quotas"][0].Get("status", "used").Map()) < len(one.accounts) {
		return "the quota has no status"
	}
	return ""
}

// reasons has, for each refusal, the words by which the server gives it.
var reasons = map[string][]string{
	over: {"exceeded quota"}, lacks: {"must specify"},
	outOfRange: {"usage per", "limit to request ratio", "must be less than or equal to"},
}

func (one *trial) isFilled(l live) string {
	said, pods := strings.Join(one.refused, "\n"), int64(0)
	for _, event := range l["events"] {
		said += "\n" + event.Get("message").Str()
	}
	for _, set := range slices.Concat(l["replicasets"], l["statefulsets"]) {
		made, _ := set.Get("status", "replicas").Int()
		pods += made
	}
	for _, o := range one.objects {
		wanted, _ := o.Get("spec", "replicas").Int()
		pods -= wanted
	}
	whole := pods == 0 && len(one.refused) == 0
	if len(one.refusals) > 0 {
		for _, refusal := range one.refusals {
			if !whole && slices.ContainsFunc(reasons[refusal], func(words string) bool {
				return strings.Contains(said, words)
			}) {
				return ""
			}
		}
		return fmt.Sprintf("we say that it %s, and %d pods are missing: %s", one.refusals[0], -pods, said)
	}
	if !whole {
		return fmt.Sprintf("we say that all fits, and %d pods are missing: %s", -pods, said)
	}
	for _, account := range one.accounts {
		used, _ := schema.Quantity(l["quotas"][0].Get("status", "used", account.Field.Key()))
		if !used.Equal(account.Used) {
			return fmt.Sprintf("we count %s of %s, and the server %s", &account.Used, account.Field.Key(), &used)
		}
	}
	return ""
}

// isUpdated goes by the first new pod, since none becomes ready without a node.
func (one *trial) isUpdated(l live) string {
	var old, young object.Node
	for _, set := range l["replicasets"] {
		if set.Get("metadata", "labels", "app").Str() != "rolled" {
			continue
		}
		if set.Get("metadata", "annotations", "deployment.kubernetes.io/revision").Str() == "1" {
			old = set
		} else {
			young = set
		}
	}
	wanted := old.Get("metadata", "annotations", "deployment.kubernetes.io/desired-replicas").Str()
	seen := "has not started"
	if made, _ := young.Get("status", "replicas").Int(); made > 0 {
		seen = rolls
	} else if old.Get("spec", "replicas").Scalar() == wanted &&
		strings.Contains(string(young.Get("status", "conditions").JSON()), "exceeded quota") {
		seen = hangs
	}
	if seen != one.update {
		return fmt.Sprintf("we say that the update %s, and it %s", one.update, seen)
	}
	return ""
}
