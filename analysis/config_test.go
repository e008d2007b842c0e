package analysis_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/leadline-bot/leadline/analysis"
	"github.com/leadline-bot/leadline/analysis/report"
	"github.com/leadline-bot/leadline/config"
)

func TestABrokenConfigurationIsIgnoredOnlyForTheChangeThatRewritesIt(t *testing.T) {
	const none, sound, broken = "", "failOn: warning\n", "failon: warning\n"
	// This text stands for a file that exists and is empty.
	const empty = "empty"
	oversized := sound + strings.Repeat("#", 100)
	withConfig := func(content string) *analysis.Tree {
		dir := t.TempDir()
		if content != none {
			text := []byte(strings.TrimPrefix(content, empty))
			if err := os.WriteFile(filepath.Join(dir, config.RepoFile), text, 0o600); err != nil {
				t.Fatal(err)
			}
		}
		tree, err := analysis.Folder(dir, analysis.WithLimits(config.Limits{FileSize: 100}))
		if err != nil {
			t.Fatal(err)
		}
		return tree
	}
	for name, test := range map[string]struct {
		base, head, target string
		failOn             config.Level
		ignored, refused   bool
	}{
		"no file":                      {base: none, head: sound, target: none},
		"the target's holds":           {base: none, head: broken, target: sound, failOn: config.Warning},
		"mended on the target":         {base: broken, head: broken, target: sound, failOn: config.Warning},
		"left broken":                  {base: broken, head: broken, target: broken, refused: true},
		"started before it broke":      {base: sound, head: sound, target: broken, refused: true},
		"started before there was one": {base: none, head: none, target: broken, refused: true},
		"broken in the same way":       {base: sound, head: broken, target: broken, refused: true},
		"mended":                       {base: broken, head: sound, target: broken, ignored: true},
		"made too large":               {base: broken, head: oversized, target: broken, refused: true},
		"left too large":               {base: oversized, head: oversized, target: oversized, refused: true},
		"too large, and emptied":       {base: oversized, head: empty, target: oversized, ignored: true},
		"deleted":                      {base: broken, head: none, target: broken, ignored: true},
	} {
		settings, ignored, err := analysis.ReadTargetConfig(
			withConfig(test.base), withConfig(test.head), withConfig(test.target), analysis.ParseConfig)
		_, refused := errors.AsType[*analysis.ConfigError](err)
		if settings.FailOn != test.failOn || (ignored != nil) != test.ignored || refused != test.refused {
			t.Errorf("%s: failOn is %q, the ignored fault %v, and the error %v", name, settings.FailOn, ignored, err)
		}
	}
}

func TestAConfigurationThatCannotBeUsedBlocksTheChangeThatWritesIt(t *testing.T) {
	for name, write := range map[string]func(file string) error{
		"too large": func(file string) error {
			return os.WriteFile(file, []byte(strings.Repeat("#", 101)), 0o600)
		},
		"a link that leads outside": func(file string) error { return os.Symlink("../elsewhere.yaml", file) },
	} {
		limits, dir := config.Limits{FileSize: 100}, t.TempDir()
		must(t, write(filepath.Join(dir, config.RepoFile)))
		base, err := analysis.Folder(t.TempDir())
		must(t, err)
		head, err := analysis.Folder(dir, analysis.WithLimits(limits))
		must(t, err)
		result, err := analysis.Review(t.Context(), base, head, analysis.Options{Limits: limits})
		must(t, err)
		if result.Verdict != report.Fail || len(result.Findings) != 1 || result.Findings[0].Rule != "config-invalid" {
			t.Errorf("%s: the verdict is %s, with %+v", name, result.Verdict, result.Findings)
		}
	}
}
