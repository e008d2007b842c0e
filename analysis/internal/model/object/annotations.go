package object

import "strings"

// Listed reads an annotation that holds a list with commas.
func (o *Object) Listed(annotation string) []string {
	var words []string
	for word := range strings.SplitSeq(o.Annotation(annotation), ",") {
		if word = strings.TrimSpace(word); word != "" {
			words = append(words, word)
		}
	}
	return words
}
