package forgetest

import (
	"os"
	"path/filepath"
)

// Data returns the folder of third-party forge data (github-openapi.json and
// payloads), or "" without one. It is LEADLINE_FORGE_DATA, or else shared/forges
// beside the clone.
func Data() string {
	if dir := os.Getenv("LEADLINE_FORGE_DATA"); dir != "" {
		return dir
	}
	// A test runs in its package's folder, at any depth of the clone.
	for dir, _ := os.Getwd(); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if exists(filepath.Join(dir, "go.mod")) {
			if data := filepath.Join(dir, "..", "shared", "forges"); exists(data) {
				return data
			}
			break
		}
	}
	return ""
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
