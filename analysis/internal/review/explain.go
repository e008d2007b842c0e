package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/discover"
	"github.com/leadline-bot/leadline/analysis/internal/discover/scan"
	"github.com/leadline-bot/leadline/analysis/internal/judge"
	"github.com/leadline-bot/leadline/analysis/internal/judge/alone"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/find"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/report"
	"github.com/leadline-bot/leadline/config"
)

// maxProbes bounds the renders that find out whether a chart makes anything of a file in its folder.
const maxProbes = 200

// survey is the coverage that an edit of each of some files would get.
type survey struct {
	tree   discover.Revision
	config config.Repo
	// readers lists the units that take each file, or would if they rendered.
	readers map[string][]*discover.Node
	covered map[string]model.CoveredFile
	notes   map[string][]string
	// stopped remembers the answers of firstStopped.
	stopped map[*discover.Node]*discover.Node
	probes  int
}

// Explain says for each of the files, which are in order, what a review would make of an edit.
func Explain(ctx context.Context, files *tree.Tree, paths []string, options discover.Options) ([]report.File, error) {
	var s *survey
	err := discover.Survey(ctx, files, paths, options, func(g *discover.Graph, pairs []discover.Pair) []string {
		s = &survey{
			tree: discover.Revision{Graph: g}, config: options.Config, readers: map[string][]*discover.Node{},
			covered: map[string]model.CoveredFile{}, notes: map[string][]string{},
			stopped: map[*discover.Node]*discover.Node{},
		}
		s.account(paths, pairs)
		return slices.DeleteFunc(slices.Clone(paths), func(file string) bool { return !s.covered[file].Status.Gap() })
	})
	if err != nil {
		return nil, err
	}
	return s.describe(paths), errors.Join(append(files.Failures(), context.Cause(ctx))...)
}

// account asks judge.Account about the files, in batches of those whose edit has the same effects.
func (s *survey) account(paths []string, pairs []discover.Pair) {
	uses, defined := discover.Uses(pairs, paths), s.tree.Defined(paths)
	batches := map[string]*judge.Change{}
	redefined := map[*judge.Change]map[*discover.Node]bool{}
	for _, file := range paths {
		if s.tree.Tree().Submodule(file) == file {
			uses[file] = discover.UseOfSubmodule(s.tree.Graph, s.tree.Graph, file).Uses
		}
		altered := s.findReaders(file, uses[file])
		inDoubt := slices.DeleteFunc(defined[file], func(n *discover.Node) bool {
			return n.Rendered().Stop == nil && s.tree.StandIn(n.ID, nil) == nil
		})
		key := fmt.Sprint(len(inDoubt) > 0, slices.Sorted(maps.Keys(altered)))
		if batches[key] == nil {
			batches[key] = &judge.Change{
				Base: s.tree, Head: s.tree, Pairs: slices.Clone(pairs), Altered: altered, Config: s.config,
			}
			redefined[batches[key]] = map[*discover.Node]bool{}
		}
		batch := batches[key]
		batch.Paths = append(batch.Paths, file)
		for _, n := range inDoubt {
			// With one side only, the unit counts as planned anew, as it is when its owner is edited.
			if !redefined[batch][n] {
				redefined[batch][n], batch.Pairs = true, append(batch.Pairs, discover.Pair{After: n})
			}
			if !slices.Contains(s.readers[file], n) {
				s.readers[file] = append(s.readers[file], n)
			}
		}
	}
	for _, batch := range batches {
		coverage := judge.Account(*batch)
		coverage.AccountSubmodules(*batch, s.tree.Graph, s.tree.Graph)
		for _, covered := range coverage.Files {
			s.covered[covered.Path] = covered
		}
	}
}

// findReaders returns the ids of the charts that make something of a file which is only data to them.
func (s *survey) findReaders(file string, uses []discover.Use) map[string]bool {
	altered := map[string]bool{}
	for _, use := range uses {
		n := use.After
		if use.Read && use.Role == scan.Data && n.Rendered().Stop == nil {
			if s.probes++; s.probes > maxProbes {
				s.notes[file] = []string{"A chart can read it, and is assumed to. Name its path to have that tried."}
			} else if !n.DependsOn(file) {
				continue
			}
			altered[n.ID] = true
		}
		s.readers[file] = append(s.readers[file], n)
	}
	return altered
}

// stoppedBelow warns of the owners that a chart makes of a file, and that do not render. Whether an edit reaches
// one of them depends on the edit.
func (s *survey) stoppedBelow(file string) []string {
	for _, n := range s.readers[file] {
		if stopped := s.firstStopped(n); stopped != nil {
			return []string{fmt.Sprintf("An edit that changes an owner which does not render, such as %s, "+
				"is only partly checked.", stopped.Name())}
		}
	}
	return nil
}

func (s *survey) firstStopped(chart *discover.Node) *discover.Node {
	stopped, known := s.stopped[chart]
	if !known && len(chart.Rendered().Releases) > 0 {
		stopped = find.First(s.tree.Nodes(), func(n *discover.Node) bool {
			return n.Parent == chart.Unit && n.Rendered().Stop != nil
		})
		s.stopped[chart] = stopped
	}
	return stopped
}

func (s *survey) describe(paths []string) []report.File {
	units := map[*discover.Node]*unit.Rendered{}
	for _, readers := range s.readers {
		for _, n := range readers {
			units[n] = n.Rendered()
		}
	}
	secrets := redactorOf(s.tree, slices.Collect(maps.Values(units)))
	readers := map[*discover.Node]report.Reader{}
	for n, u := range units {
		reader := report.Reader{Unit: describe(u)}
		if secrets.Unit(&reader.Unit); u.Stop != nil {
			reader.Step = secrets.Prose(string(u.Stop.NextStep()))
		}
		readers[n] = reader
	}
	passedBy := s.tree.PassedBy(slices.DeleteFunc(slices.Clone(paths), func(file string) bool {
		installs := func(n *discover.Node) bool { return n.Owner != nil }
		return s.covered[file].Status == model.CoverageChecked && slices.ContainsFunc(s.readers[file], installs)
	}))
	files := []report.File{}
	for _, name := range paths {
		file := report.File{
			Coverage: describeCoverage(s.covered[name]),
			Notes:    secrets.All(slices.Concat(passedBy[name], s.notes[name])),
		}
		if file.Status == report.CoverageChecked {
			file.Notes = append(file.Notes, s.stoppedBelow(name)...)
		}
		if file.Status == report.CoverageUnrelated {
			file.Reason = alone.WhyUnrelated(s.tree.Tree(), s.config, name)
		} else {
			for _, n := range s.readers[name] {
				file.Units = append(file.Units, readers[n])
			}
			slices.SortFunc(file.Units, func(a, b report.Reader) int {
				return cmp.Or(strings.Compare(a.Cluster, b.Cluster), strings.Compare(a.ID, b.ID))
			})
		}
		file.Reason = secrets.Prose(file.Reason)
		files = append(files, file)
	}
	return files
}
