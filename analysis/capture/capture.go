// Package capture takes the snapshot of a live cluster. It only ever sends GET requests.
//
// Its names may change in any release.
package capture

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"k8s.io/client-go/discovery"

	"github.com/leadline-bot/leadline/analysis/internal/model/snapshot"
)

// Options say which cluster to ask. What is empty is chosen as kubectl would.
type Options struct {
	Kubeconfig, Context string
}

// Write prints a cluster's snapshot, and returns a sentence for each thing that it could not list.
// After an error it has printed nothing.
func Write(ctx context.Context, w io.Writer, options Options) (gaps []string, err error) {
	c, err := connect(options)
	if err != nil {
		return nil, err
	}
	c.taken = &snapshot.Snapshot{Format: snapshot.Format, Taken: time.Now().UTC().Format(time.DateOnly)}
	for _, step := range []func(context.Context) error{
		c.version, c.apis, c.namespaces, c.secrets, c.configMaps, c.classes, c.definitions,
	} {
		if err := step(ctx); err != nil {
			return nil, c.explain(err)
		}
	}
	slices.SortFunc(c.taken.NotListed, func(a, b snapshot.Gap) int { return strings.Compare(a.What, b.What) })
	for _, gap := range c.taken.NotListed {
		text := fmt.Sprintf("could not list %s: %s", gap.What, gap.Reason)
		if len(gap.Except) > 0 {
			text += ", except in " + strings.Join(gap.Except, ", ")
		}
		gaps = append(gaps, text)
	}
	return gaps, c.taken.Write(w)
}

// capture is one snapshot in the making.
type capture struct {
	client *discovery.DiscoveryClient
	// server is its address without a login, and home the namespace of the context.
	server, home string
	taken        *snapshot.Snapshot
	// classKinds holds, by "Kind.group", where the classes are listed.
	classKinds map[string]resource
}

// resource is a collection of objects.
type resource struct{ apiVersion, name string }

// String is its name for kubectl.
func (r resource) String() string {
	if group, _, found := strings.Cut(r.apiVersion, "/"); found {
		return r.name + "." + group
	}
	return r.name
}

// noteGap records what the server refused or failed to list. Any other error ends the snapshot, and is returned.
func (c *capture) noteGap(what string, err error) error {
	refused, is := errors.AsType[*refusal](err)
	if !is {
		return err
	}
	c.taken.NotListed = append(c.taken.NotListed, snapshot.Gap{What: what, Reason: refused.Error()})
	return nil
}
