package retention

import (
	"slices"
	"testing"
	"time"
)

func TestEnforce(t *testing.T) {
	for name, test := range map[string]struct {
		limit Limit
		want  []string
	}{
		"all fits":                     {Limit{Size: 30, Age: 4 * time.Hour}, nil},
		"too old":                      {Limit{Size: 30, Age: 150 * time.Minute}, []string{"old"}},
		"the least recently used goes": {Limit{Size: 19, Age: 4 * time.Hour}, []string{"middle", "old"}},
		"what may be in use stays": {
			Limit{Size: 0, Age: 4 * time.Hour, Grace: 90 * time.Minute}, []string{"middle", "old"},
		},
	} {
		entry := func(path string, age time.Duration) Entry {
			return Entry{Path: path, Size: 10, Used: time.Now().Add(-age)}
		}
		var removed []string
		entries := []Entry{entry("old", 3*time.Hour), entry("new", time.Hour), entry("middle", 2*time.Hour)}
		err := test.limit.Enforce(entries, func(path string) error {
			removed = append(removed, path)
			return nil
		})
		if err != nil || !slices.Equal(removed, test.want) {
			t.Errorf("%s: removed %v, %v", name, removed, err)
		}
	}
}
