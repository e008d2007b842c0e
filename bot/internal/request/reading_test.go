package request

import (
	"testing"
	"time"
)

func TestCommentsAreDueUntilTheTimeOfUpdateCanBeTrusted(t *testing.T) {
	var s State
	// The forge's clock is far from ours.
	updated, now := time.Unix(1000, 0), time.Now()
	want := func(when string, due bool) {
		t.Helper()
		if s.Read.Due(updated) != due {
			t.Fatalf("%s, the comments are due: %t", when, !due)
		}
	}
	for range 2 {
		s.Request.Updated = updated
		want("after a change", true)
		s.MarkRead(now)
		s.MarkRead(now.Add(time.Minute))
		want("while GitLab may not move the time", true)
		now = now.Add(10 * time.Minute)
		s.MarkRead(now)
		want("after the next catch-up", false)
		updated = updated.Add(time.Hour)
	}
}
