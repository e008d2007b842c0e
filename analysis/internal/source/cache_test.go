package source

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/leadline-bot/leadline/config"
)

func TestNothingIsTouchedBeforeTheFirstFetch(t *testing.T) {
	dir := t.TempDir()
	f := must(New(Options{CacheDir: dir, Sources: config.Sources{CABundle: filepath.Join(dir, "absent.pem")}}))
	if err, made := f.Close(), must(os.ReadDir(dir)); err != nil || len(made) > 0 {
		t.Errorf("got %v and the files %v", err, made)
	}
}

func TestConcurrentReviewsFetchOnce(t *testing.T) {
	s, dir := newSite(t), t.TempDir()
	address := s.publish("", "1.0.0")
	var reviews sync.WaitGroup
	for range 4 {
		f := fetcher(t, Options{CacheDir: dir})
		for _, wanted := range []string{"1.0.0", "1.0.0", "1.x", ""} {
			reviews.Go(func() { wantVersion(t, f, chartAt(address, wanted), "1.0.0") })
		}
	}
	reviews.Wait()
	if index, archive := s.count("/index.yaml"), s.count("/files/shop-1.0.0.tgz"); index != 1 || archive != 1 {
		t.Errorf("the index was fetched %d times and the archive %d times, want once each", index, archive)
	}
}

func TestRangeResolvesOncePerReview(t *testing.T) {
	s, options := newSite(t), Options{CacheDir: t.TempDir()}
	address := s.publish("", "1.0.0")
	first := fetcher(t, options)
	wantVersion(t, first, chartAt(address, "1.x"), "1.0.0")
	s.publish("", "1.0.0", "1.1.0")
	wantVersion(t, first, chartAt(address, "^1.0.0"), "1.0.0")

	key := "index " + address + "/index.yaml"
	first.cache.store(key, first.cache.load(key).content, time.Now().Add(-2*mutableTTL))
	wantVersion(t, fetcher(t, options), chartAt(address, "1.0.0"), "1.0.0")
	if asked := s.count("/index.yaml"); asked != 1 {
		t.Errorf("the index was fetched %d times, although the cache held the exact version", asked)
	}
	wantVersion(t, fetcher(t, options), chartAt(address, "1.x"), "1.1.0")
}

func TestCachedIndexDoesNotHideANewVersion(t *testing.T) {
	s, dir := newSite(t), t.TempDir()
	address := s.publish("", "1.0.0")
	wantVersion(t, fetcher(t, Options{CacheDir: dir}), chartAt(address, "1.0.0"), "1.0.0")
	s.publish("", "1.0.0", "1.1.0")

	offline := fetcher(t, Options{CacheDir: dir, Sources: config.Sources{Offline: true}})
	wantVersion(t, offline, chartAt(address, "1.x"), "1.0.0")
	wantStop(t, offline, chartAt(address, "1.1.0"), skipped, "offline")
	if asked := s.count("/index.yaml"); asked != 1 {
		t.Errorf("the index was fetched %d times, although the second run was offline", asked)
	}
	wantVersion(t, fetcher(t, Options{CacheDir: dir}), chartAt(address, "1.1.0"), "1.1.0")
}

// damage flips a bit in the middle of every file whose path holds some text.
func damage(t *testing.T, dir, text string) {
	t.Helper()
	damaged := 0
	must(0, filepath.WalkDir(dir, func(name string, entry os.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && strings.Contains(name, text) {
			content := must(os.ReadFile(name))
			content[len(content)/2] ^= 1
			must(0, os.Remove(name))
			writeFile(name, string(content))
			damaged++
		}
		return err
	}))
	if damaged == 0 {
		t.Fatalf("the cache holds no file named like %q", text)
	}
}

func TestDamagedCacheRepairsItself(t *testing.T) {
	s, dir := newSite(t), t.TempDir()
	chart := chartAt(s.publish("", "1.0.0"), "1.0.0")
	offline := Options{CacheDir: dir, Sources: config.Sources{Offline: true}}
	wantVersion(t, fetcher(t, Options{CacheDir: dir}), chart, "1.0.0")
	damage(t, dir, "")
	wantStop(t, fetcher(t, offline), chart, skipped, "offline")
	wantVersion(t, fetcher(t, Options{CacheDir: dir}), chart, "1.0.0")
	wantVersion(t, fetcher(t, offline), chart, "1.0.0")
}

func TestUnwritableCacheIsNoFault(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	writeFile(file, "")
	wantVersion(t, fetcher(t, Options{CacheDir: file}), chartAt(newSite(t).publish("", "1.0.0"), "1.0.0"), "1.0.0")
}

func TestTrimKeepsWhatWasUsedLast(t *testing.T) {
	c := newCache(t.TempDir(), "")
	fill := func(ages map[string]time.Duration) {
		for key, age := range ages {
			c.store(key, make([]byte, 100-headerSize), time.Now())
			must(0, os.Chtimes(c.path(key), time.Time{}, time.Now().Add(-age*time.Hour)))
		}
	}
	fill(map[string]time.Duration{"new": 1, "old": 2, "used again": 3})
	c.load("used again")
	c.trim(250, 24*time.Hour)
	fill(map[string]time.Duration{"forgotten": 25})
	c.trim(1000, 24*time.Hour)
	for key, want := range map[string]bool{"new": true, "used again": true, "old": false, "forgotten": false} {
		if kept := c.load(key) != nil; kept != want {
			t.Errorf("%s: kept is %t, want %t", key, kept, want)
		}
	}
}

func TestCancelledFetchIsNotRemembered(t *testing.T) {
	f, chart := fetcher(t, Options{}), chartAt(newSite(t).publish("", "1.0.0"), "1.0.0")
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := f.Fetch(cancelled, chart); err == nil {
		t.Error("a cancelled fetch went on")
	}
	wantVersion(t, f, chart, "1.0.0")
}
