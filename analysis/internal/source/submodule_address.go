package source

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// remoteAddress splits an address after its host. It matches no path on this machine, no remote helper such as
// "ext::", and nothing that a program could take for an option.
var remoteAddress = regexp.MustCompile(
	`^((?:https?|ssh|git)://(?:\w[^/@]*@)?[\w\[][^/@]*/|\w[\w.-]*@\w[\w.-]*:/?)([^-:].*)$`)

// submoduleAddress returns where a submodule is fetched from. As in git, an address that starts with "./" or "../"
// is relative to that of its superproject.
func submoduleAddress(superproject, written string) (string, error) {
	address := written
	if strings.HasPrefix(written, "./") || strings.HasPrefix(written, "../") {
		parts := remoteAddress.FindStringSubmatch(superproject)
		if parts == nil {
			return "", unit.Skipped("its address is relative, and the repository's own is not known").
				WithRemedy("Give the repository a remote named `origin`, or run `git submodule update --init`.")
		}
		folders := strings.Split(strings.TrimRight(parts[2], "/"), "/")
		for step := range strings.SplitSeq(strings.TrimRight(written, "/"), "/") {
			switch {
			case step == ".." && len(folders) == 0:
				return "", refusedAddress("its relative address leads away from the host")
			case step == "..":
				folders = folders[:len(folders)-1]
			case step != ".":
				folders = append(folders, step)
			}
		}
		address = parts[1] + strings.Join(folders, "/")
	}
	if !remoteAddress.MatchString(address) || strings.ContainsFunc(address, unicode.IsControl) {
		// The text is not repeated, since no secret in it could be told from the rest.
		return "", refusedAddress("its address is no HTTP or SSH address of a server, and is not followed")
	}
	return address, nil
}

func refusedAddress(reason string) error {
	return unit.Skipped("%s", reason).WithRemedy("Give it an address on a git server in `.gitmodules`.")
}
