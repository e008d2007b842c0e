package source

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/credential"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/config/outbound"
)

// statusError is an HTTP status other than success.
type statusError struct {
	status   int
	loggedIn bool
}

func (e statusError) Error() string {
	return fmt.Sprintf("the server answers %d %s", e.status, http.StatusText(e.status))
}

func (e statusError) missing() bool {
	return e.status == http.StatusNotFound || e.status == http.StatusGone
}

func (e statusError) denied() bool {
	return e.status == http.StatusUnauthorized || e.status == http.StatusForbidden
}

// localName matches the host names that only a cluster or a private network can look up.
var localName = regexp.MustCompile(`^[^.]*$|\.(svc|local|internal|lan|home\.arpa)\.?$`)

// explain makes the stop for a source that could not be fetched, without the secrets that an address can hold.
func explain(source unit.Source, err error) *unit.Stop {
	stop := classify(source, err)
	reason := credential.BareAddresses(fmt.Sprintf("cannot fetch %s: %s", source, stop.Reason))
	return &unit.Stop{
		Status: stop.Status, Reason: strings.ToValidUTF8(reason, ""), Remedy: stop.Remedy,
		Unfetched: source.Kind != unit.SelfAt, Offline: stop.Offline, PrivateBase: stop.PrivateBase,
		Stack: stop.Stack,
	}
}

// classify decides whether an error is the fault of the repository, an outage, or a reason to skip the source.
func classify(source unit.Source, err error) *unit.Stop {
	var (
		stop    *unit.Stop
		refused statusError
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
		return unit.Skipped("%v", err).WithRemedy(unit.AddMirror)
	case errors.As(err, &lookup) && localName.MatchString(lookup.Name):
		return unit.Skipped("%s is known only inside its own network", lookup.Name).WithRemedy(unit.AddMirror)
	case errors.As(err, &lookup):
		// The error's own text names the operator's resolver, which must stay out of the report.
		return unit.Errored("the host %s cannot be looked up", lookup.Name)
	case !errors.As(err, &refused):
		return unit.Errored("%v", err)
	case refused.denied() && refused.loggedIn:
		return unit.Errored("the credentials were refused: %v", refused)
	// Many servers hide what is private behind a 404.
	case refused.denied(), refused.missing() && source.NeedsLogin && !refused.loggedIn:
		return unit.Skipped("it is private or does not exist, and no credentials are given for it: %v", refused).
			WithRemedy(unit.AddCredential)
	case refused.status == http.StatusTooManyRequests:
		return unit.Errored("%v", refused).WithRemedy("Review it again later, or give it a credential or a mirror.")
	case refused.missing():
		return unit.Failed("it does not exist: %v", refused)
	}
	return unit.Errored("%v", refused)
}

// isRepositoryFault reports whether the repository is to blame for an error.
func isRepositoryFault(err error) bool {
	return err != nil && classify(unit.Source{}, err).Status == unit.StatusFailed
}
