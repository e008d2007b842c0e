package report

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"sigs.k8s.io/yaml"
)

// Rendering is every unit of one revision, with its objects.
type Rendering struct {
	Units []RenderedUnit `json:"units"`
	// Asked lists the paths that were asked about, if any, and Files the files that are accounted for.
	Asked []Asked `json:"asked,omitempty"`
	Files []File  `json:"files,omitempty"`
}

// RenderedUnit is a unit with its objects.
type RenderedUnit struct {
	Unit
	Objects []json.RawMessage `json:"objects"`
	// Notes says what the render left out or could not know.
	Notes []string `json:"notes,omitempty"`
}

// WriteJSON writes the rendering as one JSON document.
func (r *Rendering) WriteJSON(w io.Writer) error { return writeIndented(w, r) }

// WriteYAML writes the objects as a stream, each unit's under a comment that says what it is and why.
func (r *Rendering) WriteYAML(w io.Writer) error {
	var out strings.Builder
	for _, u := range r.Units {
		about := fmt.Sprintf("Unit: %s\nCluster: %s\nPath: %s\nWhy: %s\nStatus: %s",
			u.ID, u.Cluster, u.Path, u.Evidence, u.Status)
		if u.Reason != "" {
			about += ": " + u.Reason
		}
		out.WriteString("---\n")
		for line := range strings.SplitSeq(strings.Join(append([]string{about}, u.Notes...), "\nNote: "), "\n") {
			out.WriteString("# " + printable(line) + "\n")
		}
		for i, content := range u.Objects {
			text, err := yaml.JSONToYAML(content)
			if err != nil {
				return err
			}
			if i > 0 {
				out.WriteString("---\n")
			}
			out.Write(text)
		}
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// WriteUnits writes one line for each unit, under its cluster, and no objects. It then accounts for the files.
func (r *Rendering) WriteUnits(w io.Writer) error {
	var out strings.Builder
	for _, units := range groupBy(r.Units, func(u RenderedUnit) string { return u.Cluster }) {
		fmt.Fprintf(&out, "%s: %s\n", printable(units[0].Cluster), count(len(units), "unit"))
		for _, u := range units {
			outcome := count(len(u.Objects), "object")
			if u.Status != StatusRendered {
				outcome = string(u.Status) + ": " + u.Reason
			}
			fmt.Fprintf(&out, "  %s  %s\n      %s: %s\n",
				printable(u.ID), printable(outcome), printable(u.Path), printable(u.Evidence))
		}
	}
	for _, asked := range r.Asked {
		r.writeAnswer(&out, asked)
	}
	if len(r.Asked) == 0 && len(r.Files) > 0 {
		fmt.Fprintf(&out, "\n%s, by what a review makes of an edit:\n", count(len(r.Files), "file"))
		writeFiles(&out, r.Files)
		out.WriteString("Any other path is not in this revision, or git ignores it. Name a path for more.\n")
	}
	_, err := io.WriteString(w, out.String())
	return err
}
