package quota_test

import (
	"bytes"
	"cmp"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/leadline-bot/leadline/analysis/internal/kube/quota"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/deploy/testprogram"
	"github.com/leadline-bot/leadline/deploy/testprogram/kubetest"
)

// What can become of a namespace. The last two follow an update of one that fits.
const (
	outOfRange = "is refused by its LimitRange"
	lacks      = "lacks a request or limit"
	over       = "is over its quota"
	hangs      = "hangs"
	rolls      = "rolls"
)

// trial is one namespace, with what we expect of it.
type trial struct {
	name    string
	objects []*object.Object
	quota   *object.Object
	// refusals is empty if all fits. Used and update hold only then.
	refusals []string
	accounts []quota.Account
	update   string
	// refused has the server's answers to the objects that it did not take.
	refused []string
}

var (
	quotaCount = flag.Int("quota.count", 24, "how many namespaces with a quota are held against the real controllers")
	quotaSeed  = flag.Uint64("quota.seed", 1, "the seed of those namespaces")
)

// It fills seeded namespaces, and compares what is refused, what each quota counts, and whether an update hangs.
func TestQuotasAgreeWithTheControllers(t *testing.T) {
	server, count, seed := kubetest.Start(t), *quotaCount, *quotaSeed
	server.RunControllers(t,
		"deployment-controller", "statefulset-controller", "replicaset-controller", "resourcequota-controller")
	random, classes := rand.New(rand.NewPCG(seed, 0)), decode(t, shared)
	for _, class := range classes {
		testprogram.Must(t, server.Apply(class.JSON))
	}
	var trials []*trial
	for i := range count {
		one := newTrial(t, seeded{random, fmt.Sprint("quota-", i)}, classes[len(classes)-1])
		trials = append(trials, one)
		namespace := decode(t, "{apiVersion: v1, kind: Namespace, metadata: {name: "+one.name+"}}")[0]
		testprogram.Must(t, errors.Join(server.Apply(namespace.JSON), server.Apply(one.quota.JSON)))
		if first := one.objects[0]; first.Kind == "LimitRange" {
			testprogram.Must(t, server.Apply(first.JSON))
		}
	}
	c := &cluster{t: t, server: server, wrong: map[string]bool{}}
	c.await(trials, (*trial).isCounted)
	for _, one := range trials {
		for _, o := range one.objects {
			err := server.Apply(o.JSON)
			if refusal, is := errors.AsType[*kubetest.Refusal](err); is && refusal.Code == 403 {
				one.refused, err = append(one.refused, refusal.Message), nil
			}
			testprogram.Must(t, err)
		}
	}
	c.await(trials, (*trial).isFilled)

	fitting := slices.DeleteFunc(slices.Clone(trials), func(one *trial) bool { return len(one.refusals) > 0 })
	for _, one := range fitting {
		i := slices.IndexFunc(one.objects, func(o *object.Object) bool { return o.Name == "rolled" })
		testprogram.Must(t, server.Apply(bytes.ReplaceAll(one.objects[i].JSON, []byte("shop:1"), []byte("shop:2"))))
	}
	c.await(fitting, (*trial).isUpdated)
	// An update that makes room is refused a pod first, and for a moment looks like one that hangs.
	time.Sleep(500 * time.Millisecond)
	c.await(fitting, (*trial).isUpdated)

	outcomes := map[string]int{}
	for _, one := range trials {
		outcomes[append(one.refusals, one.update)[0]]++
	}
	t.Logf("%d of %d agree with %s: %v", count-len(c.wrong), count, server.Version, outcomes)
	if len(outcomes) < 5 {
		t.Error("the namespaces do not have all five outcomes")
	}
}

func decode(t *testing.T, text string) []*object.Object {
	t.Helper()
	objects, err := object.Decode([]byte(text), object.Origin{})
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return objects
}

// newTrial sets one line of the quota at or just below an edge, where a slip in the sums shows.
func newTrial(t *testing.T, r seeded, runtimeClass *object.Object) *trial {
	one := &trial{name: r.namespace, objects: decode(t, r.contents()), update: rolls}
	namespace := quota.NewNamespace(one.objects, func(string) *object.Object { return runtimeClass })
	names, scope := r.lines()
	hard := map[string]string{}
	write := func() {
		var lines []string
		for _, name := range names {
			lines = append(lines, name+": "+cmp.Or(hard[name], "1T"))
		}
		one.quota = decode(t, r.object("v1", "ResourceQuota", "quota", "hard: {"+flow(lines...)+"}", scope))[0]
		one.accounts = namespace.Accounts(one.quota)
	}
	write()
	if used := slices.DeleteFunc(one.accounts, func(a quota.Account) bool { return a.Used.IsZero() }); len(used) > 0 {
		account := used[r.IntN(len(used))]
		edge := account.Used.DeepCopy()
		if len(account.Extras) > 0 && r.IntN(3) > 0 {
			edge.Add(account.Extras[0].Amount)
		}
		if below := r.IntN(2) == 0; below && strings.HasSuffix(account.Field.Key(), "cpu") {
			edge.SetMilli(edge.MilliValue() - 1)
		} else if below {
			edge.Set(edge.Value() - 1)
		}
		hard[account.Field.Key()] = edge.String()
	}
	write()
	one.predict(namespace)
	return one
}

func (one *trial) predict(namespace quota.Namespace) {
	expect := func(refusal string, holds bool) {
		if holds {
			one.refusals = append(one.refusals, refusal)
		}
	}
	for _, pod := range namespace.Pods {
		expect(outOfRange, len(pod.Outside(namespace.Ranges)) > 0)
		expect(lacks, len(pod.Lacks(one.quota)) > 0)
	}
	for _, o := range one.objects {
		expect(outOfRange, len(quota.ClaimsOutside(o, namespace.Ranges)) > 0)
	}
	for _, account := range one.accounts {
		expect(over, account.Over())
		for _, extra := range account.Extras {
			if extra.Name == "rolled" && !account.Takes(extra) {
				one.update = hangs
			}
		}
	}
}
