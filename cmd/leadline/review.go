package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/leadline-bot/leadline/analysis"
	"github.com/leadline-bot/leadline/analysis/report"
	"github.com/leadline-bot/leadline/vcs/git"
)

var reviewFormats = map[string]func(io.Writer, *report.Report) error{
	"text":        func(w io.Writer, r *report.Report) error { return report.Text{Colour: wantsColour(w)}.Write(w, r) },
	"markdown":    report.WriteMarkdown,
	"json":        report.WriteJSON,
	"html":        report.WriteHTML,
	"codequality": report.WriteCodeQuality,
	"sarif": func(w io.Writer, r *report.Report) error {
		return report.WriteSARIF(w, r, currentVersion(), analysis.Rules())
	},
}

type reviewFlags struct {
	sharedFlags
	base, head, baseDir, headDir, author string
	all, fix, publish                    bool
}

func reviewCommand() *cobra.Command {
	var f reviewFlags
	cmd := &cobra.Command{
		Use:   "review",
		Short: "Review the change between two revisions or two folders",
		Long: "Review the change between two revisions or two folders.\n\n" +
			"The exit status is 0 when the change passes, 1 when it fails, and 2 when it could not be reviewed.",
		Example: "  leadline review\n  leadline review --base origin/main --head HEAD --format json\n  leadline review --base-dir old --head-dir new",
		Args:    noArguments("--repo names a repository, and --base-dir and --head-dir two folders"),
		RunE:    func(cmd *cobra.Command, _ []string) error { return f.run(cmd) },
	}
	f.register(cmd, formatNames(reviewFormats), "text")
	flags := cmd.Flags()
	flags.StringVar(&f.base, "base", "", "the target `revision`; its merge base with head is compared (default: the remote's default branch)")
	flags.StringVar(&f.head, "head", "", "the changed `revision` (default: the working tree)")
	flags.StringVar(&f.baseDir, "base-dir", "", "the `folder` before the change")
	flags.StringVar(&f.headDir, "head-dir", "", "the `folder` after the change")
	flags.StringVar(&f.author, "author", "", "who made the change, for the configuration's gates")
	flags.BoolVar(&f.all, "all", false, "render every unit, not only those that the change reaches")
	flags.BoolVar(&f.fix, "fix", false, "write the verified fixes into the working tree")
	flags.BoolVar(&f.publish, "publish", false, "post the review to the merge request that this CI job belongs to")
	cmd.MarkFlagsMutuallyExclusive("publish", "fix")
	cmd.MarkFlagsMutuallyExclusive("publish", "base-dir")
	cmd.MarkFlagsRequiredTogether("base-dir", "head-dir")
	for _, revision := range []string{"repo", "base", "head"} {
		cmd.MarkFlagsMutuallyExclusive("base-dir", revision)
	}
	return cmd
}

func (f *reviewFlags) run(cmd *cobra.Command) error {
	ctx := cmd.Context()
	write, err := chooseFormat(reviewFormats, f.format)
	if err != nil {
		return err
	}
	options, err := f.options()
	if err != nil {
		return err
	}
	defer options.Workers.Close()
	options.All, options.Author, options.FieldsOnly = f.all, f.author, f.format != "markdown" && f.format != "html"
	options.Logger = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
	if f.publish {
		return f.runInJob(cmd, options, write)
	}

	change, err := f.open(ctx, &options)
	if err != nil {
		return err
	}
	defer change.close()
	var note string
	if options.Config, note, err = f.readConfig(change.target, change.head); err != nil {
		return err
	}
	progress := newProgress(cmd.ErrOrStderr())
	options.Progress, options.Target = progress.show, change.target
	result, err := analysis.Review(ctx, change.base, change.head, options)
	progress.clear()
	if err != nil {
		return err
	}
	if note != "" {
		result.Notes = append(result.Notes, note)
	}
	if err := write(cmd.OutOrStdout(), result); err != nil {
		return err
	}
	if f.fix {
		if err := writeFixes(ctx, cmd.ErrOrStderr(), change, result, options); err != nil {
			return err
		}
	}
	return verdictStatus[result.Verdict]
}

var verdictStatus = map[report.Verdict]error{report.Fail: exitFail, report.Errored: exitError}

// change is the trees of one review.
type change struct {
	// target is where the configuration is read, and base its merge base with head.
	target, base, head *analysis.Tree
	// workDir is where fixes are written.
	workDir string
	close   func()
}

func (f *reviewFlags) open(ctx context.Context, options *analysis.Options) (*change, error) {
	limits := analysis.WithLimits(options.Limits)
	if f.baseDir != "" {
		c := &change{workDir: f.headDir, close: func() {}}
		var err error
		if c.base, err = analysis.Folder(f.baseDir, limits); err != nil {
			return nil, err
		}
		c.target = c.base
		c.head, err = analysis.Folder(f.headDir, limits)
		return c, err
	}
	repo, err := openRepo(ctx, f.repo, options)
	if err != nil {
		return nil, err
	}
	if repo.Bare() && f.fix {
		return nil, errors.New("--fix needs a working tree, and the repository is bare")
	}
	c := &change{workDir: repo.Dir(), close: func() { _ = repo.Close() }}
	return c, f.readRevisions(ctx, repo, c, limits)
}

func (f *reviewFlags) readRevisions(ctx context.Context, repo *git.Repo, c *change, limits analysis.TreeOption) error {
	target, err := f.target(ctx, repo)
	if err != nil {
		return err
	}
	head, err := repo.Resolve(ctx, cmp.Or(f.head, "HEAD"))
	if err != nil {
		return err
	}
	base, err := repo.MergeBase(ctx, target, head)
	if err != nil {
		return err
	}
	var reading errgroup.Group
	read := func(into **analysis.Tree, commit string) {
		reading.Go(func() (err error) {
			*into, err = analysis.Commit(ctx, repo, commit, limits)
			return err
		})
	}
	if read(&c.base, base); target != base {
		read(&c.target, target)
	}
	if f.head == "" && !repo.Bare() {
		c.head, err = analysis.WorkingTree(ctx, repo, limits)
	} else {
		read(&c.head, head)
	}
	err = cmp.Or(reading.Wait(), err)
	c.target = cmp.Or(c.target, c.base)
	return err
}

// target is the commit of --base, or else of --target-branch, or else of the default branch.
func (f *reviewFlags) target(ctx context.Context, repo *git.Repo) (string, error) {
	name := cmp.Or(f.base, f.targetBranch)
	if name == "" {
		branch, err := repo.DefaultBranch(ctx)
		if err != nil {
			return "", err
		}
		name = branch
	} else if f.base == "" {
		if id, err := repo.Resolve(ctx, "origin/"+name); err == nil {
			return id, nil
		}
	}
	return repo.Resolve(ctx, name)
}

func openRepo(ctx context.Context, dir string, options *analysis.Options) (*git.Repo, error) {
	repo, err := git.Open(ctx, dir)
	if err != nil {
		return nil, err
	}
	if options.Sources.Offline {
		repo.StayOffline()
	}
	describeRepo(ctx, repo, options)
	return repo, nil
}

// describeRepo tells the options what the repository calls itself.
func describeRepo(ctx context.Context, repo *git.Repo, options *analysis.Options) {
	options.Origins = repo.Remotes(ctx)
	if options.TargetBranch != "" {
		options.DefaultBranch = repo.DefaultBranchName(ctx)
	}
}
