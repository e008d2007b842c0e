package source

import (
	"context"
	"net/http"
	"net/url"
	"regexp"

	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

const userAgent = "leadline"

// encoding is the Accept-Encoding of a request.
type encoding string

const (
	// anyEncoding lets the transport ask for gzip, and inflate the answer.
	anyEncoding encoding = ""
	// asStored is for an archive, which some servers label as a gzip encoding. Helm does not inflate that.
	asStored encoding = "identity"
)

// pinnedAddress matches an address that holds a version or a commit, and so is not expected to change.
var pinnedAddress = regexp.MustCompile(`://[^/]*/.*(\d+\.\d+\.\d+|[0-9a-f]{40})`)

func (f *Fetcher) transport() (http.RoundTripper, error) {
	network, err := f.network()
	if err != nil {
		return nil, err
	}
	return retryTransport{network}, nil
}

// authTransport picks the login for each request separately, so that a redirect does not carry one to another host.
type authTransport struct {
	next   http.RoundTripper
	logins *logins
}

func (t authTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if login, found := t.logins.forAddress(request.URL); found {
		request = request.Clone(request.Context())
		request.SetBasicAuth(login.Username, login.Password)
	}
	return t.next.RoundTrip(request)
}

func (f *Fetcher) request(ctx context.Context, address string, accepted encoding) (*http.Response, error) {
	transport, err := f.transport()
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", userAgent)
	if accepted != anyEncoding {
		request.Header.Set("Accept-Encoding", string(accepted))
	}
	return (&http.Client{Transport: authTransport{transport, f.logins}}).Do(request)
}

func (f *Fetcher) get(ctx context.Context, address string, accepted encoding, sizeLimit limit) ([]byte, error) {
	response, err := f.request(ctx, address, accepted)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, statusError{response.StatusCode, response.Request.Header.Get("Authorization") != ""}
	}
	if err := sizeLimit.check("it", response.ContentLength); err != nil {
		return nil, err
	}
	return sizeLimit.read("it", response.Body)
}

// parseHTTP accepts only HTTP and HTTPS. Helm reaches other schemes through plugins.
func parseHTTP(address string) (*url.URL, error) {
	parsed, err := url.Parse(address)
	switch {
	case err != nil:
		return nil, unit.Failed("its address is not valid")
	case parsed.Scheme != "http" && parsed.Scheme != "https":
		return nil, unit.Skipped("addresses of the scheme %q are not fetched", parsed.Scheme).WithRemedy(unit.AddMirror)
	case parsed.Host == "":
		return nil, unit.Failed("its address has no host")
	}
	return parsed, nil
}

func (f *Fetcher) openDownload(ctx context.Context, source unit.Source) (*tree.Tree, error) {
	asTree := func(content []byte) (*tree.Tree, error) {
		files := tree.FromMap(map[string][]byte{unit.DownloadName: content})
		return files, f.fileLimit.check("it", int64(len(content)))
	}
	from := f.locate(source.URL)
	if from.folder != "" {
		content, err := readMirror(from.folder, from.rest, f.fileLimit)
		if err != nil {
			return nil, err
		}
		return asTree(content)
	}
	if _, err := parseHTTP(from.address); err != nil {
		return nil, err
	}
	return readDocument(ctx, f, document{
		key:    "file " + from.address,
		pinned: pinnedAddress.MatchString(source.URL),
		fetch:  func() ([]byte, error) { return f.get(ctx, from.address, anyEncoding, f.fileLimit) },
	}, asTree)
}
