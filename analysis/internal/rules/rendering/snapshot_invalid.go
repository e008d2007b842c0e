package rendering

import (
	"errors"
	"fmt"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/snapshot"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/config"
)

// checkSnapshots reports a snapshot that the change breaks, removes or newly names, and that cannot be used.
func checkSnapshots(pass *rules.Pass) {
	base, head := pass.Base.Tree(), pass.Head.Tree()
	for _, name := range snapshot.NamedAfter(pass.Config, base, head) {
		edited := slices.Contains(pass.Files, name)
		if !edited && slices.Contains(slices.Concat(pass.Config.Snapshots(), snapshot.NamedIn(base)), name) {
			continue
		}
		_, err := snapshot.Read(head, name)
		fault, broken := errors.AsType[*snapshot.Fault](err)
		if !broken {
			continue
		}
		at := model.Line("", name, 1)
		switch {
		case !edited:
			at.File, _, _ = config.ReadRepoFile(head.ReadFile)
		case head.Stat(name) == tree.Missing:
			at = at.AtBase()
		}
		pass.Report(model.Problem{
			At: at, Key: name, Evident: true,
			Message: fmt.Sprintf("Later changes could not be reviewed, since %v.", fault),
		})
	}
}
