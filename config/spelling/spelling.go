// Package spelling answers "did you mean", for keys of the configuration, slash commands and names in manifests.
//
// The package serves leadline's own programs, and its names may change in any release.
package spelling

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the candidate that name is most likely a slip for: the same in another case,
// or one edit away, or two in a long name. It returns "" if there is none, or two are as near.
func Nearest(name string, candidates []string) string {
	allowed := 0
	switch {
	case len(name) >= 8:
		allowed = 2
	case len(name) >= 4:
		allowed = 1
	}
	best, bestDistance, tied := "", allowed+1, false
	for _, candidate := range candidates {
		if candidate == name || candidate == best {
			continue
		}
		switch distance := Distance(name, candidate); {
		case distance < bestDistance:
			best, bestDistance, tied = candidate, distance, false
		case distance == bestDistance:
			tied = true
		}
	}
	if tied {
		return ""
	}
	return best
}

// Closest returns the known word that is most like the given one, however unlike that is. known must not be empty.
func Closest[T ~string](word string, known []T) T {
	// The word can be any text that a stranger typed, and each comparison costs its length.
	const longest = 100
	word = word[:min(len(word), longest)]
	return slices.MinFunc(known, func(a, b T) int { return Distance(word, string(a)) - Distance(word, string(b)) })
}

// Distance counts the edits between two words, whatever their case. One pair of swapped letters is one edit.
func Distance(a, b string) int {
	a, b = strings.ToLower(a), strings.ToLower(b)
	distance := levenshtein.ComputeDistance(a, b)
	if distance == 2 && len(a) == len(b) {
		for i := range len(a) - 1 {
			if a[i] != b[i] {
				if a[i] == b[i+1] && a[i+1] == b[i] {
					return 1
				}
				break
			}
		}
	}
	return distance
}
