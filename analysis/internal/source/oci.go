package source

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync/atomic"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/errdef"
	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/errcode"

	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

const helmChartLayer = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"

// registry is one repository of an OCI registry.
type registry struct {
	fetcher  *Fetcher
	address  *url.URL
	remote   *remote.Repository
	loggedIn atomic.Bool
}

func (f *Fetcher) openArtifact(ctx context.Context, source unit.Source) (*tree.Tree, error) {
	address := strings.TrimRight(withScheme(source.URL), "/")
	if source.Ref == "" && source.Range == "" {
		source.Ref = "latest"
	}
	from := f.locate(address)
	if from.folder == "" {
		return f.pull(ctx, from, source, f.sourceLimit, f.unpackArtifact)
	}
	files, err := f.openMirroredTag(from.folder, path.Base(address), source)
	if isRepositoryFault(err) {
		return nil, unit.Skipped("a mirror folder holds only the artifacts that are charts").WithRemedy(unit.AddMirror)
	}
	return files, err
}

// pull fetches and unpacks the layer that a source selects in an OCI repository.
func (f *Fetcher) pull(
	ctx context.Context, from location, source unit.Source,
	sizeLimit limit, unpack func([]byte) (*tree.Tree, error),
) (*tree.Tree, error) {
	r, err := f.registryAt(from, source.PlainHTTP)
	if err != nil {
		return nil, err
	}
	layer, err := r.resolve(ctx, source)
	if err != nil {
		return nil, err
	}
	if err := sizeLimit.check("it", layer.Size); err != nil {
		return nil, err
	}
	// The key holds the address, so that knowing a digest is not enough to read a private layer.
	return readDocument(ctx, f, r.document("layer "+layer.Digest.String(), true, func() ([]byte, error) {
		return content.FetchAll(ctx, r.remote.Blobs(), layer)
	}), unpack)
}

func (f *Fetcher) registryAt(from location, plainHTTP bool) (*registry, error) {
	scheme, name, _ := strings.Cut(from.address, "://")
	repository, err := remote.NewRepository(name)
	if err != nil || repository.Reference.Reference != "" {
		return nil, unit.Failed("%q is not the name of an OCI repository", path.Base(name))
	}
	repository.PlainHTTP = scheme == "http" || (plainHTTP && !from.mirrored)
	address := &url.URL{
		Scheme: "https",
		Host:   repository.Reference.Registry,
		Path:   "/" + repository.Reference.Repository,
	}
	if repository.PlainHTTP {
		address.Scheme = "http"
	}
	return &registry{fetcher: f, address: address, remote: repository}, nil
}

// connect gives the repository its own tokens, so that none is used for a path that its login does not cover.
func (r *registry) connect() error {
	transport, err := r.fetcher.transport()
	if err != nil || r.remote.Client != nil {
		return err
	}
	r.remote.Client = &auth.Client{
		Client: &http.Client{Transport: transport},
		Header: http.Header{"User-Agent": {userAgent}, "Accept-Encoding": {string(asStored)}},
		Cache:  auth.NewCache(),
		Credential: func(ctx context.Context, host string) (auth.Credential, error) {
			if host != r.remote.Reference.Host() {
				return auth.EmptyCredential, nil
			}
			login := r.fetcher.logins.forRegistry(ctx, r.address)
			r.loggedIn.Store(login != auth.EmptyCredential)
			return login, nil
		},
	}
	return nil
}

func (r *registry) document(name string, pinned bool, fetch func() ([]byte, error)) document {
	return document{key: "oci " + r.address.String() + " " + name, pinned: pinned, fetch: func() ([]byte, error) {
		if err := r.connect(); err != nil {
			return nil, err
		}
		fetched, err := fetch()
		var response *errcode.ErrorResponse
		switch {
		case errors.Is(err, errdef.ErrNotFound):
			err = statusError{http.StatusNotFound, r.loggedIn.Load()}
		case errors.Is(err, auth.ErrBasicCredentialNotFound):
			err = statusError{status: http.StatusUnauthorized}
		case errors.Is(err, errdef.ErrInvalidReference):
			err = unit.Failed("that is neither a tag nor a digest")
		case errors.As(err, &response):
			err = statusError{response.StatusCode, r.loggedIn.Load()}
		}
		return fetched, err
	}}
}

