package source

import (
	"bufio"
	"context"
	"errors"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/vcs/git"
)

// fetchedRef names the one commit that a repository in the cache was fetched for.
const fetchedRef = "refs/fetched"

func (f *Fetcher) openGit(ctx context.Context, source unit.Source) (*tree.Tree, error) {
	remote, err := f.gitRemoteAt(source.URL)
	if err != nil {
		return nil, err
	}
	files, err := remote.open(ctx, source)
	path := remote.borrowable(source, err)
	if path == "" {
		return files, err
	}
	if remote, err = f.borrow(ctx, path); err != nil {
		return nil, err
	}
	if files, err = remote.open(ctx, source); lacksLogin(source, err) {
		return nil, notLent("Let leadline's own account on the forge read its code.")
	}
	return files, err
}

func (r *gitRemote) open(ctx context.Context, source unit.Source) (*tree.Tree, error) {
	id, err := r.resolve(ctx, source)
	if err != nil {
		return nil, err
	}
	f, key := r.fetcher, r.cacheKey("commit "+id)
	return f.commits.Get(ctx, key, func() (*tree.Tree, error) {
		dir, err := r.repositoryWith(ctx, key, id)
		if err != nil {
			return nil, err
		}
		repo, err := git.Open(ctx, dir)
		if err != nil {
			return nil, err
		}
		f.onClose(repo.Close)
		return tree.FromCommit(ctx, repo, fetchedRef, f.limits.FileSize)
	})
}

// cacheKey keeps what came with a lent login from the reviews that were not lent that repository.
func (r *gitRemote) cacheKey(what string) string {
	if r.lent != nil {
		what = "lent " + strconv.FormatInt(r.lent.ID, 10) + " " + what
	}
	return what + " " + r.address
}

func (r *gitRemote) resolve(ctx context.Context, source unit.Source) (string, error) {
	if commitID.MatchString(source.Ref) {
		return source.Ref, nil
	}
	if source.Ref == "" && source.Range == "" {
		source.Ref = "HEAD"
	}
	// With these options the server leaves out the refs of merge requests, which can be very many.
	options := []string{"--heads", "--tags", "--refs"}
	if source.Ref == "HEAD" || strings.HasPrefix(source.Ref, "refs/") {
		options = nil
	}
	list := func() ([]byte, error) { return r.runRemote(ctx, "", append([]string{"ls-remote"}, options...)) }
	find := func(listing []byte) (string, error) { return parseRefs(listing).find(source) }
	if r.inFolder {
		listing, err := r.fetcher.fetched.Get(ctx, r.address+strings.Join(options, " "), list)
		if err != nil {
			return "", err
		}
		return find(listing)
	}
	key := r.cacheKey("refs " + strings.Join(options, " "))
	return readDocument(ctx, r.fetcher, document{key: key, pinned: isVersion(source.Ref), fetch: list}, find)
}

// repositoryWith returns the folder of a bare repository whose fetchedRef is the commit that id names.
func (r *gitRemote) repositoryWith(ctx context.Context, key, id string) (string, error) {
	f := r.fetcher
	unlock, err := fetching.Lock(ctx, f.cache.path(key))
	if err != nil {
		return "", err
	}
	defer unlock()
	if f.cache.hasFolder(key) {
		return f.cache.path(key), nil
	}
	if f.sources.Offline && !r.inFolder {
		return "", errOffline
	}
	dir, err := f.cache.scratch()
	if err != nil {
		return "", err
	}
	if err := r.fetchCommit(ctx, dir, id); err != nil {
		_ = os.RemoveAll(dir)
		return "", err
	}
	if f.cache.storeFolder(key, dir) {
		return f.cache.path(key), nil
	}
	f.onClose(func() error { return os.RemoveAll(dir) })
	return dir, nil
}

func (r *gitRemote) fetchCommit(ctx context.Context, dir, id string) error {
	if _, err := r.runLocal(ctx, dir, "init", "--bare", "--quiet", "--template="); err != nil {
		return err
	}
	fetch := []string{
		"fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--no-auto-gc",
	}
	watched, stop := watch(ctx, func() error {
		return r.fetcher.sourceLimit.check("the repository", sizeOnDisk(dir))
	})
	defer stop()
	err := errNoSuchObject
	if commitID.MatchString(id) {
		_, err = r.runRemote(watched, dir, append(fetch, "--depth=1"), id)
	}
	// A short id, or a commit that the server will not send by its id, can only be found in the whole history.
	if errors.Is(err, errNoSuchObject) {
		_, err = r.runRemote(watched, dir, fetch, "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
	}
	if watched.Err() != nil {
		return context.Cause(watched)
	}
	if err != nil {
		return err
	}
	if _, err := r.runLocal(ctx, dir, "update-ref", fetchedRef, id+"^{commit}"); err != nil {
		return unit.Failed("it has no branch, tag or commit %s", id)
	}
	return r.checkUnpackedSize(ctx, dir)
}

// watch calls check at short intervals, and returns a context that ends with its first error or panic.
func watch(ctx context.Context, check func() error) (watched context.Context, stop func()) {
	watched, cancel := context.WithCancelCause(ctx)
	go func() {
		defer unit.OnPanic("fetching", func(crash *unit.Stop) { cancel(crash) })
		for ticks := time.Tick(100 * time.Millisecond); ; {
			select {
			case <-watched.Done():
				return
			case <-ticks:
				if err := check(); err != nil {
					cancel(err)
				}
			}
		}
	}()
	return watched, func() { cancel(nil) }
}

// checkUnpackedSize holds the commit's files to the sourceSize limit. It stops as soon as that is exceeded,
// since a few trees that each hold the next many times can list billions of files.
func (r *gitRemote) checkUnpackedSize(ctx context.Context, dir string) error {
	// entryCost is what a file or folder counts for beside its content, about what it takes to list it.
	const entryCost = 1024
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	list := gitCommand(ctx, r.environment(), dir, "ls-tree", "-r", "-t", "-l", fetchedRef)
	listing, err := list.StdoutPipe()
	if err != nil {
		return err
	}
	if err := list.Start(); err != nil {
		return err
	}
	lines := bufio.NewScanner(listing)
	for total := int64(0); err == nil && lines.Scan(); {
		size, _ := strconv.ParseInt(strings.Fields(lines.Text())[3], 10, 64)
		total += size + entryCost + int64(len(lines.Bytes()))
		err = r.fetcher.sourceLimit.check("the repository", total)
	}
	if err = errors.Join(err, lines.Err()); err != nil {
		cancel()
		_ = list.Wait()
		return err
	}
	return list.Wait()
}
