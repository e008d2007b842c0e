package capture

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/leadline-bot/leadline/analysis/internal/model/snapshot"
)

// dataObject is a Secret or a ConfigMap. A Secret's values are in base64.
type dataObject struct {
	Metadata         metav1.ObjectMeta
	Type             string
	Data, BinaryData map[string]string
}

const helmReleaseType = "helm.sh/release.v1"

// comesAndGoes holds for what a program keeps for itself, and no manifest refers to.
func (o dataObject) comesAndGoes() bool {
	labels := o.Metadata.Labels
	_, isLock := o.Metadata.Annotations["control-plane.alpha.kubernetes.io/leader"]
	ofOneRun := func(owner metav1.OwnerReference) bool { return owner.Kind == "Pod" }
	return o.Type == helmReleaseType || labels["owner"] == "helm" && labels["version"] != "" ||
		// The name of a bootstrap token's Secret is half of the token.
		o.Type == "bootstrap.kubernetes.io/token" ||
		labels["cert-manager.io/next-private-key"] == "true" || isLock ||
		o.Metadata.GenerateName != "" || slices.ContainsFunc(o.Metadata.OwnerReferences, ofOneRun)
}

func (c *capture) secrets(ctx context.Context) (err error) {
	c.taken.ArgoClusters = map[string]snapshot.ArgoCluster{}
	c.taken.Secrets, err = c.data(ctx, snapshot.AllSecrets, "type!="+helmReleaseType, func(secret dataObject) {
		if secret.Metadata.Labels[snapshot.ArgoSecretLabel] == "cluster" {
			c.taken.ArgoClusters[secret.Metadata.Namespace+"/"+secret.Metadata.Name] = argoClusterOf(secret)
		}
	})
	return err
}

func (c *capture) configMaps(ctx context.Context) (err error) {
	c.taken.ConfigMaps, err = c.data(ctx, snapshot.AllConfigMaps, "", func(dataObject) {})
	return err
}

// data lists Secrets or ConfigMaps in all namespaces or, if that is forbidden, in each that allows it.
func (c *capture) data(ctx context.Context, what, fields string, see func(dataObject)) (snapshot.ByNamespace, error) {
	in := func(namespace string) (snapshot.ByNamespace, error) {
		found := snapshot.ByNamespace{}
		err := list(ctx, c, resource{"v1", what}, namespace, fields, func(o dataObject) {
			if see(o); o.comesAndGoes() {
				return
			}
			if found[o.Metadata.Namespace] == nil {
				found[o.Metadata.Namespace] = map[string]snapshot.Data{}
			}
			keys := slices.AppendSeq(slices.Collect(maps.Keys(o.Data)), maps.Keys(o.BinaryData))
			slices.Sort(keys)
			found[o.Metadata.Namespace][o.Metadata.Name] = snapshot.Data{Type: o.Type, Keys: keys}
		})
		return found, err
	}
	all, err := in("")
	refused, is := errors.AsType[*refusal](err)
	if !is {
		return all, err
	}
	all, gap := snapshot.ByNamespace{}, snapshot.Gap{What: what, Reason: refused.Error()}
	if refused.code == http.StatusForbidden {
		for _, namespace := range c.knownNamespaces() {
			found, err := in(namespace)
			if err == nil {
				all[namespace], gap.Except = found[namespace], append(gap.Except, namespace)
			} else if !errors.As(err, &refused) {
				return nil, err
			}
		}
	}
	c.taken.NotListed = append(c.taken.NotListed, gap)
	return all, nil
}

func (c *capture) knownNamespaces() []string {
	if len(c.taken.Namespaces) == 0 {
		return []string{c.home}
	}
	return slices.Sorted(maps.Keys(c.taken.Namespaces))
}
