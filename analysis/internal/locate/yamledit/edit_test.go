package yamledit

import (
	"errors"
	"strconv"
	"strings"
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// steps reads a path such as "a/0/b".
func steps(text string) object.Path {
	var path object.Path
	for part := range strings.SplitSeq(text, "/") {
		if index, err := strconv.Atoi(part); err == nil {
			path = path.Join(object.Step{Item: true, Index: index})
		} else {
			path = path.Child(part)
		}
	}
	return path
}

type change func(root *Node) (string, error)

func field(root *Node, path string) *Node {
	node, _ := root.Find(steps(path))
	return node
}

func set(path string, value any) change {
	return func(root *Node) (string, error) { return root.Set(steps(path), value) }
}

func add(path string, value any) change {
	return func(root *Node) (string, error) { return root.Append(steps(path), value) }
}

func remove(path string) change {
	return func(root *Node) (string, error) { return field(root, path).Delete() }
}

func move(from, to string) change {
	return func(root *Node) (string, error) { return field(root, from).Move(root, steps(to)) }
}

func quote(path string) change {
	return func(root *Node) (string, error) { return field(root, path).Quote() }
}

func inside(path string, then change) change {
	return func(root *Node) (string, error) { return then(field(root, path).Inside()[0]) }
}

func TestEdits(t *testing.T) {
	for _, test := range []struct {
		name, before string
		change       change
		want         string
	}{
		{"keeps a comment", "a:   tcp  # why\nb: 1\n", set("a", "TCP"), "a:   TCP  # why\nb: 1\n"},
		{"writes lines as a block", "a:\n  b: 1\n", set("a/c", "d:\n  e: 1\n"),
			"a:\n  b: 1\n  c: |\n    d:\n      e: 1\n"},
		{"keeps single quotes", "a: 'x'\n", set("a", "it's"), "a: 'it''s'\n"},
		{"quotes a number", "a: 30\n", set("a", "30"), "a: \"30\"\n"},
		{"quotes an old boolean", "a: x\n", set("a", "on"), "a: \"on\"\n"},
		{"unquotes a number", "a: \"30\"\n", set("a", 30), "a: 30\n"},
		{"keeps an anchor", "a: &port 80\nb: *port\n", set("a", 81), "a: &port 81\nb: *port\n"},
		{"keeps line endings", "a:\r\n  b: 1\r\n", set("a/c/d", true), "a:\r\n  b: 1\r\n  c:\r\n    d: true\r\n"},
		{"keeps a byte order mark", "\ufeffa: 1\n", set("a", 2), "\ufeffa: 2\n"},
		{"adds no final line break", "a: 1", set("a", 2), "a: 2"},
		{"ends a last line to add another", "a: 1", set("b", 2), "a: 1\nb: 2\n"},
		{"counts characters, not bytes", "{é: ü, b: 1}\n", set("b", 2), "{é: ü, b: 2}\n"},
		{"stays in flow style", "a: {b: 1}\n", set("a/c", []string{"x"}), "a: {b: 1, c: [x]}\n"},
		{"stays JSON", "{\n  \"a\": 1\n}\n", set("b", "x"), "{\n  \"a\": 1,\n  \"b\": \"x\"\n}\n"},
		{"fills an empty map", "a: {} # none\n", set("a/b", 1), "a: # none\n  b: 1\n"},
		{"rewrites a block string", "a: |\n    x\n    y\nb: 1\n", set("a", "x\nz\n"), "a: |\n    x\n    z\nb: 1\n"},
		{
			"edits inside a block string",
			"a: |\n  b: 1\n  c: 2\n",
			inside("a", set("b", "1")),
			"a: |\n  b: \"1\"\n  c: 2\n",
		},
		{
			"appends level with the key",
			"a:\n- x\nb: 1\n",
			add("a", map[string]any{"k": 1, "l": 2}),
			"a:\n- x\n- k: 1\n  l: 2\nb: 1\n",
		},
		{"appends in the same quotes", "a: ['x']\n", add("a", "z"), "a: ['x', 'z']\n"},
		{"makes a list", "a: 1\n", add("b", "x"), "a: 1\nb:\n  - x\n"},
		{"deletes a field", "a:\n  b: 1\n# about c\nc: 2\n", remove("a"), "# about c\nc: 2\n"},
		{"deletes an item's first field", "- a: 1\n  b: 2\n", remove("0/a"), "- b: 2\n"},
		{"leaves an empty map", "a:\n  b: 1\n", remove("a/b"), "a: {}\n"},
		{"deletes between brackets", "a: [x, z]\n", remove("a/0"), "a: [z]\n"},
		{"renames", "'a': 1 # why\n", move("a", "b"), "'b': 1 # why\n"},
		{"nests a key", "a.b: x # why\nc: 1\n", move("a.b", "a/b"), "a:\n  b: x # why\nc: 1\n"},
		{
			"moves into a map",
			"a:\n    b: 1\nc:\n  - 'x' # why\n",
			move("c", "a/c"),
			"a:\n    b: 1\n    c:\n      - 'x' # why\n",
		},
		{
			"keeps a comment out of a block string",
			"a: |\n  x\nl:\n  - {} # why\n",
			move("a", "l/0/a"),
			"l:\n  - # why\n    a: |\n      x\n",
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			if got, err := test.change(Parse(test.before).Documents[0]); got != test.want || err != nil {
				t.Errorf("got %q, %v\nwant %q", got, err, test.want)
			}
		})
	}
}

