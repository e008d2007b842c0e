package github

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"

	gh "github.com/google/go-github/v62/github"

	"github.com/leadline-bot/leadline/vcs/internal/rest"
)

// Site holds the addresses of one GitHub: its pages and its two APIs.
type Site struct {
	Web     string
	api     *url.URL
	graphQL string
	// hosted tells that GitHub runs it, and so enforces its secondary rate limits.
	hosted bool
}

// ParseSite takes the address of GitHub's pages or of its REST API. An empty one means github.com.
func ParseSite(address string) (Site, error) {
	web, err := rest.SiteURL(cmp.Or(address, "https://github.com"), "/api/v3")
	if err != nil {
		return Site{}, err
	}
	s := Site{Web: web, graphQL: web + "/api/graphql"}
	api := web + "/api/v3/"
	host := strings.TrimPrefix(strings.TrimPrefix(web, "https://"), "api.")
	if host == "github.com" || strings.HasSuffix(host, ".ghe.com") {
		api = "https://api." + host + "/"
		s = Site{Web: "https://" + host, graphQL: api + "graphql", hosted: true}
	}
	s.api, err = url.Parse(api)
	return s, err
}

// REST returns a client of the REST API. Make one for each use, because go-github
// otherwise remembers rate limits and reports them in a form of its own.
func (s Site) REST(through *http.Client) *gh.Client {
	api := gh.NewClient(through)
	api.BaseURL = s.api
	return api
}
