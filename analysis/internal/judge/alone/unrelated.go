package alone

import (
	"fmt"
	"path"

	"github.com/leadline-bot/leadline/analysis/internal/discover/naming"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/config"
)

// WhyUnrelated says what a file is taken for that no unit reads, and that does not look deployed.
func WhyUnrelated(files *tree.Tree, settings config.Repo, file string) string {
	switch archive := naming.Archive(files, path.Dir(file)); {
	case settings.Ignores(file):
		return fmt.Sprintf("It is listed under `ignore` in `%s`.", config.RepoFile)
	case file == config.RepoFile:
		return "It holds leadline's own settings."
	case files.Submodule(file) == file:
		return "It is a git submodule that no unit reads."
	case archive != "":
		return fmt.Sprintf("Nothing installs it, and `%s` is taken for an archive or for test data.", archive)
	case naming.IsHousekeeping(file):
		return "It is a document, or a setting of the forge, of CI or of a developer's tool."
	case naming.IsExample(file):
		return "Nothing installs it, and its path makes it an example or a test."
	case naming.InOtherToolsFolder(file):
		return "It lies among the files of another tool, such as Terraform or Ansible."
	case naming.IsSettings(file):
		return "No unit reads it, and it looks like neither a manifest nor Helm values."
	}
	return "No unit reads it, and it is neither YAML nor JSON."
}
