package rendering

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/config"
)

var _ = Family.Add(&rules.Rule{
	ID:       "config-invalid",
	Severity: model.Error,
	Summary:  "A change leaves `.leadline.yaml` invalid.",
	Why: "The file is read from the target branch. " +
		"Once a broken one is merged, no later change can be reviewed until it is mended. " +
		"The same holds for a snapshot that it names. A broken file of the [catalog](catalog.md) is not used.",
	Remedy: "Correct the line. The message names the nearest known key.",
	Example: `
-- .leadline.yaml --
+failsOn: warning
`,
	Transition: true,
	Standing:   true,
	Check: func(pass *rules.Pass) {
		checkSnapshots(pass)
		checkCatalog(pass)
		head := pass.Head.Tree()
		name, content, err := config.ReadRepoFile(head.ReadFile)
		editsOther := slices.Contains(pass.Files, config.OtherRepoFile)
		if name == config.RepoFile && editsOther && head.Stat(config.OtherRepoFile) != tree.Missing {
			pass.Report(model.Problem{
				Message: fmt.Sprintf("`%s` is not read, since there is a `%s` too.", config.OtherRepoFile, name),
				At:      model.Line("", config.OtherRepoFile, 1),
			})
		}
		if errors.Is(err, fs.ErrNotExist) || !slices.Contains(pass.Files, name) {
			return
		}
		if err == nil {
			_, err = config.ParseRepo(content, pass.RuleNames)
		}
		if err == nil {
			return
		}
		// A file that is too large, or a link that leads outside, is at fault as a whole.
		fault := &config.ParseError{Line: 1, Message: err.Error()}
		errors.As(err, &fault)
		pass.Report(model.Problem{
			Message: fmt.Sprintf("`%s` is not valid, so later changes could not be reviewed: %s.",
				name, strings.TrimRight(fault.Message, ". \n")),
			At: model.Line("", name, fault.Line),
		})
	},
})
