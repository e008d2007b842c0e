package transition

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/kube/reference"
	"github.com/leadline-bot/leadline/analysis/internal/kube/schema"
	"github.com/leadline-bot/leadline/analysis/internal/kube/stateful"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/find"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

// remainingUser returns an object at head that needs, or needed, one that is removed.
func remainingUser(pass *rules.Pass, gone *object.Object) *object.Object {
	before, after := pass.Base.Cluster(gone.Cluster), pass.Head.Cluster(gone.Cluster)
	switch gone.Kind {
	case "Namespace":
		for _, u := range after.Units() {
			if u.Owner != nil && u.Namespace == gone.Name && u.Owner.Kind == "HelmRelease" {
				return u.Owner
			}
		}
		return find.First(stateful.NamespaceUsers(after), func(o *object.Object) bool {
			return o.Namespace == gone.Name
		})
	case schema.CRDKind:
		return find.First(after.List(gone.Get("spec", "names", "kind").Str()), func(o *object.Object) bool {
			return schema.Defines(gone, o)
		})
	}
	if remaining := users(after, gone); len(remaining) > 0 {
		return remaining[0]
	}
	for _, user := range users(before, gone) {
		if stays := after.Get(user.ID); stays != nil {
			return stays
		}
	}
	return nil
}

// users lists what mounts a claim, what serves a StatefulSet, or what names a database.
func users(cluster model.Inventory, data *object.Object) []*object.Object {
	kinds := append([]string{"HelmRelease"}, data.Catalog().Workloads()...)
	if data.Kind == "StatefulSet" {
		kinds = []string{"Service"}
	}
	return slices.DeleteFunc(cluster.List(kinds...), func(o *object.Object) bool {
		return o.Namespace != data.Namespace || !uses(o, data)
	})
}

var releaseName = regexp.MustCompile(`\{\{-? *\$?\.Release\.Name *-?\}\}`)

func uses(user, data *object.Object) bool {
	switch data.Kind {
	case "StatefulSet":
		selector := user.Get("spec", "selector").StringMap()
		labels := data.PodTemplate().Get("metadata", "labels").StringMap()
		for key, value := range selector {
			if labels[key] != value {
				return false
			}
		}
		return len(selector) > 0
	case "PersistentVolumeClaim":
		// Charts pass a claim's name through tpl, so it can hold the release's name as a template.
		release := cmp.Or(user.Get("spec", "releaseName").Str(), user.Name)
		text := releaseName.ReplaceAllLiteral(user.JSON, []byte(release))
		return bytes.Contains(text, []byte(`"claimName":`+strconv.Quote(data.Name))) ||
			bytes.Contains(text, []byte(`"existingClaim":`+strconv.Quote(data.Name)))
	}
	return slices.ContainsFunc(reference.Made(data, ""), func(made reference.Provision) bool {
		switch {
		case made.Kind != "Service" && made.Kind != "Secret" && made.Kind != "PersistentVolumeClaim",
			!strings.Contains(made.Name, data.Name):
			// What all of an operator's databases share shows no use of this one.
			return false
		case made.Name != data.Name:
			return hasName(user, made.Name)
		}
		// The database's own name is also in labels and images.
		isCalled := func(a reference.Address) bool { return made.Kind == "Service" && a.Name == made.Name }
		isNamed := func(ref reference.Reference) bool { return made.Provides(ref.Target) }
		return slices.ContainsFunc(reference.Addresses(user), isCalled) ||
			slices.ContainsFunc(reference.From(user), isNamed)
	})
}

// hasName reports whether an object's text has a name that does not lie inside a longer one. `*` stands for any word.
func hasName(o *object.Object, name string) bool {
	longest := slices.MaxFunc(strings.Split(name, "*"), func(a, b string) int { return len(a) - len(b) })
	if !bytes.Contains(o.JSON, []byte(longest)) {
		return false
	}
	pattern := strings.ReplaceAll(regexp.QuoteMeta(name), `\*`, `[-.\w]+`)
	// The name is quoted, so the pattern compiles.
	has, _ := regexp.Match(`(\\n|[^-\w])`+pattern+`[^-\w]`, o.Get("spec").JSON())
	return has
}

// successor returns the added object that is a removed one under another name or namespace.
func successor(pass *rules.Pass, gone *object.Object) *object.Object {
	for _, change := range pass.Changes {
		o := change.After
		if change.Before != nil || o.Cluster != gone.Cluster || !o.Is(gone.Group, gone.Kind) {
			continue
		}
		sameUnit := o.Unit == gone.Unit
		similarName := strings.Contains(o.Name, gone.Name) || strings.Contains(gone.Name, o.Name)
		switch {
		case sameUnit && similarName,
			o.Name == gone.Name && pass.Base.Unit(o.Unit) == nil,
			sameImages(pass, gone, o),
			sameUnit && stateful.IsDatabase(o):
			return o
		}
	}
	return nil
}

// sameImages reports whether the same images, at least one, work on the data at base and on the data at head.
func sameImages(pass *rules.Pass, before, after *object.Object) bool {
	old := imagesOf(pass.Base, before)
	return len(old) > 0 && slices.Equal(old, imagesOf(pass.Head, after))
}

// imagesOf lists the images, without versions, that work on some data.
func imagesOf(side model.Revision, data *object.Object) []string {
	workloads := []*object.Object{data}
	if data.Kind == "PersistentVolumeClaim" {
		workloads = users(side.Cluster(data.Cluster), data)
	}
	var images []string
	for _, workload := range workloads {
		for _, container := range workload.Containers() {
			images = append(images, object.ParseImage(container.Get("image").Str()).Repository)
		}
	}
	return images
}
