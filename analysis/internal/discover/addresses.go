package discover

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/find"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// Self is what is known of the repository under review.
type Self struct {
	Origins []string
	// TargetBranch is the branch that the change is for. If it is empty, every branch is taken for it.
	TargetBranch string
	// DefaultBranch is what HEAD follows. If it is empty, that is taken to be the target.
	DefaultBranch string
	// IsTag reports whether a name is one of the repository's tags.
	IsTag func(name string) bool
	// Lacks reports whether the repository is known to have no branch of that name.
	Lacks func(branch string) bool
}

// repoName is an address without what differs between HTTPS and SSH.
type repoName struct{ host, path string }

var addressParts = regexp.MustCompile(`^(?:[a-z0-9+]+://)?(?:[^/@]*@)?([^/:]*)(?::\d+/|[:/])?(.*)$`)

func nameOf(address string) repoName {
	parts := addressParts.FindStringSubmatch(strings.ToLower(strings.TrimSpace(address)))
	if parts == nil {
		return repoName{path: address}
	}
	return repoName{host: parts[1], path: strings.TrimSuffix(strings.Trim(parts[2], "/"), ".git")}
}

var publicForges = []string{"github.com", "gitlab.com", "bitbucket.org", "codeberg.org"}

// addressBook decides which addresses mean this repository.
type addressBook struct {
	self    Self
	origins []repoName
	// own maps the addresses of this repository to the folder that each is rooted in.
	own     map[repoName]string
	foreign map[repoName]bool
	// paths records, for an undecided address, whether each path read from it exists here.
	paths map[repoName]map[string]bool
	// revised is set when an address was taken for another repository's, and later evidence showed it to be this one's.
	revised bool
	// names holds the parsed addresses, since thousands of owners can share one.
	names map[string]repoName
}

func newAddressBook(options Options, fromBase map[repoName]string) *addressBook {
	book := &addressBook{
		self: options.Self, own: map[repoName]string{}, foreign: map[repoName]bool{},
		paths: map[repoName]map[string]bool{}, names: map[string]repoName{},
	}
	maps.Copy(book.own, fromBase)
	for _, origin := range options.Self.Origins {
		// A clone of a folder says nothing of where the repository lives.
		if name := nameOf(origin); name.host != "" && name.host != "." && name.host != ".." {
			book.origins, book.own[name] = append(book.origins, name), "."
		}
	}
	for _, self := range options.Config.Self {
		book.own[nameOf(self.URL)] = path.Clean(self.Path)
	}
	for _, address := range options.Config.Foreign {
		book.foreign[nameOf(address)] = true
	}
	return book
}

// IsSelf reports whether an address is known to be this repository.
func (w *workspace) IsSelf(address string) bool {
	_, own := w.addresses.own[nameOf(address)]
	return own
}

// MayBeSelf reports whether an address, which is empty if it is not known, can be this repository.
func (w *workspace) MayBeSelf(address string) bool {
	if address == "" || len(w.addresses.own) == 0 || w.IsSelf(address) {
		return !w.addresses.foreign[nameOf(address)]
	}
	return false
}

// IsAside reports whether a branch is known to be neither the target nor the default branch.
func (w *workspace) IsAside(branch string) bool {
	self := w.addresses.self
	if self.TargetBranch == "" {
		return self.Lacks != nil && self.Lacks(branch)
	}
	return branch != self.TargetBranch && branch != self.DefaultBranch
}

// takeRevised returns revised, and clears it for the next pass.
func (b *addressBook) takeRevised() bool {
	revised := b.revised
	b.revised = false
	return revised
}

// locate implements unit.World.Locate. topLevel is set when a root renders the owner.
func (b *addressBook) locate(
	files *tree.Tree, address unit.Address, owner *object.Object, topLevel bool,
) (source unit.Source, root string) {
	elsewhere := unit.Source{
		Kind: unit.Git, URL: address.URL, Range: address.Range,
		Ref: cmp.Or(address.Pin, address.Branch, address.Revision),
	}
	if isRange(elsewhere.Ref) {
		elsewhere.Ref, elsewhere.Range = "", elsewhere.Ref
	}
	if elsewhere.Range != "" {
		elsewhere.TagPrefix = address.TagPrefix
	}
	if elsewhere.Ref == "HEAD" {
		elsewhere.Ref = ""
	}
	if address.URL == "" {
		if slices.ContainsFunc(address.Paths, func(p string) bool { return startsHere(files, p, topLevel) }) {
			return unit.Source{}, "."
		}
		return elsewhere, "."
	}
	artifact := isArtifact(address)
	if artifact {
		elsewhere.Kind = unit.Artifact
	}
	root, own := b.rootOf(files, address, owner)
	switch {
	case !own, artifact && strings.HasPrefix(elsewhere.Ref, "sha256:"):
		return elsewhere, "."
	case artifact || b.followsTarget(address):
		return unit.Source{}, root
	}
	pinned := unit.Source{Kind: unit.SelfAt, Ref: elsewhere.Ref, Range: elsewhere.Range, TagPrefix: elsewhere.TagPrefix}
	if pinned.Ref == "" && pinned.Range == "" {
		pinned.Ref = b.self.DefaultBranch
	}
	return pinned, root
}

