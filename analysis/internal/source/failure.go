package source

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/credential"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/config"
	"github.com/leadline-bot/leadline/config/outbound"
)

// refusal is a server's answer other than success.
type refusal struct {
	status   int
	loggedIn bool
}

func (r refusal) Error() string {
	return fmt.Sprintf("the server answers %d %s", r.status, http.StatusText(r.status))
}

func (r refusal) missing() bool {
	return r.status == http.StatusNotFound || r.status == http.StatusGone
}

func (r refusal) denied() bool {
	return r.status == http.StatusUnauthorized || r.status == http.StatusForbidden
}

// localName matches the host names that only a cluster or a private network can look up.
var localName = regexp.MustCompile(`^[^.]*$|\.(svc|local|internal|lan|home\.arpa)\.?$`)

// explain says whose fault it is that a source did not arrive, without the secrets that an address can hold.
func explain(source unit.Source, err error) *unit.Stop {
	stop := judge(source, err)
	reason := credential.BareAddresses(fmt.Sprintf("cannot fetch %s: %s", source, stop.Reason))
	return &unit.Stop{
		Status: stop.Status, Reason: strings.ToValidUTF8(reason, ""), Remedy: stop.Remedy,
		Unfetched: source.Kind != unit.SelfAt, Offline: stop.Offline, Stack: stop.Stack,
	}
}

func judge(source unit.Source, err error) *unit.Stop {
	var (
		stop    *unit.Stop
		refused refusal
		lookup  *net.DNSError
		request *url.Error
	)
	if errors.As(err, &request) {
		err = request.Err
	}
	switch {
	case errors.As(err, &stop):
		return stop
	case errors.Is(err, outbound.ErrRefused):
		return unit.Skipped("%v", err).Until(unit.AddMirror)
	case errors.As(err, &lookup) && localName.MatchString(lookup.Name):
		return unit.Skipped("%s is known only inside its own network", lookup.Name).Until(unit.AddMirror)
	case errors.As(err, &lookup):
		// The error's own text names the resolver, which is no business of the repository's.
		return unit.Errored("the host %s cannot be looked up", lookup.Name)
	case !errors.As(err, &refused):
		return unit.Errored("%v", err)
	case refused.denied() && refused.loggedIn:
		return unit.Errored("the credentials were refused: %v", refused)
	// Many servers hide what is private behind a 404.
	case refused.denied(), refused.missing() && source.NeedsLogin && !refused.loggedIn:
		return unit.Skipped("it is private or does not exist, and no credentials are given for it: %v", refused).
			Until(unit.AddCredential)
	case refused.missing():
		return unit.Failed("it does not exist: %v", refused)
	}
	return unit.Errored("%v", refused)
}

func isFault(err error) bool {
	return err != nil && judge(unit.Source{}, err).Status == unit.StatusFailed
}

// limit is a size limit, with the name of its setting.
type limit struct {
	name string
	size config.Size
}

func (f *Fetcher) fileLimit() limit   { return limit{"fileSize", f.limits.FileSize} }
func (f *Fetcher) chartLimit() limit  { return limit{"chartSize", f.limits.ChartSize} }
func (f *Fetcher) sourceLimit() limit { return limit{"sourceSize", f.limits.SourceSize} }

func (l limit) check(what string, size int64) error {
	if size > int64(l.size) {
		return l.exceededBy(what)
	}
	return nil
}

func (l limit) exceededBy(what string) error {
	return unit.Errored("%s is over the %s limit of %s", what, l.name, l.size)
}

func (l limit) read(what string, from io.Reader) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(from, int64(l.size)+1))
	if err != nil {
		return nil, err
	}
	return content, l.check(what, int64(len(content)))
}
