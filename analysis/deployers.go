package analysis

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/source"
	"github.com/leadline-bot/leadline/config"
	"github.com/leadline-bot/leadline/config/memo"
)

// discreetFetcher keeps the repositories under deployedBy out of a published review, unless its readers may see them.
// What is never read cannot show, neither in a value nor in a name or an error.
type discreetFetcher struct {
	unit.Fetcher
	options  Options
	verdicts memo.Map[config.Deployer, struct{}]
}

// discreet wraps the fetcher of a review that needs it.
func (o Options) discreet(fetcher unit.Fetcher) unit.Fetcher {
	if !o.Published || len(o.Config.DeployedBy) == 0 {
		return fetcher
	}
	return &discreetFetcher{Fetcher: fetcher, options: o}
}

// deployersAt lists the entries for a repository. It goes by the path alone, since a forge can have several names.
func (o Options) deployersAt(path string) []config.Deployer {
	return slices.DeleteFunc(slices.Clone(o.Config.DeployedBy), func(deployer config.Deployer) bool {
		_, own := config.SplitGitAddress(deployer.URL)
		return !strings.EqualFold(own, path)
	})
}

func (o Options) howToGrant(deployer config.Deployer) unit.Remedy {
	return unit.Remedy(fmt.Sprintf("To show it to all who read this repository, the operator adds an entry with "+
		"`url: %s` and `repositories: [%s]` to `sources.credentials`.", overHTTPS(deployer.URL), o.Repository))
}

// Fetch implements unit.Fetcher.
func (f *discreetFetcher) Fetch(ctx context.Context, wanted unit.Source) (*tree.Tree, error) {
	_, path := config.SplitGitAddress(wanted.URL)
	if wanted.Kind != unit.Git || path == "" {
		return f.Fetcher.Fetch(ctx, wanted)
	}
	for _, deployer := range f.options.deployersAt(path) {
		admit := func() (struct{}, error) { return struct{}{}, f.admit(ctx, deployer) }
		if _, err := f.verdicts.Get(ctx, deployer, admit); err != nil {
			return nil, unit.StopFor(err)
		}
	}
	return f.Fetcher.Fetch(ctx, wanted)
}

// admit returns nil if the operator has granted a repository, or anyone can read it.
func (f *discreetFetcher) admit(ctx context.Context, deployer config.Deployer) error {
	o := f.options
	if o.Sources.Grants(o.Repository, deployer.URL) {
		return nil
	}
	// It reads the same whether the repository exists or not.
	withheld := unit.Skipped("%s is withheld, since not all who read this review are known to read it", deployer.URL).
		WithRemedy(o.howToGrant(deployer))
	// A mirror hands out what it has, whoever may read the original.
	mirrors := func(mirror config.Mirror) bool {
		return strings.HasPrefix(deployer.URL, mirror.URL) || strings.HasPrefix(overHTTPS(deployer.URL), mirror.URL)
	}
	if slices.ContainsFunc(o.Sources.Mirrors, mirrors) {
		return withheld
	}
	switch err := f.fetchAsStranger(ctx, deployer); {
	case err == nil:
		return nil
	case unit.StopFor(err).Status == unit.StatusSkipped:
		return withheld
	default:
		return err
	}
}

// fetchAsStranger has no login and no cache, and of the private network reaches only the review's own forge.
func (f *discreetFetcher) fetchAsStranger(ctx context.Context, deployer config.Deployer) error {
	o := f.options
	sources := config.Sources{Offline: o.Sources.Offline, CABundle: o.Sources.CABundle, Guard: true}
	if forge, err := url.Parse(o.Forge); err == nil && forge.Host != "" {
		sources.AllowHosts = []string{forge.Host}
	}
	stranger, err := source.New(source.Options{Sources: sources, Limits: o.Limits, Forge: source.Forge{Site: o.Forge}})
	if err != nil {
		return unit.Errored("%v", err)
	}
	defer func() { _ = stranger.Close() }()
	_, err = stranger.Fetch(ctx, unit.Source{Kind: unit.Git, URL: deployer.URL, Ref: deployer.Branch, NeedsLogin: true})
	return err
}

// overHTTPS is the address by which the server fetches a repository.
func overHTTPS(address string) string {
	if strings.HasPrefix(address, "http") {
		return address
	}
	host, path := config.SplitGitAddress(address)
	return "https://" + host + "/" + path
}
