package config

import (
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"
)

// Server holds the operator's settings.
type Server struct {
	Listen string `yaml:"listen"`
	// DataDir holds the SQLite database, the git mirrors and the caches.
	DataDir     string `yaml:"dataDir"`
	DatabaseURL string `yaml:"databaseURL"`
	// PublicURL is where links to full reports point. Without it, no report is linked.
	PublicURL string `yaml:"publicURL"`
	// AllowHosts lists the private hosts and ranges that sources may be fetched from.
	AllowHosts []string `yaml:"allowHosts"`
	AllowFix   bool     `yaml:"allowFix"`
	// Shadow reviews and records, but posts nothing.
	Shadow bool `yaml:"shadow"`
	// Repositories lists globs of "host/owner/name". An empty list serves all.
	Repositories []string `yaml:"repositories" check:"glob"`
	// FormerAccounts lists logins whose marked comments are taken over, where nothing else shows them to be ours.
	FormerAccounts []string `yaml:"formerAccounts"`
	// Concurrency is how many reviews one replica runs at a time.
	Concurrency int    `yaml:"concurrency"`
	LogLevel    string `yaml:"logLevel" check:"logLevel"`

	WebhookSize Size          `yaml:"webhookSize"`
	ReviewTime  time.Duration `yaml:"reviewTime"`
	// DrainTime is how long running reviews may go on after SIGTERM.
	DrainTime time.Duration `yaml:"drainTime"`
	// CatchUpEvery is the time between checks of the open merge requests of known repositories.
	CatchUpEvery time.Duration `yaml:"catchUpEvery"`

	GitHub GitHub `yaml:"github"`
	GitLab Forge  `yaml:"gitlab"`
	Gitea  Forge  `yaml:"gitea"`

	GitLabCI GitLabCI `yaml:"gitlabCI"`

	// Defaults hold for every key that a repository's own file does not set.
	Defaults  Repo      `yaml:"defaults"`
	Minimums  Minimums  `yaml:"minimums"`
	Limits    Limits    `yaml:"limits"`
	Retention Retention `yaml:"retention"`
	Sources   Sources   `yaml:"sources"`
	Plugins   []Plugin  `yaml:"plugins"`
}

// Forge holds the address and the credentials of GitLab or Gitea.
type Forge struct {
	URL           string `yaml:"url"`
	Token         string `yaml:"token"`
	WebhookSecret string `yaml:"webhookSecret"`
	// ClientID and ClientSecret belong to the OAuth application through which readers of private reports sign in.
	ClientID     string `yaml:"clientID"`
	ClientSecret string `yaml:"clientSecret"`
}

// Enabled reports whether the forge's credentials are set.
func (f Forge) Enabled() bool { return f.Token != "" }

// GitHub holds GitHub's address and credentials: a token, or an App's id and private key.
type GitHub struct {
	URL           string `yaml:"url"`
	Token         string `yaml:"token"`
	AppID         int64  `yaml:"appID"`
	PrivateKey    string `yaml:"privateKey"`
	WebhookSecret string `yaml:"webhookSecret"`
	// ClientID and ClientSecret belong to the OAuth application through which readers of private reports sign in.
	ClientID     string `yaml:"clientID"`
	ClientSecret string `yaml:"clientSecret"`
}

// Enabled reports whether any of GitHub's credentials is set.
func (g GitHub) Enabled() bool { return g.Token != "" || g.AppID != 0 || g.PrivateKey != "" }

// Retention bounds what the server keeps. The least recently used goes first.
type Retention struct {
	MirrorsSize Size          `yaml:"mirrorsSize"`
	MirrorAge   time.Duration `yaml:"mirrorAge"`
	CacheSize   Size          `yaml:"cacheSize"`
	CacheAge    time.Duration `yaml:"cacheAge"`
	// ReportAge is how long a link to a full report works.
	ReportAge time.Duration `yaml:"reportAge"`
}

// DefaultServer returns the settings that hold when the operator sets none.
func DefaultServer() Server {
	const day = 24 * time.Hour
	return Server{
		Listen:       ":8080",
		DataDir:      "leadline-data",
		Concurrency:  4,
		LogLevel:     "info",
		WebhookSize:  25_000_000,
		ReviewTime:   15 * time.Minute,
		DrainTime:    25 * time.Second,
		CatchUpEvery: 10 * time.Minute,
		GitHub:       GitHub{URL: "https://github.com"},
		GitLab:       Forge{URL: "https://gitlab.com"},
		GitLabCI:     GitLabCI{Wait: 2 * time.Minute},
		Retention: Retention{
			MirrorsSize: 5 << 30, MirrorAge: 30 * day,
			CacheSize: 2 << 30, CacheAge: 14 * day,
			ReportAge: 14 * day,
		},
	}
}

