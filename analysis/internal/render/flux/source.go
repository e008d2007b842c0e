package flux

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// bootstrapName is what Flux calls the source of the repository that it was installed from.
const bootstrapName = "flux-system"

// ImpliedBranch is what a GitRepository follows that names no revision, whatever the repository's default branch is.
const ImpliedBranch = "master"

// location is a folder in one of Flux's sources.
type location struct {
	Source unit.Source `json:",omitzero"`
	// Root is where the source starts in Source, and Dir is the folder.
	Root, Dir string
	filter
	// Elsewhere lists the folders that Flux fills from other sources.
	Elsewhere []string `json:",omitempty"`
	// NoSubmodules is set for a GitRepository that does not ask for its submodules.
	NoSubmodules bool `json:",omitempty"`
}

// open returns the source's files as Flux checks them out.
func (l location) open(env unit.Env) (tree.FS, error) {
	source := l.Source
	source.NoSubmodules = l.NoSubmodules
	return env.Open(source)
}

// inside joins a path to a root as Flux does: it cannot climb out.
func inside(root, name string) string { return path.Join(root, path.Clean("/" + name)[1:]) }

// referenced is the source that a reference names, which defaults to its holder's namespace.
func referenced(reference object.Node) object.ID {
	return object.ID{
		Group: SourceGroup, Kind: reference.Get("kind").Str(), Name: reference.Get("name").Scalar(),
		Namespace: cmp.Or(reference.Get("namespace").Str(), reference.Object.Namespace),
	}
}

// findSource looks for a source object in the cluster. Failing that, it takes the manifest nearest to the owner's
// file, since a source that was applied by hand at bootstrap is rendered by no unit.
func (p planner) findSource(id object.ID) *object.Object {
	if found := p.world.Find(id); found != nil {
		return found
	}
	var found *object.Object
	best, tied := -1, false
	for _, o := range p.world.Anywhere(id.Group, id.Kind) {
		if o.Name != id.Name || (o.Namespace != "" && id.Namespace != "" && o.Namespace != id.Namespace) {
			continue
		}
		// Each cluster of a repository can have one of that name.
		switch shared := sharedSegments(o.Origin.Path, p.owner.Origin.Path); {
		case shared > best:
			found, best, tied = o, shared, false
		case shared == best:
			tied = tied || !sameContent(found, o)
		}
	}
	if tied {
		return nil
	}
	return found
}

func sharedSegments(a, b string) (count int) {
	first, second := strings.Split(a, "/"), strings.Split(b, "/")
	for count < min(len(first), len(second)) && first[count] == second[count] {
		count++
	}
	return count
}

// sameContent reports whether two sources give the same files.
func sameContent(a, b *object.Object) bool {
	return !slices.ContainsFunc([]string{"url", "ref", "ignore", "layerSelector"}, func(key string) bool {
		return !bytes.Equal(a.Get("spec", key).JSON(), b.Get("spec", key).JSON())
	})
}

// locate finds a path in the source that a reference names.
func (p planner) locate(reference object.Node, name string) (location, *unit.Stop) {
	id := referenced(reference)
	switch {
	case id.Name == "":
		return location{}, unit.Skipped("%s names no source", p.owner.ID)
	case object.HasPlaceholder(name):
		return location{}, holdsUnknownVariable("the path " + name)
	case id.Kind == "ExternalArtifact":
		return p.locateGenerated(id, inside(".", name))
	case !slices.Contains([]string{"GitRepository", "OCIRepository", "Bucket"}, id.Kind):
		return location{}, unit.Skipped("%s is not a source of files", id)
	}
	return p.locateIn(id, p.findSource(id), name)
}

