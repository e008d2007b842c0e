package capture

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/leadline-bot/leadline/analysis/internal/model/credential"
)

const (
	requestTime = time.Minute
	// pageSize is small, since a Secret or a CRD can have a megabyte.
	pageSize = "100"
)

func connect(options Options) (*capture, error) {
	loading := clientcmd.NewDefaultClientConfigLoadingRules()
	// A migration would write a file.
	loading.ExplicitPath, loading.MigrationRules, loading.WarnIfAllMissing = options.Kubeconfig, nil, false
	file, err := loading.Load()
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("there is no kubeconfig at %s", options.Kubeconfig)
	case err != nil:
		return nil, err
	case clientcmd.IsEmptyConfig(clientcmd.Validate(*file)):
		return nil, fmt.Errorf("found no kubeconfig in %s; name one with --kubeconfig",
			strings.Join(loading.GetLoadingPrecedence(), ", "))
	}
	if name := cmp.Or(options.Context, file.CurrentContext); file.Contexts[name] == nil {
		problem := fmt.Sprintf("no context %q", name)
		if name == "" {
			problem = "no current context"
		}
		return nil, fmt.Errorf("the kubeconfig has %s; --context can be one of: %s",
			problem, strings.Join(slices.Sorted(maps.Keys(file.Contexts)), ", "))
	}
	chosen := clientcmd.NewNonInteractiveClientConfig(*file, options.Context, &clientcmd.ConfigOverrides{}, nil)
	settings, err := chosen.ClientConfig()
	if err != nil {
		return nil, err
	}
	// Requests go one at a time, so they need no limit on their rate.
	settings.Timeout, settings.QPS, settings.WarningHandler = requestTime, -1, rest.NoWarnings{}
	c := &capture{server: credential.BareAddresses(settings.Host)}
	if c.home, _, err = chosen.Namespace(); err != nil {
		return nil, err
	}
	c.client, err = discovery.NewDiscoveryClientForConfig(settings)
	return c, err
}

// explain words an error that ends the snapshot.
func (c *capture) explain(err error) error {
	if apierrors.IsUnauthorized(err) {
		return fmt.Errorf("%s does not accept the kubeconfig's credentials", c.server)
	}
	if failed, is := errors.AsType[*url.Error](err); is {
		return fmt.Errorf("no answer from %s: %w", c.server, failed.Err)
	}
	return fmt.Errorf("%s: %w", c.server, refusalOf(err))
}

// refusal is the status of an answer that is no success. It leaves out the message, which names the user.
type refusal struct{ code int }

func (r *refusal) Error() string {
	return strings.ToLower(cmp.Or(http.StatusText(r.code), "refused"))
}

// refusalOf leaves any other error as it is, and also refused credentials, with which nothing could be listed.
func refusalOf(err error) error {
	if status, is := errors.AsType[*apierrors.StatusError](err); is && !apierrors.IsUnauthorized(err) {
		return &refusal{int(status.Status().Code)}
	}
	return err
}

// list reads a collection page by page, in one namespace or in all. fields is a field selector.
func list[T any](ctx context.Context, c *capture, r resource, namespace, fields string, take func(T)) error {
	prefix := "/apis"
	if r.apiVersion == "v1" {
		prefix = "/api"
	}
	for next := ""; ; {
		request := c.client.RESTClient().Get().AbsPath(path.Join(prefix, r.apiVersion)).
			NamespaceIfScoped(namespace, namespace != "").Resource(r.name).
			SetHeader("Accept", "application/json").Param("limit", pageSize)
		for key, value := range map[string]string{"continue": next, "fieldSelector": fields} {
			if value != "" {
				request.Param(key, value)
			}
		}
		answer, err := request.DoRaw(ctx)
		if err != nil {
			return refusalOf(err)
		}
		var page struct {
			Metadata metav1.ListMeta
			Items    []T
		}
		// The decoder's error could quote a value.
		if json.Unmarshal(answer, &page) != nil {
			return fmt.Errorf("the answer for %s is not a list of them", r)
		}
		for _, item := range page.Items {
			take(item)
		}
		if next = page.Metadata.Continue; next == "" {
			return nil
		}
	}
}
