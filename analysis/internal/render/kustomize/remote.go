package kustomize

import (
	"cmp"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// remote is a file or folder that a kustomization names by its address.
type remote struct {
	source unit.Source
	path   string
}

var (
	// gitHost matches the start of an address up to the repository's path, in the forms that Kustomize accepts.
	gitHost = regexp.MustCompile(`^(?i)(?:git::)?` +
		`((?:ssh|https?|file)://[^/]*/|[a-z][a-z0-9-]*@[^/:]+[/:]|github\.com[/:])`)
	fileLike = regexp.MustCompile(`(?i)\.(ya?ml|json)$|/raw(/|$)|/releases/`)
	forges   = []string{"github.com", "gitlab.com", "bitbucket.org", "codeberg.org"}
)

// isDownload is the test by which the library decides to fetch a file.
func isDownload(reference string) bool {
	address, err := url.Parse(reference)
	return err == nil && (address.Scheme == "http" || address.Scheme == "https")
}

func download(address string) remote {
	return remote{unit.Source{Kind: unit.Download, URL: address}, unit.DownloadName}
}

// parseRemote reads an entry of resources or components. Kustomize tries an HTTP address
// as a file and then as a repository; here its form decides, so that it is one source.
func parseRemote(reference string) (remote, bool) {
	address, rawQuery, _ := strings.Cut(reference, "?")
	query, _ := url.ParseQuery(rawQuery)
	ref := cmp.Or(query.Get("ref"), query.Get("version"))
	match := gitHost.FindStringSubmatch(address)
	if match == nil {
		return download(reference), isDownload(reference)
	}
	host, rest := match[1], address[len(match[0]):]
	repository, dir, marked := splitRepository(rest)
	if isDownload(reference) {
		onForge := slices.ContainsFunc(forges, func(forge string) bool {
			return strings.HasSuffix(host, "//"+forge+"/")
		})
		isFile := fileLike.MatchString(rest) && (ref == "" || !marked)
		if isFile || (!marked && ref == "" && !onForge) {
			return download(reference), true
		}
	}
	if strings.HasPrefix(strings.ToLower(host), "github.com") {
		host = "https://github.com/"
	}
	wanted, err := strconv.ParseBool(query.Get("submodules"))
	source := unit.Source{Kind: unit.Git, URL: host + repository, Ref: ref, NoSubmodules: err == nil && !wanted}
	return remote{source, path.Clean("./" + dir)}, true
}

// splitRepository finds where the repository's path ends: at a mark ("_git/", "//" or ".git/"),
// or else after two segments.
func splitRepository(name string) (repository, dir string, marked bool) {
	if before, after, found := strings.Cut(name, "_git/"); found {
		repository, dir, _ = strings.Cut(after, "/")
		return before + "_git/" + repository, dir, true
	}
	if repository, dir, found := strings.Cut(name, "//"); found {
		return repository, dir, true
	}
	if repository, dir, found := strings.Cut(name+"/", ".git/"); found {
		return repository + ".git", dir, true
	}
	segments := strings.Split(name, "/")
	end := min(2, len(segments))
	return path.Join(segments[:end]...), path.Join(segments[end:]...), false
}
