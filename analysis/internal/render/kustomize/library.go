package kustomize

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
	"path"
	"sync"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/openapi"
)

// libraryLock guards the library's global OpenAPI schema.
var libraryLock sync.Mutex

// run builds the prepared kustomizations. edit, if not nil, changes what the library gets of each.
func (b *build) run(
	root *kustomization, edit func(*kustomization, *types.Kustomization),
) (built resmap.ResMap, err error) {
	var warns, ownSchema bool
	for _, k := range b.kustomizations {
		given := k.forLibrary()
		if edit != nil {
			edit(k, &given)
		}
		warns = warns || len(*given.CheckDeprecatedFields()) > 0
		ownSchema = ownSchema || len(given.OpenAPI) > 0
		if b.view.rewritten[path.Join(k.dir.viewed(), FileNames[0])], err = json.Marshal(given); err != nil {
			return nil, err
		}
	}

	libraryLock.Lock()
	defer libraryLock.Unlock()
	if warns {
		defer muteStderr()()
	}
	if ownSchema {
		// Without the resets, this schema would be merged with the last build's, and stay for the next.
		openapi.ResetOpenAPI()
		defer openapi.ResetOpenAPI()
	}
	defer func() {
		// The library panics on some malformed input, and so do the controllers that use it.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the Kustomize library crashes on this input: %v", cause)
		}
	}()
	options := &krusty.Options{
		Reorder:          krusty.ReorderOptionUnspecified,
		LoadRestrictions: types.LoadRestrictionsNone,
		PluginConfig:     types.DisabledPluginConfig(),
	}
	return krusty.MakeKustomizer(options).Run(b.view, root.dir.viewed())
}

// muteStderr drops the warnings on deprecated fields, which the library can only write to standard error.
func muteStderr() (restore func()) {
	stderr, logs := os.Stderr, log.Writer()
	// A nil file refuses every write.
	os.Stderr = nil
	log.SetOutput(io.Discard)
	return func() {
		os.Stderr = stderr
		log.SetOutput(logs)
	}
}
