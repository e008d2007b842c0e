// Package retention keeps folders within a size and an age.
package retention

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// Entry is something that is kept or removed as a whole.
type Entry struct {
	Path string
	Size int64
	Used time.Time
}

// Files lists the files beneath dir. One that vanishes meanwhile is left out.
func Files(dir string) (entries []Entry) {
	_ = filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			entries = append(entries, Entry{Path: path, Size: info.Size(), Used: info.ModTime()})
		}
		return nil
	})
	return entries
}

// Folders lists the folders in dir, each with the size of all that it holds.
func Folders(dir string) (entries []Entry) {
	listed, _ := os.ReadDir(dir) // a folder that does not exist yet holds nothing
	for _, found := range listed {
		if info, err := found.Info(); err == nil {
			entry := Entry{Path: filepath.Join(dir, found.Name()), Used: info.ModTime()}
			for _, file := range Files(entry.Path) {
				entry.Size += file.Size
			}
			entries = append(entries, entry)
		}
	}
	return entries
}

// Limit bounds a set of entries.
type Limit struct {
	Size int64
	Age  time.Duration
	// Grace spares what was used this recently, and may be in use still.
	Grace time.Duration
}

// Enforce removes what is too old, and the least recently used of the rest until it fits.
func (l Limit) Enforce(entries []Entry, remove func(path string) error) (err error) {
	slices.SortFunc(entries, func(a, b Entry) int { return b.Used.Compare(a.Used) })
	room := l.Size
	for _, entry := range entries {
		room -= entry.Size
		if age := time.Since(entry.Used); age >= l.Grace && (room < 0 || age > l.Age) {
			err = errors.Join(err, remove(entry.Path))
		}
	}
	return err
}
