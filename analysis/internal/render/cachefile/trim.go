package cachefile

import (
	"encoding/hex"
	"os"
	"path/filepath"
	"time"
)

const (
	maxAge    = 30 * 24 * time.Hour
	trimEvery = 24 * time.Hour
	// trimMark is the file whose modification time is that of the last trim.
	trimMark = "trimmed"
)

// trim removes the old values of this use. Those of other builds go too, since nothing else would remove them.
func (f Folder) trim() {
	use := filepath.Dir(f.dir)
	mark := filepath.Join(use, trimMark)
	if info, err := os.Stat(mark); err == nil && time.Since(info.ModTime()) < trimEvery {
		return
	}
	if os.WriteFile(mark, nil, 0o600) != nil {
		return
	}
	folders, _ := os.ReadDir(use)
	for _, folder := range folders {
		// The cache directory is the user's choice, and may hold folders that are not ours.
		variant, err := hex.DecodeString(folder.Name())
		if err == nil && len(variant) == variantBytes && folder.IsDir() {
			removeOld(filepath.Join(use, folder.Name()))
		}
	}
}

func removeOld(dir string) {
	files, _ := os.ReadDir(dir)
	for _, file := range files {
		if info, err := file.Info(); err == nil && time.Since(info.ModTime()) > maxAge {
			_ = os.Remove(filepath.Join(dir, file.Name()))
		}
	}
	_ = os.Remove(dir) // only an empty folder goes
}
