package source

import (
	"regexp"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/config/spelling"
)

var (
	// brokenStart matches the web's schemes without their "://", or written twice. Argo CD takes a chart's address
	// that has no "://" for a registry's, so that it arrives here behind "oci://".
	brokenStart = regexp.MustCompile(`^(oci://)?https?(:/[^/]|:?///|//|;//)|^(https?|oci)://(https?|oci)://`)
)

// mistyped is the stop for an address that no tool can read, or nil. Any other scheme may be a plugin's.
func mistyped(address string) *unit.Stop {
	if brokenStart.MatchString(address) {
		return unit.Failed("its address does not start with one scheme and `://`")
	}
	scheme, _, found := strings.Cut(strings.ToLower(address), "://")
	if !found || scheme == "http" || scheme == "https" {
		return nil
	}
	if spelling.Distance(scheme, "https") == 1 || spelling.Distance(scheme, "http") == 1 {
		return unit.Failed("there is no scheme %q", scheme)
	}
	return nil
}
