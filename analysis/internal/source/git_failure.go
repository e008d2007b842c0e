package source

import (
	"net"
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

var (
	gitStatus     = regexp.MustCompile(`returned error: (\d{3})|RPC failed; HTTP (\d{3})`)
	gitUnresolved = regexp.MustCompile(`Could not resolve host(?:name)?:? ([\w.-]+)`)
	gitNoLogin    = regexp.MustCompile(
		`could not read (Username|Password)|Permission denied \(|Host key verification failed`)
	gitNotFound = regexp.MustCompile(
		`(?i)repository ('.*' )?not found|does not appear to be a git repository|could not be found`)
	gitNoObject = regexp.MustCompile(`not our ref|unadvertised object|does not support shallow`)
)

// gitFailure interprets git's standard error, since its exit status is the same for every failure.
func gitFailure(stderr string, loggedIn bool) error {
	if status := gitStatus.FindStringSubmatch(stderr); status != nil {
		code, _ := strconv.Atoi(status[1] + status[2])
		return statusError{code, loggedIn}
	}
	if host := gitUnresolved.FindStringSubmatch(stderr); host != nil {
		return &net.DNSError{Name: host[1]}
	}
	switch {
	case gitNoObject.MatchString(stderr):
		return errNoSuchObject
	case strings.Contains(stderr, "Authentication failed"), gitNoLogin.MatchString(stderr) && loggedIn:
		return statusError{http.StatusUnauthorized, true}
	case gitNoLogin.MatchString(stderr):
		return unit.Skipped("it is private or does not exist, and no credentials are given for it").
			WithRemedy(unit.AddCredential)
	case gitNotFound.MatchString(stderr):
		// A forge gives the same answer to a login that may not see the repository.
		return unit.Skipped("it is private or does not exist").WithRemedy(unit.AddCredential)
	}
	first, _, _ := strings.Cut(strings.TrimSpace(stderr), "\n")
	return unit.Errored("git: %.300s", strings.TrimPrefix(first, "fatal: "))
}
