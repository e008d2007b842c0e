package source

import (
	"context"
	"net/url"
	"regexp"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/config"
)

// Forge is the forge that the repository under review is on. The zero value is none.
type Forge struct {
	// Site is the address that a browser reaches it by.
	Site string
	// Lend is asked for a private repository there. It may be nil.
	Lend func(ctx context.Context, path string) (Loan, error)
}

// Loan is the way into a private repository, or else the step that would allow that.
type Loan struct {
	// ID tells the repository from one that had its name before.
	ID int64
	// Login has the address to fetch from.
	Login   config.Credential
	Refusal unit.Remedy
}

// repositoryPath matches "owner/name", with any groups between. No segment can be a step to another folder.
var repositoryPath = regexp.MustCompile(`^\w[\w.-]*(/\.?[\w-][\w.-]*)+$`)

// pathOf returns the path of the repository that an address names on the forge, or "".
func (f Forge) pathOf(address string) string {
	if ssh := sshAddress.FindStringSubmatch(address); ssh != nil && f.servesSSH(ssh[1]+ssh[2]) {
		address = f.Site + "/" + ssh[3]
	}
	site, noSite := url.Parse(f.Site)
	parsed, noAddress := parseHTTP(address)
	if noSite != nil || noAddress != nil || !strings.EqualFold(hostOf(parsed), hostOf(site)) {
		return ""
	}
	path, under := strings.CutPrefix(parsed.EscapedPath(), site.Path+"/")
	path = strings.TrimSuffix(strings.TrimSuffix(path, "/"), ".git")
	if !under || !repositoryPath.MatchString(path) {
		return ""
	}
	return path
}

// hostOf leaves out a port that goes without saying.
func hostOf(address *url.URL) string {
	return strings.TrimSuffix(address.Host, map[string]string{"http": ":80", "https": ":443"}[address.Scheme])
}

// servesSSH reports whether a host is the forge's. GitHub and GitLab have second names for SSH on the port of HTTPS.
func (f Forge) servesSSH(host string) bool {
	site, err := url.Parse(f.Site)
	if err != nil || site.Host == "" {
		return false
	}
	prefix, found := strings.CutSuffix(strings.ToLower(host), strings.ToLower(site.Hostname()))
	return found && (prefix == "" || prefix == "ssh." || prefix == "altssh.")
}

// overHTTP returns where the repository of an SSH address is tried without a user's keys.
func (f *Fetcher) overHTTP(host, path string) location {
	from := f.locate("https://" + host + "/" + path)
	if _, granted := f.loginFor(from.address); from.mirrored || granted || !f.forge.servesSSH(host) {
		return from
	}
	// The forge's own address can have a port and a path.
	return f.locate(f.forge.Site + "/" + path)
}

// borrowable returns the path of a repository on the forge that was refused to a fetch with no login, or "".
func (r *gitRemote) borrowable(source unit.Source, refusal error) string {
	if _, granted := r.fetcher.loginFor(r.address); granted || !lacksLogin(source, refusal) {
		return ""
	}
	return r.fetcher.forge.pathOf(r.address)
}

func lacksLogin(source unit.Source, err error) bool {
	return err != nil && classify(source, err).Remedy == unit.AddCredential
}

// borrow returns a private repository of the forge, if this review may read it. Each review asks, whatever is cached.
func (f *Fetcher) borrow(ctx context.Context, path string) (*gitRemote, error) {
	if f.forge.Lend == nil {
		return nil, notLent(unit.AddCredential)
	}
	loan, err := f.loans.Get(ctx, path, func() (Loan, error) { return f.forge.Lend(ctx, path) })
	switch {
	case err != nil:
		return nil, unit.Errored("the forge did not say whether it may be read")
	case loan.Refusal != "":
		return nil, notLent(loan.Refusal)
	}
	return &gitRemote{fetcher: f, address: loan.Login.URL, lent: &loan}, nil
}

// notLent has the same reason whether the repository exists or not.
func notLent(remedy unit.Remedy) *unit.Stop {
	stop := unit.Skipped("it is private or does not exist, and no credentials are given for it").WithRemedy(remedy)
	stop.PrivateBase = true
	return stop
}
