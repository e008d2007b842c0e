package gatejob

import (
	"errors"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/leadline-bot/leadline/vcs"
)

const byteOrderMark = "\ufeff"

// Put returns a CI file with the job at its end, or in place of an earlier one. It changes no other line.
func Put(file, job string) (string, error) {
	newline := "\n"
	if strings.Contains(file, "\r\n") {
		newline = "\r\n"
	}
	body, marked := strings.CutPrefix(file, byteOrderMark)
	if body != "" && !strings.HasSuffix(body, "\n") {
		body += newline
	}
	lines, block := slices.Collect(strings.Lines(body)), strings.ReplaceAll(job, "\n", newline)
	from, to := place(lines)
	if from == to && from > 0 && strings.TrimSpace(lines[from-1]) != "" {
		block = newline + block
	}
	edited := strings.Join(slices.Replace(lines, from, to, block), "")
	if !differsOnlyByJob(body, edited, job) {
		return "", errors.New("its YAML is not a plain list of keys at the left margin")
	}
	if marked {
		edited = byteOrderMark + edited
	}
	return edited, nil
}

// place returns the lines that the job has, or the empty span where it goes.
func place(lines []string) (from, to int) {
	from = slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, vcs.GateJob+":") })
	if from < 0 {
		endsDocument := func(line string) bool { return strings.TrimRight(line, " \r\n") == "..." }
		if from = slices.IndexFunc(lines, endsDocument); from < 0 {
			from = len(lines)
		}
		return from, from
	}
	to = from + 1
	for i, line := range lines[from+1:] {
		switch {
		case strings.TrimSpace(line) == "", line[0] == '#':
		case line[0] == ' ':
			to = from + 2 + i
		default:
			return from, to
		}
	}
	return from, to
}

// differsOnlyByJob reads both texts as YAML, since an edit of lines cannot know all the forms that it has.
func differsOnlyByJob(before, after, job string) bool {
	old, _, oldErr := split(before)
	kept, added, newErr := split(after)
	_, wanted, jobErr := split(job)
	return errors.Join(oldErr, newErr, jobErr) == nil && slices.Equal(old, kept) && slices.Equal(added, wanted)
}

// split outlines the keys of a file that are not the job, and those that are.
func split(text string) (others, jobs []string, err error) {
	roots, err := documents(text)
	for i, root := range roots {
		last := i == len(roots)-1
		switch {
		case root.Kind == yaml.MappingNode:
			for pair := range slices.Chunk(root.Content, 2) {
				if entry := outline(pair[0]) + outline(pair[1]); last && pair[0].Value == vcs.GateJob {
					jobs = append(jobs, entry)
				} else {
					others = append(others, entry)
				}
			}
		case root.Tag != "!!null":
			others = append(others, outline(root))
		}
		if !last {
			others = append(others, "---")
		}
	}
	return others, jobs, err
}
