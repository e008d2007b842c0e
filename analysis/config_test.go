package analysis_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/leadline-bot/leadline/analysis"
	"github.com/leadline-bot/leadline/config"
)

func TestABrokenConfigurationIsIgnoredOnlyForTheChangeThatRewritesIt(t *testing.T) {
	const none, sound, broken = "", "failOn: warning\n", "failon: warning\n"
	withConfig := func(content string) *analysis.Tree {
		dir := t.TempDir()
		if content != none {
			if err := os.WriteFile(filepath.Join(dir, config.RepoFile), []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		tree, err := analysis.Folder(dir)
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
		"deleted":                      {base: broken, head: none, target: broken, ignored: true},
	} {
		settings, ignored, err := analysis.ReadTargetConfig(
			withConfig(test.base), withConfig(test.head), withConfig(test.target), analysis.ParseConfig)
		_, refused := errors.AsType[*config.ParseError](err)
		if settings.FailOn != test.failOn || (ignored != nil) != test.ignored || refused != test.refused {
			t.Errorf("%s: failOn is %q, the ignored fault %v, and the error %v", name, settings.FailOn, ignored, err)
		}
	}
}
