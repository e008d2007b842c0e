// Package find looks for an item in a slice.
package find

// First returns the first item that matches, or the zero value if none does.
func First[T any](items []T, matches func(T) bool) (none T) {
	for _, item := range items {
		if matches(item) {
			return item
		}
	}
	return none
}
