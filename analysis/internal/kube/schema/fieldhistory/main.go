// Fieldhistory prints the fields of Kubernetes' stable APIs that some releases have and others lack.
// It reads one version of the k8s.io/api module for each release.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
)

// span is the first and the last release that has something.
type span struct{ first, last int }

func main() {
	oldest := flag.Int("oldest", 0, "the oldest minor version")
	newest := flag.Int("newest", 0, "the newest minor version")
	output := flag.String("o", "", "the file to write")
	flag.Parse()

	spans := map[string]span{}
	for minor := *oldest; minor <= *newest; minor++ {
		names, err := namesIn(minor)
		if err != nil {
			log.Fatalf("reading release 1.%d: %v", minor, err)
		}
		for _, name := range names {
			first := minor
			if known, seen := spans[name]; seen {
				first = known.first
			}
			spans[name] = span{first, minor}
		}
	}
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(spans)) {
		owner, _, isField := strings.Cut(name, " ")
		if isField && spans[name] != spans[owner] && !strings.HasSuffix(owner, "Status") {
			fmt.Fprintln(&text, name, spans[name].first, spans[name].last)
		}
	}
	if err := os.WriteFile(*output, []byte(text.String()), 0o644); err != nil {
		log.Fatal(err)
	}
}

// namesIn lists a release's structs as "core/v1.Pod", and their fields as "core/v1.Pod spec".
func namesIn(minor int) ([]string, error) {
	download := exec.Command("go", "mod", "download", "-json", fmt.Sprintf("k8s.io/api@v0.%d.0", minor))
	download.Dir = os.TempDir()
	answer, err := download.Output()
	if err != nil {
		return nil, fmt.Errorf("%w: %s", err, answer)
	}
	var module struct{ Dir string }
	if err := json.Unmarshal(answer, &module); err != nil {
		return nil, err
	}
	files, err := filepath.Glob(filepath.Join(module.Dir, "*", "v[12]", "types*.go"))
	if err != nil {
		return nil, err
	}
	var names []string
	for _, file := range files {
		parsed, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		var owner string
		for node := range ast.Preorder(parsed) {
			switch node := node.(type) {
			case *ast.TypeSpec:
				owner = filepath.ToSlash(filepath.Dir(file[len(module.Dir)+1:])) + "." + node.Name.Name
				names = append(names, owner)
			case *ast.Field:
				if key := jsonKey(node); key != "" {
					names = append(names, owner+" "+key)
				}
			}
		}
	}
	return names, nil
}

func jsonKey(field *ast.Field) string {
	if field.Tag == nil {
		return ""
	}
	key, _, _ := strings.Cut(reflect.StructTag(strings.Trim(field.Tag.Value, "`")).Get("json"), ",")
	return key
}
