package kustomize

import (
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// maxTrials is how many builds may be spent on finding the item that a build fails at.
const maxTrials = 40

// faultInManifests finds the line of a file that does not parse. The library's messages count lines per document.
// It refuses a key written twice only when it prints the object, which is what printing says.
func (b *build) faultInManifests(printing bool) *unit.Stop {
	for _, file := range b.manifests {
		content, err := file.files.ReadFile(file.path)
		if err != nil {
			return unit.StopFor(err)
		}
		documents, err := object.Documents(content)
		for _, d := range documents {
			if err == nil && printing && len(d.Duplicates) > 0 {
				twice := d.Duplicates[0]
				err = &object.DecodeError{Line: twice.Line, Err: fmt.Errorf(
					"the key %s is written twice, first on line %d, which Kustomize refuses", twice.Path, twice.FirstLine)}
			}
		}
		if err != nil {
			return unit.StopInFile(file.source, file.String(), err)
		}
	}
	return nil
}

// explain turns the library's error into a stop at the line that causes it.
func (b *build) explain(root *kustomization, err error) *unit.Stop {
	if strings.Contains(err.Error(), "already defined at line") {
		if stop := b.faultInManifests(true); stop != nil {
			return stop
		}
	}
	if stop := b.namelessDocument(err); stop != nil {
		return stop
	}
	k, at, found := b.culprit(root, err)
	if !found {
		return k.faultAt(0, b.plainStop(err))
	}
	return b.faultOfItem(k, at, err)
}

func (b *build) faultOfItem(k *kustomization, at item, err error) *unit.Stop {
	stop := b.plainStop(err)
	if file := k.targets[at]; file != "" && (k.file == "" || strings.HasPrefix(at.list, "patches")) {
		stop.Reason = file + ": " + stop.Reason
		if k.file == "" {
			stop.File = file
		}
	}
	return k.fault(at, stop)
}

// namelessDocument finds a resource that the library refuses for having no kind or no name.
func (b *build) namelessDocument(err error) *unit.Stop {
	if !strings.Contains(err.Error(), "accumulating resources from") {
		return nil
	}
	for _, input := range b.documents {
		documents, _ := object.Documents(input.text)
		if len(documents) != 1 {
			continue
		}
		content, lacks := object.WrapJSON(documents[0].JSON), "kind"
		if kind := content.Get("kind").Str(); kind != "" {
			lacks = "metadata.name"
			if strings.HasSuffix(kind, "List") || content.Get("metadata", "name").Scalar() != "" {
				continue
			}
		} else if content.IsMap() && len(content.Map()) == 0 {
			continue
		}
		fault := &object.DecodeError{Line: input.origin.Line, Err: errors.New("the document has no " + lacks)}
		return unit.StopInFile(unit.Source{Kind: kindOf(input.origin)}, input.origin.Path, fault)
	}
	return nil
}

var folderInError = regexp.MustCompile(`recursed accumulation of path '([^']*)'`)

// culprit finds the kustomization that an error comes from, and the item without which the error is another.
func (b *build) culprit(root *kustomization, err error) (k *kustomization, at item, found bool) {
	k = root
	for _, match := range folderInError.FindAllStringSubmatch(err.Error(), -1) {
		if dir, known := b.view.locate(match[1]); known && b.byDir[dir] != nil {
			k = b.byDir[dir]
		}
	}
	suspects := k.suspects()
	if strings.Contains(err.Error(), "already registered id") {
		suspects = slices.DeleteFunc(suspects, func(at item) bool { return at.list != "resources" })
	}
	// The smallest build that fails saves building all that comes before it in each trial.
	if k != root && k.buildsAlone() {
		if _, alone := b.run(k, nil); alone != nil {
			root, err = k, alone
		}
	}
	for _, at := range suspects[:min(len(suspects), maxTrials)] {
		k.dropped[at] = true
		_, other := b.run(root, nil)
		delete(k.dropped, at)
		if other == nil || other.Error() != err.Error() {
			return k, at, true
		}
		if b.env.Context().Err() != nil {
			break
		}
	}
	return k, item{}, false
}

var (
	// wrapping matches the steps that lead to an error.
	wrapping = regexp.MustCompile(`(?s)^.*(?:recursed (?:accumulation of|merging from) path '[^']*'|accumulating resources(?: from '[^']*')?|accumulation err=)[:']? *`)
	// quotedContent matches where the library quotes a patch, a generator or an object, any of which can hold a secret.
	quotedContent = regexp.MustCompile("(?s)" + strings.Join([]string{
		"trouble configuring builtin \\w+ with config: `.*`: ", ` in object .*`, ` in(?:\n|\\n).*`, `(?: from)? ?\[patch: .*`,
		`loading KV pairs: `, `literal sources \[.*\]: `, `map\[string\]interface \{\}\(nil\): `, `merging from generator &?\{.*\}: `,
		`(?:\n|\\n)?node contents:.*`, `merging resources from '[^']*': `, `: no matches for Id .*`,
	}, "|"))
	quotedValue = regexp.MustCompile(`(?s)(invalid literal source|invalid utf8 bytes|cannot unmarshal !!\w+|wrong node kind|testing value \S+ failed).*`)
	lineAsBytes = regexp.MustCompile(`line \[[\d ]*\]`)
	fileTried   = regexp.MustCompile(`'?: must build at directory.*|: read \S+: file does not exist`)
	servedName  = regexp.MustCompile(`#\d+\b`)
	viewedPath  = regexp.MustCompile(`(['" ])/\d+/`)
	resourceID  = regexp.MustCompile(`(\w+)\.[\w\[\]]+\.[\w.\[\]-]+/([\w.:${}-]+)\.([\w-]+|\[noNs\])`)
	goResource  = regexp.MustCompile(`id resid\.ResId\{.*Kind:"(\w*)".*Name:"([^"]*)".*\}`)
)

// namingObjects puts a name where the library prints a whole object, as JSON.
func namingObjects(message string) string {
	before, _, found := strings.Cut(message, `{"`)
	if !found {
		return message
	}
	var printed json.RawMessage
	if json.NewDecoder(strings.NewReader(message[len(before):])).Decode(&printed) != nil {
		return before
	}
	content := object.WrapJSON(printed)
	name := path.Join(content.Get("kind").Str(), content.Get("metadata", "name").Scalar())
	return before + name + namingObjects(message[len(before)+len(printed):])
}

// plainStop words the library's error for a reader of the repository.
func (b *build) plainStop(err error) *unit.Stop {
	var stop *unit.Stop
	if errors.As(err, &stop) {
		return stop
	}
	message := namingObjects(wrapping.ReplaceAllString(err.Error(), ""))
	message = quotedContent.ReplaceAllString(message, "")
	message = quotedValue.ReplaceAllString(message, "$1")
	message = lineAsBytes.ReplaceAllString(message, "a line")
	message = fileTried.ReplaceAllString(message, "")
	message = servedName.ReplaceAllString(message, "")
	message = viewedPath.ReplaceAllString(message, "$1")
	message = strings.NewReplacer(`\`, "").Replace(message)
	message = resourceID.ReplaceAllString(message, "$1/$2")
	message = strings.ReplaceAll(message, ".[noVer].[noGrp]", "")
	message = goResource.ReplaceAllString(message, "$1/$2")
	if strings.Count(message, `"`)%2 == 1 {
		message = strings.TrimRight(message, `"`)
	}
	return unit.Failed("%s", strings.Join(strings.Fields(message), " "))
}