// splitDigest takes "1.2.3@sha256:…" apart. Either part may be missing.
func splitDigest(reference string) (tag, digest string) {
	if strings.HasPrefix(reference, "sha256:") {
		return "", reference
	}
	tag, digest, _ = strings.Cut(reference, "@")
	return tag, digest
}

func (r *registry) resolve(ctx context.Context, source unit.Source) (ocispec.Descriptor, error) {
	if _, digest := splitDigest(cmp.Or(source.Ref, source.Range)); digest != "" {
		return r.layerOf(ctx, digest, source.Layer)
	}
	exact := exactTag(source)
	if exact != "" {
		layer, err := r.layerOf(ctx, exact, source.Layer)
		// The list of tags tells a missing version from a missing or hidden repository.
		if refused, _ := errors.AsType[statusError](err); !refused.missing() {
			return layer, err
		}
	}
	listing := r.document("tags", false, func() ([]byte, error) { return r.listTags(ctx) })
	tag, err := readDocument(ctx, r.fetcher, listing, func(listed []byte) (string, error) {
		if exact != "" {
			return "", missingTag(strings.Fields(string(listed)), exact)
		}
		return pickTag(strings.Fields(string(listed)), source)
	})
	if err != nil {
		return ocispec.Descriptor{}, err
	}
	return r.layerOf(ctx, tag, source.Layer)
}

func (r *registry) listTags(ctx context.Context) (listed []byte, err error) {
	err = r.remote.Tags(ctx, "", func(page []string) error {
		listed = append(listed, strings.Join(page, "\n")+"\n"...)
		return r.fetcher.fileLimit.check("the list of tags", int64(len(listed)))
	})
	return listed, err
}

// layerOf returns the layer of that media type in the manifest of a tag or digest.
func (r *registry) layerOf(ctx context.Context, reference, mediaType string) (ocispec.Descriptor, error) {
	pinned := isVersion(versionOfTag(reference)) || strings.Contains(reference, ":")
	return readDocument(ctx, r.fetcher, r.document("manifest "+reference, pinned, func() ([]byte, error) {
		described, body, err := r.remote.FetchReference(ctx, reference)
		if err != nil {
			return nil, err
		}
		defer body.Close()
		if err := r.fetcher.fileLimit.check("its manifest", described.Size); err != nil {
			return nil, err
		}
		return content.ReadAll(body, described)
	}), func(text []byte) (ocispec.Descriptor, error) {
		var manifest ocispec.Manifest
		if json.Unmarshal(text, &manifest) != nil || len(manifest.Layers) == 0 {
			return ocispec.Descriptor{}, unit.Skipped("its manifest lists no layers")
		}
		layer, err := pickLayer(manifest.Layers, mediaType)
		if err != nil {
			return layer, err
		}
		return layer, layer.Digest.Validate()
	})
}

func pickLayer(layers []ocispec.Descriptor, mediaType string) (ocispec.Descriptor, error) {
	find := func(mediaType string) int {
		return slices.IndexFunc(layers, func(layer ocispec.Descriptor) bool { return layer.MediaType == mediaType })
	}
	switch chart, selected := find(helmChartLayer), find(mediaType); {
	case mediaType == unit.FirstLayer && chart > 0:
		return ocispec.Descriptor{}, unit.Failed("its first layer is taken, and that is not the chart: "+
			"set layerSelector.mediaType to %s", helmChartLayer)
	case mediaType == "" || mediaType == unit.FirstLayer:
		return layers[max(chart, 0)], nil
	case selected >= 0:
		return layers[selected], nil
	}
	return ocispec.Descriptor{}, missingLayer(mediaType)
}

func missingLayer(mediaType string) error {
	return unit.Failed("it has no layer of the type %s", mediaType)
}
