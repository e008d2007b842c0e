package yamledit

import (
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// FuzzEdit checks that any text is read back unchanged, that its fields lie on its lines,
// and that no edit of one panics.
func FuzzEdit(f *testing.F) {
	for _, seed := range []string{
		"", "a: 1\nb:\n- x\n- {c: [1, 2]}\n", "\ufeffa: &x {b: 1}\r\nc:\r\n  <<: *x\r\n",
		"a: |+\n  b: 1\n\n---\n? k\n: v",
		"{{- define \"x\" }}\na: {{ .b }}\n{{- if .c }}\n  - d: \"{{ \"e\" }}\"\n{{- end }}\n",
		"a: &a [*a]\n", "a: 'x\n  y'\rb: \u2028c", "? 0\n 0",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, file := range []*File{Parse(text), ParseTemplate(text)} {
			if file.Text() != text {
				t.Fatalf("read back as %q", file.Text())
			}
			for _, document := range file.Documents {
				document.Walk(func(n *Node) { editEveryWay(t, n) })
			}
		}
	})
}

func editEveryWay(t *testing.T, n *Node) {
	if n.Line() < 1 || n.EndLine() < n.Line() || n.EndLine() > n.File.Lines() || n.File.Node(n.Address()) != n {
		t.Fatalf("%q is on lines %d to %d, at %v", n.Key, n.Line(), n.EndLine(), n.Address())
	}
	for _, edit := range []func() (string, error){
		n.Delete, n.Quote,
		func() (string, error) { return n.Set(nil, "a\nb\n") },
		func() (string, error) { return n.Set(nil, map[string]any{"a": 1}) },
		func() (string, error) { return n.Set(object.Keys("new", "key"), 1) },
		func() (string, error) { return n.Append(nil, "x") },
		func() (string, error) { return n.Replace("a", "b") },
		func() (string, error) { return n.Move(n.Root(), object.Keys("new", "key")) },
	} {
		if _, err := edit(); err != nil && err != ErrShape {
			t.Fatal(err)
		}
	}
	for _, document := range n.Inside() {
		if n.alias == nil {
			document.Walk(func(inner *Node) { editEveryWay(t, inner) })
		}
	}
}