func TestEditsOfTemplates(t *testing.T) {
	for _, test := range []struct {
		name, before string
		change       change
		want         string
	}{
		{
			"sets inside a range",
			"a:\n  {{- range .x }}\n  - p: tcp\n  {{- end }}\n",
			set("a/0/p", "TCP"),
			"a:\n  {{- range .x }}\n  - p: TCP\n  {{- end }}\n",
		},
		{
			"adds outside a condition",
			"a: 1\n{{- if .x }}\nb: 2\n{{- end }}\n",
			set("c", 3),
			"a: 1\nc: 3\n{{- if .x }}\nb: 2\n{{- end }}\n",
		},
		{
			"adds above an include",
			"a:\n  {{- include \"l\" . | nindent 2 }}\n",
			set("a/b", 1),
			"a:\n  b: 1\n  {{- include \"l\" . | nindent 2 }}\n",
		},
		{"quotes an action", "a: {{ .x }}\n", quote("a"), "a: {{ .x | quote }}\n"},
		{"quotes text with actions", "a: {{ .x }}.{{ .y }}\n", quote("a"), "a: \"{{ .x }}.{{ .y }}\"\n"},
	} {
		t.Run(test.name, func(t *testing.T) {
			if got, err := test.change(ParseTemplate(test.before).Documents[0]); got != test.want || err != nil {
				t.Errorf("got %q, %v\nwant %q", got, err, test.want)
			}
		})
	}
}

func TestEditsThatDoNotFitAreRefused(t *testing.T) {
	for name, change := range map[string]change{
		"a key under a scalar":   set("a/b", 1),
		"an item in a map":       add("m", 1),
		"a missing item":         set("l/3/x", 1),
		"a move onto a value":    move("a", "m/k"),
		"a move into itself":     move("m", "m/k2/m"),
		"quotes round a literal": quote("a"),
	} {
		if _, err := change(Parse("a: 1\nm: {k: 1}\nl: [x]\n").Documents[0]); !errors.Is(err, ErrShape) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAMergedKeyIsFoundAtItsAnchor(t *testing.T) {
	root := Parse("base: &b\n  port: 80\n  host: x\nuse:\n  <<: *b\n  host: y\n").Documents[0]
	if port, host := root.Get("use", "port").Line(), root.Get("use", "host").Line(); port != 2 || host != 6 {
		t.Errorf("port is on line %d and host on %d", port, host)
	}
}

func TestGetFindsTheEntryThatWins(t *testing.T) {
	const anchors = "a: &a {k: first}\nb: &b {k: second}\n"
	for use, want := range map[string]string{
		"{k: early, k: late}":   "late",
		"{k: own, <<: *a}":      "own",
		"{<<: [*a, *b]}":        "first",
		"{<<: *a, <<: *b}":      "second",
		"&use {<<: *use, j: 1}": "",
	} {
		if got := Parse(anchors + "use: " + use).Documents[0].Get("use", "k").Str(); got != want {
			t.Errorf("%s: got %q, want %q", use, got, want)
		}
	}
}
