package source

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"
)

// The cache's own limits. The server also holds it to the operator's retention.
const (
	cacheSize = 8 << 30
	cacheAge  = 30 * 24 * time.Hour
)

// cache keeps documents as files and commits as folders. Whatever is damaged or unwritable is a miss.
// The modification time of an entry is the time of its last use.
type cache struct {
	dir string
	// scope is part of every key, so that a review cannot read what was fetched with other credentials.
	scope string
	// grown means that something was added since the last trim.
	grown atomic.Bool
}

// cachedFile is a document as it was read from the cache.
type cachedFile struct {
	content []byte
	// fetched is in Unix nanoseconds.
	fetched int64
	age     time.Duration
}

// A file holds a checksum of the rest, the time of the fetch, and the content.
const headerSize = crc32.Size + 8

func newCache(dir, scope string) *cache {
	if dir == "" {
		return &cache{}
	}
	return &cache{dir: filepath.Join(dir, "sources"), scope: scope}
}

func (c *cache) enabled() bool { return c.dir != "" }

func (c *cache) path(key string) string {
	return filepath.Join(c.dir, fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q", c.scope, key))))
}

func (c *cache) load(key string) *cachedFile {
	if !c.enabled() {
		return nil
	}
	file, err := os.ReadFile(c.path(key))
	if err != nil || len(file) < headerSize || binary.BigEndian.Uint32(file) != crc32.ChecksumIEEE(file[crc32.Size:]) {
		return nil
	}
	touch(c.path(key))
	fetched := int64(binary.BigEndian.Uint64(file[crc32.Size:]))
	return &cachedFile{content: file[headerSize:], fetched: fetched, age: time.Since(time.Unix(0, fetched))}
}

func (c *cache) store(key string, content []byte, fetched time.Time) {
	if !c.enabled() || os.MkdirAll(c.dir, 0o700) != nil {
		return
	}
	file := make([]byte, crc32.Size, headerSize+len(content))
	file = append(binary.BigEndian.AppendUint64(file, uint64(fetched.UnixNano())), content...)
	binary.BigEndian.PutUint32(file, crc32.ChecksumIEEE(file[crc32.Size:]))
	// A reader of a half-written file sees a wrong checksum.
	_ = os.WriteFile(c.path(key), file, 0o600)
	c.grown.Store(true)
}

// scratch makes a folder that can become an entry, or else a temporary one.
func (c *cache) scratch() (string, error) {
	if c.enabled() && os.MkdirAll(c.dir, 0o700) == nil {
		if dir, err := os.MkdirTemp(c.dir, "partial-"); err == nil {
			c.grown.Store(true)
			return dir, nil
		}
	}
	return os.MkdirTemp("", "leadline-source-")
}

// hasFolder reports whether the folder of key exists, and still has the checksum that storeFolder recorded.
func (c *cache) hasFolder(key string) bool {
	stored := c.load("seal of " + key)
	if stored == nil {
		return false
	}
	sum, err := useFolder(c.path(key))
	return err == nil && sum == string(stored.content)
}

// storeFolder moves dir into the cache, and reports whether it did.
func (c *cache) storeFolder(key, dir string) bool {
	// Another process may have been quicker, and be reading its copy.
	if !c.enabled() || c.hasFolder(key) {
		return false
	}
	sum, err := useFolder(dir)
	if err != nil || os.RemoveAll(c.path(key)) != nil || os.Rename(dir, c.path(key)) != nil {
		return false
	}
	c.store("seal of "+key, []byte(sum), time.Now())
	return true
}

// useFolder marks all that is in a folder as used, and returns its checksum.
func useFolder(dir string) (string, error) {
	sum, files := crc32.NewIEEE(), os.DirFS(dir)
	err := fs.WalkDir(files, ".", func(name string, found fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		touch(filepath.Join(dir, name))
		sum.Write([]byte(name))
		if found.IsDir() {
			return nil
		}
		file, err := os.Open(filepath.Join(dir, name))
		if err != nil {
			return err
		}
		_, err = file.WriteTo(sum)
		return errors.Join(err, file.Close())
	})
	return fmt.Sprint(sum.Sum32()), err
}

func touch(name string) { _ = os.Chtimes(name, time.Time{}, time.Now()) }

// trim removes what has long been unused, and the least recently used of the rest until it fits.
func (c *cache) trim(size int64, age time.Duration) {
	if !c.grown.Swap(false) {
		return
	}
	listed, _ := os.ReadDir(c.dir)
	var entries []fs.FileInfo
	for _, found := range listed {
		if info, err := found.Info(); err == nil {
			entries = append(entries, info)
		}
	}
	slices.SortFunc(entries, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, info := range entries {
		name := filepath.Join(c.dir, info.Name())
		if size -= sizeOnDisk(name); size < 0 || time.Since(info.ModTime()) > age {
			_ = os.RemoveAll(name)
		}
	}
}

func sizeOnDisk(name string) (size int64) {
	_ = filepath.Walk(name, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			size += info.Size()
		}
		return nil
	})
	return size
}
