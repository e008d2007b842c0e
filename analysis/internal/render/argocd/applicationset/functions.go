package applicationset

import (
	"errors"
	"maps"
	"regexp"
	"strings"
	"sync"
	"text/template"
	"time"

	"github.com/Masterminds/sprig/v3"
	"sigs.k8s.io/yaml"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// functions is Sprig without what reads the machine, and with Argo CD's additions.
// The random and clock functions give fixed answers, so that they never show as a change.
var functions = sync.OnceValue(func() template.FuncMap {
	all := sprig.TxtFuncMap()
	for _, name := range []string{"env", "expandenv", "getHostByName"} {
		delete(all, name)
	}
	for _, name := range []string{"randAlpha", "randAlphaNum", "randAscii", "randNumeric", "randBytes", "uuidv4"} {
		all[name] = func(...any) string { return object.RandomText }
	}
	maps.Copy(all, template.FuncMap{
		"randInt":       func(least, _ int) int { return least },
		"now":           func() time.Time { return time.Unix(0, 0).UTC() },
		"normalize":     normalize,
		"slugify":       slugify,
		"toYaml":        toYAML,
		"fromYaml":      fromYAML[map[string]any],
		"fromYamlArray": fromYAML[[]any],
	})
	return all
})

const (
	maxNameLength     = 253
	defaultSlugLength = 50
)

var (
	notInName  = regexp.MustCompile(`[^a-z0-9.-]`)
	separators = regexp.MustCompile(`[.-]+`)
)

// normalize makes a DNS name of any text.
func normalize(text string) string {
	name := notInName.ReplaceAllString(strings.ToLower(text), "-")
	return strings.Trim(name[:min(len(name), maxNameLength)], "-.")
}

// slugify takes an optional length, then optionally whether to cut between words, then the text.
func slugify(arguments ...any) (string, error) {
	text, length, wholeWords := "", defaultSlugLength, true
	for i, argument := range arguments {
		fits := true
		switch i {
		case len(arguments) - 1:
			text, fits = argument.(string)
		case 0:
			length, fits = argument.(int)
		case 1:
			wholeWords, fits = argument.(bool)
		}
		if !fits {
			return "", errors.New("it takes a length, a boolean and text")
		}
	}
	slug := separators.ReplaceAllString(normalize(text), "-")
	if length <= 0 || len(slug) <= length {
		return slug, nil
	}
	if boundary := strings.LastIndexByte(slug[:length+1], '-'); wholeWords && boundary >= 0 {
		return slug[:boundary], nil
	}
	return strings.TrimRight(slug[:length], "-"), nil
}

func toYAML(value any) (string, error) {
	text, err := yaml.Marshal(value)
	return strings.TrimSuffix(string(text), "\n"), err
}

func fromYAML[T any](text string) (value T, err error) {
	err = yaml.Unmarshal([]byte(text), &value)
	return value, err
}
