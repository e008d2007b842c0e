package discover

import (
	"cmp"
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

// addressBook decides which addresses mean this repository.
type addressBook struct {
	self    Self
	origins []repoName
	// own maps the addresses of this repository to the folder that each is rooted in.
	own     map[repoName]string
	foreign map[repoName]bool
	// stated holds the origins and the configuration's addresses. settled adds those of base, and needs no evidence.
	stated, settled map[repoName]bool
	// seen holds what the owners of all passes so far read from each address.
	seen map[repoName]*sightings
	// pushes lists the artifacts that the tree's scripts push. It is nil until an artifact is seen.
	pushes []push
	files  *tree.Tree
	// names holds the parsed addresses, since thousands of owners can share one.
	names map[string]repoName
}

func newAddressBook(options Options, fromBase map[repoName]string) *addressBook {
	book := &addressBook{
		self: options.Self, own: map[repoName]string{}, foreign: map[repoName]bool{},
		stated: map[repoName]bool{}, settled: map[repoName]bool{},
		seen: map[repoName]*sightings{}, names: map[string]repoName{},
	}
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
	for name := range book.own {
		book.stated[name], book.settled[name] = true, true
	}
	for name, root := range fromBase {
		book.own[name], book.settled[name] = cmp.Or(book.own[name], root), true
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
	if address == "" || !w.addresses.knowsAny() || w.IsSelf(address) {
		return !w.addresses.foreign[nameOf(address)]
	}
	return false
}

func (b *addressBook) knowsAny() bool {
	for name := range b.own {
		if name.host != "" {
			return true
		}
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

// takeRevised decides on every address from all the evidence, at the end of a pass. It reports whether an owner was
// told otherwise during that pass.
func (b *addressBook) takeRevised() (revised bool) {
	for name, verdict := range b.weighAll() {
		seen := b.seen[name]
		seen.verdict = &verdict
		if delete(b.own, name); verdict.own {
			b.own[name] = verdict.root
		}
		revised = revised || slices.ContainsFunc(seen.told, func(root string) bool { return root != b.own[name] })
		seen.told = nil
	}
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
	b.files = files
	if address.URL == "" {
		if root = b.rootOfUndeclared(address, owner, topLevel); root != "" {
			return unit.Source{}, root
		}
		return elsewhere, "."
	}
	artifact := isArtifact(address)
	if artifact {
		elsewhere.Kind, address.Packed = unit.Artifact, true
	}
	name, known := b.names[address.URL]
	if !known {
		name = nameOf(address.URL)
		b.names[address.URL] = name
	}
	switch root = b.rootOf(name, address, owner); {
	case root == "", artifact && strings.HasPrefix(elsewhere.Ref, "sha256:"):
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

// rootOfUndeclared returns the folder that a source with no address in git is rooted in, or "".
// Clusters give one name to different sources, so the folders around the owner come first.
func (b *addressBook) rootOfUndeclared(address unit.Address, owner *object.Object, topLevel bool) string {
	if len(address.Paths) == 0 {
		return ""
	}
	wanted, roots := relative(address.Paths[0]), []string{"."}
	if address.Packed {
		roots = append(roots, foldersAbove(owner.Origin.Path)...)
		b.sight(repoName{path: address.Name}, address, owner)
	}
	rootedIn := func(root string) repoName { return repoName{path: address.Name + " in " + root} }
	holding := func(name string) string {
		return find.First(roots, func(root string) bool {
			return name != "." && b.files.Stat(path.Join(root, name)) == tree.Dir
		})
	}
	if root := holding(wanted); root != "" {
		b.own[rootedIn(root)] = root
		return root
	}
	// A source that has shown itself to be this repository stays so, and a mistyped path is then reported.
	root := find.First(roots, func(root string) bool { return b.own[rootedIn(root)] != "" })
	if root == "" && address.Packed {
		root = b.rootOf(repoName{path: address.Name}, address, owner)
	}
	if root != "" || (address.Packed && !address.Bootstrap) {
		return root
	}
	if wanted == "." && topLevel {
		return "."
	}
	first, _, _ := strings.Cut(wanted, "/")
	return holding(first)
}

// foldersAbove lists the folders that a file lies in, from the outermost, without the top of the tree.
func foldersAbove(file string) (dirs []string) {
	for dir := path.Dir(file); dir != "." && dir != "/"; dir = path.Dir(dir) {
		dirs = append(dirs, dir)
	}
	slices.Reverse(dirs)
	return dirs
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

// rootOf returns the folder that an address is rooted in, or "" for another repository. Until a pass has ended, it
// takes an address for this repository if that can be, which fetches nothing and is nearly always right.
func (b *addressBook) rootOf(name repoName, address unit.Address, owner *object.Object) string {
	if b.foreign[name] {
		return ""
	}
	seen := b.sight(name, address, owner)
	if b.settled[name] {
		return b.own[name]
	}
	root := b.own[name]
	if root == "" && seen.verdict == nil {
		if root = find.First(seen.told, func(root string) bool { return root != "" }); root == "" {
			only := newSightings(address.Packed)
			only.add(address, owner, true)
			root = b.fitOf(name, only).root
		}
	}
	if !slices.Contains(seen.told, root) {
		seen.told = append(seen.told, root)
	}
	return root
}

func (b *addressBook) sight(name repoName, address unit.Address, owner *object.Object) *sightings {
	if b.seen[name] == nil {
		b.seen[name] = newSightings(address.Packed)
	}
	b.seen[name].add(address, owner, address.Packed || b.followsTarget(address))
	return b.seen[name]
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