func isArtifact(address unit.Address) bool { return strings.HasPrefix(address.URL, "oci://") }

// startsHere reports whether a path, of a source that git does not show, belongs to this repository.
// Only its first folder must exist, so that a typo further on is reported.
func startsHere(files *tree.Tree, name string, topLevel bool) bool {
	first, _, _ := strings.Cut(relative(name), "/")
	if first == "." {
		return topLevel
	}
	return files.Stat(first) == tree.Dir
}

func relative(name string) string { return path.Clean(strings.TrimLeft(name, "/")) }

var pinLike = regexp.MustCompile(`^(refs/tags/.*|[0-9a-f]{7,64}|v?\d+\.\d+\.\d+.*)$`)

func isRange(revision string) bool {
	return strings.ContainsAny(revision, "*<>=~^ ") && !strings.Contains(revision, "{{")
}

func (b *addressBook) followsTarget(address unit.Address) bool {
	revision := address.Revision
	if address.Pin != "" || address.Range != "" || isRange(revision) || pinLike.MatchString(revision) {
		return false
	}
	branch := strings.TrimPrefix(cmp.Or(address.Branch, revision), "refs/heads/")
	switch target := b.self.TargetBranch; {
	case branch == "" || branch == "HEAD":
		return target == "" || cmp.Or(b.self.DefaultBranch, target) == target
	case target != "":
		return branch == target
	}
	surelyBranch := address.Branch != "" || branch == "main" || branch == "master"
	return surelyBranch || b.self.IsTag == nil || !b.self.IsTag(branch)
}

// rootOf weighs the evidence that an address is this repository, and returns the folder that it is rooted in.
func (b *addressBook) rootOf(files *tree.Tree, address unit.Address, owner *object.Object) (string, bool) {
	name, known := b.names[address.URL]
	if !known {
		name = nameOf(address.URL)
		b.names[address.URL] = name
	}
	if root, own := b.own[name]; own || b.foreign[name] {
		return root, !b.foreign[name]
	}
	asked := b.paths[name] != nil
	if !asked {
		b.paths[name] = map[string]bool{}
	}
	namesake := slices.ContainsFunc(b.origins, func(origin repoName) bool {
		return path.Base(origin.path) == path.Base(name.path)
	})
	for _, wanted := range address.Paths {
		wanted = relative(wanted)
		if (wanted == "." && !namesake) || object.HasPlaceholder(wanted) {
			continue
		}
		root := folderHolding(files, wanted, address, owner)
		if b.paths[name][wanted] = root != ""; root == "" {
			continue
		}
		holdsOwner := !owner.Origin.Remote && tree.Under(owner.Origin.Path, path.Join(root, wanted))
		if namesake || holdsOwner || b.mostPathsExist(name) || !b.likelyForeign(name) {
			b.own[name], b.revised = root, b.revised || asked
			return root, true
		}
	}
	return "", false
}

// folderHolding returns the folder under which a path exists, or "". An artifact can be rooted above its owner.
func folderHolding(files *tree.Tree, wanted string, address unit.Address, owner *object.Object) string {
	if files.Stat(wanted) != tree.Missing {
		return "."
	}
	if !isArtifact(address) {
		return ""
	}
	roots := []string{}
	for dir := path.Dir(owner.Origin.Path); dir != "." && dir != "/"; dir = path.Dir(dir) {
		roots = append(roots, dir)
	}
	slices.Reverse(roots)
	// The root of a tree can always be listed.
	top, _ := files.ReadDir(".")
	for _, entry := range top {
		roots = append(roots, entry.Name)
	}
	return find.First(roots, func(root string) bool {
		return files.Stat(path.Join(root, wanted)) == tree.Dir
	})
}

func (b *addressBook) mostPathsExist(name repoName) bool {
	existing := 0
	for _, exists := range b.paths[name] {
		if exists {
			existing++
		}
	}
	return existing >= 2 && 2*existing > len(b.paths[name])
}

// likelyForeign reports whether an address is likely another repository on a forge, which can share a folder's name
// by chance. Any other address is more likely a mirror, or this repository as the cluster reaches it.
func (b *addressBook) likelyForeign(name repoName) bool {
	for own := range b.own {
		if own.host == name.host || slices.Contains(publicForges, name.host) {
			return true
		}
	}
	return false
}

// strayBranch returns a branch that the change makes the unit follow, and that the repository does not have.
// One that base followed too is only missing from this clone.
func (n *Node) strayBranch() string {
	base, self := n.graph.known.base, n.graph.options.Self
	if base == nil || self.TargetBranch != "" || self.Lacks == nil {
		return ""
	}
	return find.First(n.branches, func(branch string) bool {
		return !base.branches[branch] && !object.HasPlaceholder(branch) && self.Lacks(branch)
	})
}
