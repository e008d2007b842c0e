package report

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// File says what a review would make of an edit of one file. An unrelated one has a reason too.
type File struct {
	Coverage
	// Units lists those that read it, or would if they rendered.
	Units []Reader `json:"units,omitempty"`
	// Notes says why other units do not read it.
	Notes []string `json:"notes,omitempty"`
}

// Reader is a unit that reads a file.
type Reader struct {
	Unit
	// Step is what would let it render, if it did not.
	Step string `json:"step,omitempty"`
}

// Asked is a path that someone asked about.
type Asked struct {
	// Path starts at the top of the repository.
	Path string `json:"path"`
	// Absent says why the revision has nothing there. Otherwise, the answer is among the rendering's files.
	Absent string `json:"absent,omitempty"`
	// Note says what else sets the path apart.
	Note string `json:"note,omitempty"`
}

func (r *Rendering) writeAnswer(out *strings.Builder, asked Asked) {
	files := slices.DeleteFunc(slices.Clone(r.Files), func(file File) bool {
		return asked.Path != "." && !strings.HasPrefix(file.Path+"/", asked.Path+"/")
	})
	switch {
	case asked.Absent != "":
		fmt.Fprintf(out, "%s: %s\n", printable(asked.Path), printable(asked.Absent))
	case len(files) == 1 && files[0].Path == asked.Path:
		writeFile(out, files[0])
	default:
		fmt.Fprintf(out, "%s: a folder of %s\n", printable(asked.Path), count(len(files), "file"))
		writeFiles(out, files)
	}
	if asked.Note != "" {
		fmt.Fprintf(out, "  %s\n", printable(asked.Note))
	}
}

func writeFile(out *strings.Builder, file File) {
	fmt.Fprintf(out, "%s: %s\n", printable(file.Path), file.Status)
	for _, sentence := range file.why() {
		fmt.Fprintf(out, "  %s\n", printable(sentence))
	}
	for _, u := range file.Units {
		fmt.Fprintf(out, "  unit %s in cluster %s: %s\n", printable(u.ID), printable(u.Cluster), u.Status)
		if u.Status != StatusRendered {
			fmt.Fprintf(out, "      %s\n      %s\n", printable(u.Reason), printable(u.Step))
		}
	}
}

func (f File) why() []string {
	return slices.DeleteFunc(append(slices.Clone(f.Notes), f.Reason), func(text string) bool { return text == "" })
}

func (f File) answer() string {
	return strings.TrimSuffix(string(f.Status)+": "+strings.Join(f.why(), " "), ": ")
}

func (f File) unitIDs() []string { return each(f.Units, func(u Reader) string { return u.ID }) }

// writeFiles lists files under each answer, those that are not checked in full first.
func writeFiles(out *strings.Builder, files []File) {
	order := []CoverageStatus{CoverageUnchecked, CoveragePartial, CoverageChecked, CoverageUnrelated}
	folded, sorted := foldedFolders(files), slices.Clone(files)
	slices.SortStableFunc(sorted, func(a, b File) int {
		return slices.Index(order, a.Status) - slices.Index(order, b.Status)
	})
	for _, group := range groupBy(sorted, File.answer) {
		fmt.Fprintf(out, "  %s\n", printable(group[0].answer()))
		for _, same := range groupBy(group, func(file File) string { return folded[file.Path] }) {
			line := folded[same[0].Path]
			if line != same[0].Path {
				line += " (" + count(len(same), "file") + ")"
			}
			if ids := same[0].unitIDs(); len(ids) > mostReaders {
				line += "  in " + strings.Join(ids[:mostReaders], ", ")
				line += " and " + count(len(ids)-mostReaders, "more unit")
			} else if len(ids) > 0 {
				line += "  in " + strings.Join(ids, ", ")
			}
			fmt.Fprintf(out, "      %s\n", printable(line))
		}
	}
}

const (
	// mostReaders is how many units a line of the list names.
	mostReaders = 3
	// fewestFolded is how many files it takes for a folder to stand for them.
	fewestFolded = 4
)

// foldedFolders gives for each file what stands for it: the outermost folder in which all files have one answer and
// the same units, or else its own path. A file that is not checked in full always stands for itself.
func foldedFolders(files []File) map[string]string {
	type folder struct {
		key   string
		files int
		mixed bool
	}
	folders := map[string]folder{}
	for _, file := range files {
		key := fmt.Sprint(file.answer(), file.unitIDs())
		for dir := path.Dir(file.Path); dir != "." && dir != "/"; dir = path.Dir(dir) {
			was := folders[dir]
			folders[dir] = folder{key, was.files + 1, was.mixed || file.Gap() || (was.files > 0 && was.key != key)}
		}
	}
	folded := map[string]string{}
	for _, file := range files {
		folded[file.Path] = file.Path
		for dir := path.Dir(file.Path); dir != "." && dir != "/" && !folders[dir].mixed; dir = path.Dir(dir) {
			if folders[dir].files >= fewestFolded {
				folded[file.Path] = dir + "/"
			}
		}
	}
	return folded
}
