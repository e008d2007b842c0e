package capture

import (
	"context"
	"errors"
	"maps"
	"net/url"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/discovery"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/snapshot"
	"github.com/leadline-bot/leadline/config"
)

func (c *capture) version(ctx context.Context) error {
	info, err := c.client.ServerVersionWithContext(ctx)
	if _, unreachable := errors.AsType[*url.Error](err); unreachable || apierrors.ReasonForError(err) != "" {
		return err
	}
	if err != nil || config.CheckKubernetesVersion(info.GitVersion) != nil {
		return errors.New("it does not answer as a Kubernetes API server")
	}
	c.taken.KubernetesVersion = info.GitVersion
	return nil
}

func (c *capture) apis(ctx context.Context) error {
	c.taken.APIs, c.classKinds = map[string]snapshot.API{}, map[string]resource{}
	_, lists, err := c.client.ServerGroupsAndResourcesWithContext(ctx)
	if partly, is := errors.AsType[*discovery.ErrGroupDiscoveryFailed](err); is {
		for version := range partly.Groups {
			c.taken.NotListed = append(c.taken.NotListed, snapshot.Gap{What: version.String(), Reason: "unavailable"})
		}
	} else if err != nil {
		return c.noteGap(snapshot.AllAPIs, refusalOf(err))
	}
	for _, served := range lists {
		var api snapshot.API
		for _, r := range served.APIResources {
			switch {
			case strings.Contains(r.Name, "/"):
			case r.Namespaced:
				api.Namespaced = append(api.Namespaced, r.Kind)
			default:
				api.Cluster = append(api.Cluster, r.Kind)
				// The preferred version of a group comes first.
				kind := r.Kind + "." + object.GroupOf(served.GroupVersion)
				if _, known := c.classKinds[kind]; !known && strings.HasSuffix(r.Kind, "Class") {
					c.classKinds[kind] = resource{served.GroupVersion, r.Name}
				}
			}
		}
		if len(api.Namespaced)+len(api.Cluster) > 0 {
			slices.Sort(api.Namespaced)
			slices.Sort(api.Cluster)
			c.taken.APIs[served.GroupVersion] = api
		}
	}
	return nil
}

func (c *capture) namespaces(ctx context.Context) error {
	found := map[string]map[string]string{}
	err := list(ctx, c, resource{"v1", "namespaces"}, "", "", func(item metav1.PartialObjectMetadata) {
		found[item.Name] = safeLabels(item.Labels, nil)
	})
	if err == nil {
		c.taken.Namespaces = found
	}
	return c.noteGap(snapshot.AllNamespaces, err)
}

type class struct {
	Metadata metav1.ObjectMeta
	// GlobalDefault is a PriorityClass's, and ReclaimPolicy a StorageClass's.
	GlobalDefault bool
	ReclaimPolicy string
}

func (c class) isDefault() bool {
	for key, value := range c.Metadata.Annotations {
		if strings.HasSuffix(key, "/is-default-class") && value == "true" {
			return true
		}
	}
	return c.GlobalDefault
}

func (c *capture) classes(ctx context.Context) error {
	c.taken.Classes = map[string]map[string]snapshot.Class{}
	for _, kind := range slices.Sorted(maps.Keys(c.classKinds)) {
		found := map[string]snapshot.Class{}
		err := list(ctx, c, c.classKinds[kind], "", "", func(item class) {
			found[item.Metadata.Name] = snapshot.Class{Default: item.isDefault(), ReclaimPolicy: item.ReclaimPolicy}
		})
		if err == nil {
			c.taken.Classes[kind] = found
		}
		if err := c.noteGap(c.classKinds[kind].String(), err); err != nil {
			return err
		}
	}
	return nil
}
