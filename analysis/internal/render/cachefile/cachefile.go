// Package cachefile keeps values on disk for this build of the program.
// A file that is missing, damaged or unwritable is a miss, so a cache repairs itself.
package cachefile

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/gob"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"sync"
)

// variantBytes is how much of a hash names the folder of one build and its settings.
const variantBytes = 8

// Folder is a folder of cached values. The zero value keeps nothing.
type Folder struct {
	dir string
}

// build differs between any two builds, released or not, so that none reads what another computed.
var build = sync.OnceValue(func() string {
	program, _ := os.Executable()
	info, err := os.Stat(program)
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
})

// In returns the folder for one use under a cache directory. Values stored under other settings are not seen.
func In(cacheDir, use, settings string) Folder {
	if cacheDir == "" || build() == "" {
		return Folder{}
	}
	variant := sha256.Sum256([]byte(build() + settings))
	return Folder{dir: filepath.Join(cacheDir, use, fmt.Sprintf("%x", variant[:variantBytes]))}
}

// Keeps reports whether the folder keeps anything.
func (f Folder) Keeps() bool { return f.dir != "" }

// Load fills into with a stored value, and reports whether there was one.
func Load[T any](f Folder, name string, into *T) bool {
	if !f.Keeps() {
		return false
	}
	content, err := os.ReadFile(filepath.Join(f.dir, name))
	if err != nil || len(content) < crc32.Size {
		return false
	}
	body, sum := content[:len(content)-crc32.Size], content[len(content)-crc32.Size:]
	intact := crc32.ChecksumIEEE(body) == binary.BigEndian.Uint32(sum)
	return intact && gob.NewDecoder(bytes.NewReader(body)).Decode(into) == nil
}

// Store keeps a value. The checksum tells a reader of a half-written file to pass it over.
func Store[T any](f Folder, name string, value T) {
	var body bytes.Buffer
	if !f.Keeps() || gob.NewEncoder(&body).Encode(value) != nil || os.MkdirAll(f.dir, 0o700) != nil {
		return
	}
	content := binary.BigEndian.AppendUint32(body.Bytes(), crc32.ChecksumIEEE(body.Bytes()))
	_ = os.WriteFile(filepath.Join(f.dir, name), content, 0o600)
	f.trim()
}
