// Package command finds slash commands in a comment.
package command

import (
	"regexp"
	"strings"
)

// Verb is what a command asks for.
type Verb string

// The verbs.
const (
	Help     Verb = "help"
	Explain  Verb = "explain"
	Diff     Verb = "diff"
	Review   Verb = "review"
	Accept   Verb = "accept"
	Unaccept Verb = "unaccept"
	Override Verb = "override"
	Fix      Verb = "fix"
)

// Verbs lists the known verbs.
var Verbs = []Verb{Help, Explain, Diff, Review, Accept, Unaccept, Override, Fix}

// Command is one line of the form "/leadline VERB ARGUMENTS". Its verb may be unknown.
type Command struct {
	Verb      Verb
	Arguments string
}

// Split returns the first word of the arguments, without backticks around it, and the rest.
func (c Command) Split() (first, rest string) {
	first, rest, _ = strings.Cut(c.Arguments, " ")
	return strings.Trim(first, "`"), rest
}

var (
	commandLine = regexp.MustCompile(`(?i)^ {0,3}/leadline(\s|$)`)
	fenceLine   = regexp.MustCompile("^[ \t]*(?:(?:[-*+]|\\d+[.)])[ \t]+)?(`{3,}|~{3,}|>>>)(.*)$")
	htmlBlock   = regexp.MustCompile(`(?i)<(!--|pre|code|blockquote)(?:\b|\s|$)`)
	codeSpan    = regexp.MustCompile("`[^`]*`")
)

// Parse returns a comment's commands. A command has a line of its own, outside quotes and code.
func Parse(body string) []Command {
	var commands []Command
	var scan scanner
	for line := range strings.Lines(body) {
		line = strings.TrimRight(line, " \t\r\n")
		if !scan.speaks(line) || !commandLine.MatchString(line) {
			continue
		}
		command := Command{Verb: Help}
		if words := strings.Fields(line); len(words) > 1 {
			command = Command{Verb: Verb(strings.ToLower(words[1])), Arguments: strings.Join(words[2:], " ")}
		}
		commands = append(commands, command)
	}
	return commands
}

// scanner follows a comment line by line, to tell the writer's own words from what they cite.
type scanner struct {
	fence, htmlEnd string
	quoted         bool
}

func (s *scanner) speaks(line string) bool {
	fence := fenceLine.FindStringSubmatch(line)
	switch {
	case s.fence != "":
		if fence != nil && strings.HasPrefix(fence[1], s.fence) && strings.TrimSpace(line) == fence[1] {
			s.fence = ""
		}
	case s.htmlEnd != "":
		if strings.Contains(strings.ToLower(line), s.htmlEnd) {
			s.htmlEnd = ""
		}
	case fence != nil && !strings.Contains(fence[2], "`") && (fence[1] != ">>>" || fence[2] == ""):
		s.fence, s.quoted = fence[1], false
	case line == "":
		s.quoted = false
	case s.quoted || strings.HasPrefix(strings.TrimSpace(line), ">"):
		// A quote runs on until a blank line, with or without its mark.
		s.quoted = true
	default:
		s.htmlEnd = unclosedHTML(line)
		return true
	}
	return false
}

// unclosedHTML returns what would close an element that the line leaves open, or "".
func unclosedHTML(line string) string {
	line = strings.ToLower(codeSpan.ReplaceAllString(line, ""))
	for _, match := range htmlBlock.FindAllStringSubmatchIndex(line, -1) {
		end := "</" + line[match[2]:match[3]]
		if end == "</!--" {
			end = "-->"
		}
		if !strings.Contains(line[match[3]:], end) {
			return end
		}
	}
	return ""
}
