package unit

import (
	"math"
	"slices"
	"strconv"
)

// Helm is the major version of Helm that renders a chart. The zero value is the same as an assumed Helm 3.
type Helm struct {
	Major int `json:",omitempty"`
	// Known is set when git or the configuration shows it.
	Known bool `json:",omitempty"`
}

// ConfiguredHelm is the Helm that the configuration names, which is 0 if it names none.
func ConfiguredHelm(major int) Helm { return Helm{Major: major, Known: major != 0} }

// Minor is a controller's version without its patch number, in a form that can be compared.
type Minor int

// Latest is newer than any version.
const Latest Minor = math.MaxInt32

// MinorOf makes a Minor of the two numbers of a version.
func MinorOf(major, minor int) Minor { return Minor(1000*major + minor) }

// ParseMinor is MinorOf for numbers that a pattern has matched. Anything else, such as "x", gives Latest.
func ParseMinor(major, minor string) Minor {
	first, firstErr := strconv.ParseUint(major, 10, 8)
	second, secondErr := strconv.ParseUint(minor, 10, 8)
	if firstErr != nil || secondErr != nil {
		return Latest
	}
	return MinorOf(int(first), int(second))
}

// Installation is what the repository shows of the controller that it installs.
type Installation struct {
	// Versions lists those that it could run. It is empty when git shows none.
	Versions []Minor
	// Switches lists the feature gates that are turned on.
	Switches []string
}

// Since reports whether the controller is at least of a version. Where git does not settle that, it is taken to be.
func (i Installation) Since(version Minor) (is, known bool) {
	if len(i.Versions) == 0 {
		return true, false
	}
	if slices.Max(i.Versions) < version {
		return false, true
	}
	return true, slices.Min(i.Versions) >= version && slices.Min(i.Versions) != Latest
}

// Helm is the configured Helm, or else that of a controller which has had Helm 4 since a version.
func (i Installation) Helm(configured int, since Minor) Helm {
	if configured != 0 {
		return ConfiguredHelm(configured)
	}
	is, known := i.Since(since)
	if is {
		return Helm{Major: 4, Known: known}
	}
	return Helm{Major: 3, Known: known}
}
