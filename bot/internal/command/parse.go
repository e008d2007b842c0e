package command

import (
	"regexp"
	"strings"
)

// Command is one line of the form "/leadline VERB ARGUMENTS". Its verb may be unknown.
type Command struct {
	Verb      string
	Arguments string
}

// split returns the first word of the arguments, without backticks around it, and the rest.
func (c Command) split() (first, rest string) {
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
func Parse(body string) (commands []Command) {
	var scan scanner
	for line := range strings.Lines(body) {
		line = strings.TrimRight(line, " \t\r\n")
		if !scan.ownWords(line) || !commandLine.MatchString(line) {
			continue
		}
		command := Command{Verb: "help"}
		if words := strings.Fields(line); len(words) > 1 {
			command = Command{Verb: strings.ToLower(words[1]), Arguments: strings.Join(words[2:], " ")}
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

// ownWords reads the next line, and reports whether it lies outside quotes, code and HTML comments.
func (s *scanner) ownWords(line string) bool {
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
