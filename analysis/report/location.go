package report

import "strconv"

// pathAndLine gives "values.yaml:12", or the path alone for a whole file.
func pathAndLine(at Location) string {
	if at.StartLine > 0 {
		return at.Path + ":" + strconv.Itoa(at.StartLine)
	}
	return at.Path
}

// placeOf names a location in plain text.
func placeOf(at Location) string {
	if at.Side == Base {
		return pathAndLine(at) + " (removed)"
	}
	return pathAndLine(at)
}

// messageOnHead is a finding's message for a format that shows every location in head.
func messageOnHead(f Finding) string {
	if f.Location.Side == Base {
		return f.Message + " The cause is what this change removes from " + f.Location.Path +
			"; the line is counted as it was before."
	}
	return f.Message
}

// lineRange is a location's lines for a format that must have some.
func lineRange(at Location) (first, last int) {
	first = max(at.StartLine, 1)
	return first, max(at.EndLine, first)
}