// LoadServer reads the settings from a file, if one is named, and then from the environment,
// which wins. knownRules holds the rule ids and family names; nil lets any name pass.
func LoadServer(file string, getenv func(string) string, knownRules []string) (Server, error) {
	server, checks := DefaultServer(), checker{rules: knownRules}
	if file != "" {
		data, err := os.ReadFile(file)
		if err != nil {
			return Server{}, fmt.Errorf("read the settings: %w", err)
		}
		if err := decodeStrict(data, &server, checks); err != nil {
			return Server{}, fmt.Errorf("%s: %w", file, err)
		}
	}
	if err := checks.applyEnvironment(reflect.ValueOf(&server).Elem(), "LEADLINE", getenv); err != nil {
		return Server{}, err
	}
	for _, address := range []*string{&server.PublicURL, &server.GitHub.URL, &server.GitLab.URL, &server.Gitea.URL} {
		*address = strings.TrimRight(*address, "/")
	}
	var err error
	server.DataDir, err = filepath.Abs(server.DataDir)
	return server, err
}

// Validate says what keeps the server from starting with these settings.
func (s Server) Validate() error {
	positive := s.Concurrency > 0 && s.WebhookSize > 0 && s.ReviewTime > 0 && s.CatchUpEvery > 0
	problems := []error{
		require(s.GitHub.Enabled() || s.GitLab.Enabled() || s.Gitea.Enabled(),
			"no forge is configured: set LEADLINE_GITHUB_TOKEN (or LEADLINE_GITHUB_APP_ID), "+
				"LEADLINE_GITLAB_TOKEN or LEADLINE_GITEA_TOKEN"),
		require(positive && s.Retention.ReportAge >= time.Hour,
			"concurrency, webhookSize, reviewTime and catchUpEvery must be above zero, "+
				"and retention.reportAge at least 1h"),
		require(s.PublicURL == "" || IsWebAddress(s.PublicURL),
			"LEADLINE_PUBLIC_URL must start with https:// or http://"),
	}
	if g := s.GitHub; g.Enabled() {
		problems = append(problems, checkForge("GITHUB", g.URL, g.WebhookSecret),
			require((g.AppID != 0) == (g.PrivateKey != ""),
				"a GitHub App needs both LEADLINE_GITHUB_APP_ID and LEADLINE_GITHUB_PRIVATE_KEY"),
			require(g.Token == "" || g.AppID == 0, "set LEADLINE_GITHUB_TOKEN or LEADLINE_GITHUB_APP_ID, not both"))
	}
	if s.GitLab.Enabled() {
		problems = append(problems, checkForge("GITLAB", s.GitLab.URL, s.GitLab.WebhookSecret))
	}
	if s.Gitea.Enabled() {
		problems = append(problems, checkForge("GITEA", s.Gitea.URL, s.Gitea.WebhookSecret))
	}
	problems = append(problems,
		checkClient("GITHUB", s.GitHub.ClientID, s.GitHub.ClientSecret),
		checkClient("GITLAB", s.GitLab.ClientID, s.GitLab.ClientSecret),
		checkClient("GITEA", s.Gitea.ClientID, s.Gitea.ClientSecret))
	return errors.Join(problems...)
}

func checkForge(name, address, secret string) error {
	return errors.Join(
		require(IsWebAddress(address),
			"LEADLINE_"+name+"_URL must be the forge's address, starting with https:// or http://"),
		require(secret != "", "LEADLINE_"+name+"_WEBHOOK_SECRET is not set; without it anyone could send events"))
}

// IsWebAddress reports whether address is an HTTP or HTTPS URL with a host.
func IsWebAddress(address string) bool {
	u, err := url.Parse(address)
	return err == nil && (u.Scheme == "https" || u.Scheme == "http") && u.Host != ""
}

// Serves reports whether the repository "host/owner/name" is served. Case does not count, as on the forges.
func (s Server) Serves(repository string) bool {
	return len(s.Repositories) == 0 || matchesRepository(s.Repositories, repository)
}

func matchesRepository(globs []string, repository string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		return matches(strings.ToLower(glob), strings.ToLower(repository))
	})
}

// Level is the least level that is logged.
func (s Server) Level() slog.Level {
	var level slog.Level
	_ = level.UnmarshalText([]byte(s.LogLevel)) // checked on loading; the zero level is info
	return level
}
