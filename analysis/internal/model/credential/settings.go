package credential

import (
	"cmp"
	"iter"
	"regexp"
	"strings"
)

// Setting is a key with the place of its value.
type Setting struct {
	Key        string
	Start, End int
}

// maxKey bounds the look back from a separator, which keeps a scan linear.
const maxKey = 80

// Settings yields each `key: value` and `key=value` of a text whose key is wanted. Where a value stands
// beside a name, as among a container's variables, that name is its key.
func Settings(text string, wanted func(key string) bool) iter.Seq[Setting] {
	return func(yield func(Setting) bool) {
		for i := 0; i < len(text); i++ {
			if (text[i] != ':' && text[i] != '=') || strings.HasPrefix(text[i:], "://") {
				continue
			}
			key, keyStart := keyBefore(text, i)
			if key == "value" {
				key = cmp.Or(nameBeside(text, keyStart, i), key)
			}
			if key == "" || !wanted(key) {
				continue
			}
			start, end := valueAfter(text, keyStart, i)
			if start < end && !yield(Setting{key, start, end}) {
				return
			}
			i = max(i, end-1)
		}
	}
}

func isKeyByte(b byte) bool { return isAlphanumeric(b) || b == '_' || b == '-' || b == '.' }

func isAlphanumeric(b byte) bool {
	return ('a' <= b && b <= 'z') || ('A' <= b && b <= 'Z') || ('0' <= b && b <= '9')
}

func keyBefore(text string, separator int) (key string, start int) {
	floor := max(separator-maxKey, 0)
	end := floor + len(strings.TrimRight(text[floor:separator], "\"'\\ \t"))
	for start = end; start > floor && isKeyByte(text[start-1]); {
		start--
	}
	return text[start:end], start
}

var (
	nameAbove = regexp.MustCompile(`\b(?:name|path)["']?: *["']?([\w./-]+)["']?(?:,\s*|[ \r]*\n *)["']?$`)
	nameBelow = regexp.MustCompile(`^[^\n]*?(?:,\s*|\n *)["']?name["']?: *["']?([\w./-]+)`)
)

func nameBeside(text string, keyStart, separator int) string {
	const reach = 200
	match := nameAbove.FindStringSubmatch(text[max(keyStart-reach, 0):keyStart])
	if match == nil {
		match = nameBelow.FindStringSubmatch(text[separator:min(separator+reach, len(text))])
	}
	if match == nil {
		return ""
	}
	return match[1]
}

var (
	blockHeader = regexp.MustCompile(`^[|>][-+\d]*\s*$`)
	// properties matches the anchor and the tag before a value.
	properties = regexp.MustCompile(`^(?:(?:&|!!?)[\w-]+ +)*`)
)

func valueAfter(text string, keyStart, separator int) (start, end int) {
	start = len(text) - len(strings.TrimLeft(text[separator+1:], " \t"))
	start += len(properties.FindString(text[start:min(start+maxKey, len(text))]))
	lead := text[max(keyStart-maxKey, 0):keyStart]
	lead = lead[strings.LastIndexByte(lead, '\n')+1:]
	ends := " \t\r\n,;&}\"'`"
	// A key that starts its line has the rest of the line, unless it is a flag.
	ownsLine := strings.Trim(lead, " \t-#") == "" && text[keyStart] != '-' && text[separator] == ':'
	switch rest := strings.TrimPrefix(text[start:], `\`); {
	case rest == "", rest[0] == '#':
		return start, start
	case rest[0] == '"' || rest[0] == '\'' || rest[0] == '`':
		start = len(text) - len(rest) + 1
		return start, start + quotedLength(rest[1:], rest[0])
	case rest[0] == '[' || rest[0] == '{':
		// What a list or a map holds is judged by itself, but braces around one word are a typo.
		if inside := strings.IndexAny(rest[1:], ":,[]{}\n"); inside > 0 && rest[0] == '{' && rest[1+inside] == '}' {
			return start + 1, start + 1 + inside
		}
		return start, start
	case strings.HasPrefix(rest, "${"):
		return start, start
	case ownsLine:
		ends = "\r\n"
	case strings.HasSuffix(lead, ";"):
		// A part of a connection string can hold spaces.
		ends = "\r\n;\"'`"
	}
	value := text[start:]
	if length := strings.IndexAny(value, ends); length >= 0 {
		value = value[:length]
	}
	value, _, _ = strings.Cut(value, " #")
	if ownsLine && blockHeader.MatchString(value) {
		return block(text, start, len(lead))
	}
	return start, start + len(strings.TrimRight(value, " \t"))
}

func quotedLength(text string, quote byte) int {
	for i := 0; i < len(text); i++ {
		switch {
		case text[i] == quote, text[i] == '\n', text[i] == '\r':
			return len(strings.TrimSuffix(text[:i], `\`))
		case text[i] == '\\' && quote == '"' && !strings.HasPrefix(text[i:], `\",`) &&
			!strings.HasPrefix(text[i:], `\"}`):
			i++
		}
	}
	return len(text)
}

// block returns the lines after a header that are indented further than its key.
func block(text string, header, margin int) (start, end int) {
	_, rest, _ := strings.Cut(text[header:], "\n")
	start = len(text) - len(strings.TrimLeft(rest, " \r\n"))
	end, offset := start, len(text)-len(rest)
	for line := range strings.Lines(rest) {
		if content := strings.TrimRight(line, " \r\n"); content != "" {
			if len(content)-len(strings.TrimLeft(content, " ")) <= margin {
				break
			}
			end = offset + len(content)
		}
		offset += len(line)
	}
	return start, end
}
