package spelling

import "testing"

func TestNearest(t *testing.T) {
	known := []string{"replicas", "image", "port", "post", "tag"}
	for word, want := range map[string]string{
		"replcias": "replicas", "repliccass": "replicas", "Image": "image", "imgae": "image",
		"pot":      "", // A short word allows no edit.
		"poet":     "", // Two are as near.
		"replicas": "", "volumes": "",
	} {
		if got := Nearest(word, known); got != want {
			t.Errorf("Nearest(%s) = %q, want %q", word, got, want)
		}
	}
}

func TestClosest(t *testing.T) {
	known := []string{"review", "accept", "unaccept", "override"}
	for word, want := range map[string]string{"acept": "accept", "OVERIDE": "override", "re-review": "review"} {
		if got := Closest(word, known); got != want {
			t.Errorf("Closest(%s) = %s, want %s", word, got, want)
		}
	}
}
