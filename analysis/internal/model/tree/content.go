package tree

import (
	"bytes"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Withheld names the tool that keeps a file's real content out of git, or returns "".
func Withheld(content []byte) string {
	switch {
	case bytes.HasPrefix(Text(content[:min(len(content), 64)]), []byte("version https://git-lfs")):
		return "Git LFS"
	case bytes.HasPrefix(content, []byte("\x00GITCRYPT")):
		return "git-crypt"
	}
	return ""
}

// Text returns a file's content as UTF-8, without a byte order mark.
func Text(content []byte) []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	return text
}
