package cachefile

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestOldValuesAreRemovedOnceADay(t *testing.T) {
	dir := t.TempDir()
	current, earlier := In(dir, "renders", "now"), In(dir, "renders", "before")
	foreign := Folder{dir: filepath.Join(dir, "renders", "holiday")}
	age := func(file string, by time.Duration) {
		t.Helper()
		if err := os.Chtimes(file, time.Time{}, time.Now().Add(-by)); err != nil {
			t.Fatal(err)
		}
	}
	holds := func(f Folder, name string) bool { return Load(f, name, new(int)) }
	for _, f := range []Folder{current, earlier, foreign} {
		Store(f, "old", 1)
		age(filepath.Join(f.dir, "old"), maxAge+time.Hour)
	}
	Store(current, "recent", 1)
	age(filepath.Join(current.dir, "recent"), maxAge-time.Hour)
	if !holds(current, "old") {
		t.Fatal("the cache was trimmed twice in a day")
	}

	age(filepath.Join(dir, "renders", trimMark), trimEvery+time.Hour)
	Store(current, "new", 1)
	if holds(current, "old") {
		t.Error("an old value stays")
	}
	if _, err := os.Stat(earlier.dir); !os.IsNotExist(err) {
		t.Errorf("the folder of earlier settings stays: %v", err)
	}
	if !holds(current, "recent") || !holds(current, "new") {
		t.Error("a recent value is gone")
	}
	if !holds(foreign, "old") {
		t.Error("a file outside the cache's own folders is gone")
	}
}
