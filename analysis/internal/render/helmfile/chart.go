package helmfile

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/config/spelling"
)

// chartOrigin is where a release's chart is.
type chartOrigin struct {
	Source unit.Source `json:",omitzero"`
	Dir    string      `json:",omitempty"`
	// Alias is the repository's name, if the helmfile does not declare it. Source then has no address.
	Alias string `json:",omitempty"`
}

func (s *scope) originOf(st *state, r release) (chartOrigin, error) {
	alias, name, hasSlash := strings.Cut(r.Chart, "/")
	local, ok := inTree(st.dir, r.Chart)
	declared := slices.IndexFunc(st.Repositories, func(repo repository) bool { return repo.Name == alias })
	switch {
	case object.HasPlaceholder(r.Chart):
		return chartOrigin{}, r.at.skipped("git does not show which chart it installs")
	case strings.HasPrefix(r.Chart, "oci://"):
		return remoteChart(r, unit.Source{URL: r.Chart})
	case strings.HasPrefix(r.Chart, "git::"):
		return gitChart(r)
	case !ok:
		return chartOrigin{}, r.at.skipped("leadline does not fetch a chart from `%s`", shown(r.Chart))
	case s.files.Stat(local) != tree.Missing && (declared < 0 || s.files.Stat(local+"/Chart.yaml") == tree.File):
		return chartOrigin{Dir: local}, nil
	case declared >= 0 && hasSlash:
		return s.declaredChart(st, r, st.Repositories[declared], name)
	case !hasSlash || alias == "." || alias == ".." || s.files.Stat(path.Join(st.dir, alias)) == tree.Dir:
		stop := r.at.failed("the chart %s does not exist", local)
		if stop.Missing = local; tree.IgnoredByGit(s.files, local) {
			stop = r.at.skipped("git does not hold the chart `%s`", local)
		}
		return chartOrigin{}, stop
	}
	var names []string
	for _, repo := range st.Repositories {
		names = append(names, repo.Name)
	}
	if nearest := spelling.Nearest(alias, names); nearest != "" {
		return chartOrigin{}, r.at.failed("there is no repository `%s`. Did you mean `%s`?", alias, nearest)
	}
	origin, err := remoteChart(r, unit.Source{Name: name})
	origin.Alias = alias
	return origin, err
}

func (s *scope) declaredChart(st *state, r release, repo repository, name string) (chartOrigin, error) {
	source := unit.Source{URL: repo.URL, Name: name, PlainHTTP: repo.PlainHTTP, NeedsLogin: repo.Username != ""}
	if repo.OCI || strings.HasPrefix(repo.URL, "oci://") {
		source.URL = "oci://" + strings.TrimSuffix(strings.TrimPrefix(repo.URL, "oci://"), "/") + "/" + name
		source.Name = ""
	} else if !strings.HasPrefix(repo.URL, "https://") && !strings.HasPrefix(repo.URL, "http://") {
		return chartOrigin{}, r.at.skipped("the repository `%s` has no address that leadline can fetch from", repo.Name)
	}
	r.Version = cmp.Or(s.lockedVersion(st, name, r.Version), r.Version)
	return remoteChart(r, source)
}

func remoteChart(r release, source unit.Source) (chartOrigin, error) {
	if object.HasPlaceholder(source.URL + r.Version) {
		return chartOrigin{}, r.at.skipped("git does not show the address or the version of its chart")
	}
	source.Kind, source.Range = unit.Chart, r.Version
	if last := strings.LastIndexByte(source.URL, '/'); source.Name == "" {
		// An address in a registry can end in a tag or a digest.
		name, digest, _ := strings.Cut(source.URL[last+1:], "@")
		name, tag, _ := strings.Cut(name, ":")
		source.URL, source.Ref, source.Range = source.URL[:last+1]+name, digest, cmp.Or(tag, r.Version)
	}
	return chartOrigin{Source: source, Dir: "."}, nil
}

// gitChart reads an address such as git::https://host/repo.git@charts/shop?ref=v1.
func gitChart(r release) (chartOrigin, error) {
	address, err := url.Parse(strings.TrimPrefix(r.Chart, "git::"))
	if err != nil || address.Host == "" {
		return chartOrigin{}, r.at.skipped("leadline does not fetch a chart from `%s`", shown(r.Chart))
	}
	ref := address.Query().Get("ref")
	repository, dir, _ := strings.Cut(address.Path, "@")
	address.Path, address.RawQuery, address.User = repository, "", nil
	return chartOrigin{Source: unit.Source{Kind: unit.Git, URL: address.String(), Ref: ref}, Dir: path.Clean(dir)}, nil
}

// lockedVersion returns the version that `helmfile deps` has pinned a chart to, or "".
func (s *scope) lockedVersion(st *state, chart, wanted string) string {
	file := yamlName.ReplaceAllString(st.file, ".lock")
	if st.LockFile != "" {
		file, _ = inTree(st.dir, st.LockFile)
	}
	if s.files.Stat(file) != tree.File {
		return ""
	}
	// A lock that cannot be read pins nothing.
	content, _ := s.files.ReadFile(file)
	for _, locked := range object.FirstDocument(content).Get("dependencies").Items() {
		if version := locked.Get("version").Scalar(); locked.Get("name").Str() == chart && fits(version, wanted) {
			return version
		}
	}
	return ""
}

// fits reports whether a version is in a range. Any version is in an empty one.
func fits(version, wanted string) bool {
	constraint, badRange := semver.NewConstraint(wanted)
	parsed, badVersion := semver.NewVersion(version)
	return wanted == "" || (badRange == nil && badVersion == nil && constraint.Check(parsed))
}
