package unit

import "github.com/leadline-bot/leadline/analysis/internal/model/tree"

// Excluder is a Spec whose tool can leave out files of the folders that it reads.
type Excluder interface {
	// Excludes names the setting that keeps out a file which the render did not read, as a clause, or returns "".
	Excludes(files tree.FS, file string) string
}
