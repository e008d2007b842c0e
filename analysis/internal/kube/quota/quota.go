package quota

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/leadline-bot/leadline/analysis/internal/kube/scaling"
	"github.com/leadline-bot/leadline/analysis/internal/kube/schema"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// Namespace is what git shows of one.
type Namespace struct {
	// Objects lists all that stays in it, workloads and their autoscalers too.
	Objects []*object.Object
	Ranges  []*object.Object
	// Pods has those whose resources git shows, and Unknown the other workloads.
	Pods    []Pod
	Unknown []scaling.Workload
}

// NewNamespace sorts the objects of a namespace. runtimeClass finds one by name, or returns nil.
func NewNamespace(objects []*object.Object, runtimeClass func(name string) *object.Object) Namespace {
	n := Namespace{Objects: objects}
	for _, o := range objects {
		if o.Is("", "LimitRange") {
			n.Ranges = append(n.Ranges, o)
		}
	}
	for _, w := range scaling.Workloads(objects...) {
		var class *object.Object
		if name := w.Template.Get("spec", "runtimeClassName").Str(); name != "" {
			class = runtimeClass(name)
		}
		switch pod, known := PodOf(w, n.Ranges, class); {
		case w.Most == 0:
		case known:
			n.Pods = append(n.Pods, pod)
		default:
			n.Unknown = append(n.Unknown, w)
		}
	}
	return n
}

// Account is one line of a quota, with what is held against it.
type Account struct {
	// Field is the line under `hard`.
	Field      object.Node
	Hard, Used resource.Quantity
	// Users lists the objects that Used comes from.
	Users []*object.Object
	// Extras lists the pods that come on top of Used for a time.
	Extras []Extra
}

// Extra is the surge of a workload's update, or one pod of a workload that has no fixed count, such as a Job.
type Extra struct {
	Pod
	Amount resource.Quantity
}

// Over reports whether the quota cannot hold all that is meant to stay.
func (a Account) Over() bool { return a.Used.Cmp(a.Hard) > 0 }

// Takes reports whether there is room for an extra.
func (a Account) Takes(extra Extra) bool {
	total := a.Used.DeepCopy()
	total.Add(extra.Amount)
	return total.Cmp(a.Hard) <= 0
}

// Accounts returns the known lines of a quota, in order.
func (n Namespace) Accounts(quota *object.Object) (accounts []Account) {
	for _, field := range quota.Get("spec", "hard").Fields() {
		if hard, known := schema.Quantity(field); known {
			accounts = append(accounts, Account{Field: field, Hard: hard})
		}
	}
	each := func(usage corev1.ResourceList, do func(*Account, resource.Quantity)) {
		for i := range accounts {
			if amount := usage[corev1.ResourceName(accounts[i].Field.Key())]; amount.Sign() > 0 {
				do(&accounts[i], amount)
			}
		}
	}
	charge := func(o *object.Object, usage corev1.ResourceList) {
		each(usage, func(a *Account, amount resource.Quantity) {
			a.Used.Add(amount)
			a.Users = append(a.Users, o)
		})
	}
	for _, pod := range n.Pods {
		if !pod.countsFor(quota) {
			continue
		}
		usage := pod.usage()
		charge(pod.Object, scale(usage, pod.Least))
		each(scale(usage, pod.extras()), func(a *Account, amount resource.Quantity) {
			a.Extras = append(a.Extras, Extra{pod, amount})
		})
	}
	if !isScoped(quota) {
		ordinals := claimOrdinals(n.Objects)
		for _, o := range n.Objects {
			charge(o, objectUsage(o))
		}
		for _, pod := range n.Pods {
			charge(pod.Object, madeClaims(pod.Workload, ordinals))
		}
	}
	return accounts
}

func (p Pod) extras() int64 {
	if p.Least == 0 {
		return 1
	}
	return p.Surge().Pods
}

// Lacks lists the requests and limits that a quota demands of each container, and that the pod does not have.
// Only CPU and memory are demanded.
func (p Pod) Lacks(quota *object.Object) (refusals []Refusal) {
	if !p.countsFor(quota) {
		return nil
	}
	for line, by := range quota.Get("spec", "hard").Fields() {
		side, rest, _ := strings.Cut(line, ".")
		name := corev1.ResourceName(cmp.Or(rest, line))
		if rest == "" {
			side = requests
		}
		if nouns[side] == "" || (name != corev1.ResourceCPU && name != corev1.ResourceMemory) {
			continue
		}
		for _, c := range p.containers {
			if _, set := c.amounts[side][name]; !set {
				refusals = append(refusals, Refusal{
					At: c.Get("resources", side, string(name)), By: by,
					Text: c.asker().lacks(side, name), Curable: true,
				})
			}
		}
	}
	return refusals
}