// locateIn finds a path in a source, whose object is nil if git does not show it.
func (p planner) locateIn(id object.ID, source *object.Object, name string) (location, *unit.Stop) {
	address := addressOf(source)
	address.Paths = []string{inside(".", name)}
	address.Name, address.Packed = id.Kind+"/"+id.Name, id.Kind != "GitRepository"
	address.Bootstrap = id.Name == bootstrapName
	found := location{filter: filter{
		Verbatim: source.Get("spec", "layerSelector", "operation").Str() == "copy",
		Ignore:   source.Get("spec", "ignore").Str(), Unseen: source == nil,
	}}
	recurse := source.Get("spec", "recurseSubmodules")
	found.NoSubmodules = source != nil && source.Kind == "GitRepository" && recurse.AllKnown() && !recurse.Bool()
	found.Source, found.Root = p.world.Locate(address)
	if !isOurs(found.Source) && found.Source.URL == "" {
		found.Source, found.Root = p.locateByOtherUsers(address, found.Source)
	}
	found.Root = path.Clean(found.Root)
	found.Dir = inside(found.Root, name)
	for _, included := range source.Get("spec", "include").Items() {
		toPath := cmp.Or(included.Get("toPath").Str(), included.Get("repository", "name").Str())
		found.Elsewhere = append(found.Elsewhere, inside(found.Root, toPath))
	}
	switch remote := &found.Source; {
	case remote.Local():
		files, err := p.world.Open(*remote)
		if err != nil {
			return found, unit.StopFor(err)
		}
		found.RulesInFiles = holdsRules(files, found.Root)
	case source == nil && remote.Kind != unit.SelfAt && remote.URL == "":
		return found, sourceNotInRepository(id)
	case id.Kind == "Bucket":
		return found, unit.Skipped("its source %s is a bucket, and buckets are not read", id)
	case object.HasPlaceholder(remote.URL + remote.Ref + remote.Range):
		return found, holdsUnknownVariable("the address of " + id.String())
	case remote.Kind != unit.SelfAt:
		*remote = withAccess(*remote, source)
	}
	return found, nil
}

func sourceNotInRepository(id object.ID) *unit.Stop {
	return unit.Skipped("its source %s is not in the repository", id).WithRemedy(unit.AddSource)
}

func holdsUnknownVariable(what string) *unit.Stop {
	return unit.Skipped("%s holds a variable whose value is not in the repository", what).WithRemedy(unit.SetVariable)
}

func isOurs(source unit.Source) bool { return source.Local() || source.Kind == unit.SelfAt }

// locateByOtherUsers assumes that a source whose address is not in git is this repository, if other Kustomizations
// that use it find their paths here. A mistyped path is then a failure, and not a sign of another repository.
func (p planner) locateByOtherUsers(address unit.Address, otherwise unit.Source) (unit.Source, string) {
	for _, other := range p.world.Anywhere(KustomizeGroup, "Kustomization") {
		used, dir := referenced(other.Get("spec", "sourceRef")), inside(".", other.Get("spec", "path").Str())
		if used.Kind+"/"+used.Name == address.Name && dir != "." {
			address.Paths = []string{dir}
			if source, root := p.world.Locate(address); isOurs(source) {
				return source, root
			}
		}
	}
	if address.Bootstrap && !address.Packed {
		return unit.Source{}, "."
	}
	return otherwise, "."
}

// addressOf reads a GitRepository or an OCIRepository, with Flux's order among the fields of its ref.
func addressOf(source *object.Object) unit.Address {
	address := unit.Address{URL: source.Get("spec", "url").Str()}
	ref := source.Get("spec", "ref").StringMap()
	branch, isBranch := strings.CutPrefix(ref["name"], "refs/heads/")
	switch {
	case source == nil || source.Kind == "Bucket":
	case ref["commit"] != "" || ref["digest"] != "":
		address.Pin = cmp.Or(ref["commit"], ref["digest"])
	case isBranch:
		address.Branch = branch
	case ref["name"] != "":
		address.Pin = strings.TrimPrefix(ref["name"], "refs/tags/")
	case ref["semver"] != "":
		address.Range = ref["semver"]
	case source.Kind == "OCIRepository":
		// The tag of an artifact moves when it is pushed from a branch.
		address.Revision = cmp.Or(ref["tag"], "latest")
	case ref["tag"] != "":
		address.Pin = ref["tag"]
	default:
		address.Branch = cmp.Or(ref["branch"], ImpliedBranch)
	}
	return address
}

// NamesNoRevision reports whether a GitRepository leaves its revision to ImpliedBranch.
func NamesNoRevision(source *object.Object) bool {
	return addressOf(source).Branch == ImpliedBranch &&
		source.Get("spec", "ref", "branch").Str() == "" && source.Get("spec", "ref", "name").Str() == ""
}

// withAccess adds what a source object says about reaching it, and about which tags and layer count.
func withAccess(remote unit.Source, source *object.Object) unit.Source {
	spec := source.Get("spec")
	remote.Layer = cmp.Or(spec.Get("layerSelector", "mediaType").Str(), remote.Layer)
	if remote.Range != "" {
		remote.TagFilter = spec.Get("ref", "semverFilter").Str()
	}
	remote.PlainHTTP = spec.Get("insecure").Bool()
	remote.NeedsLogin = spec.Get("secretRef").Exists() || spec.Get("certSecretRef").Exists() ||
		spec.Get("serviceAccountName").Exists() || cmp.Or(spec.Get("provider").Str(), "generic") != "generic"
	return remote
}
