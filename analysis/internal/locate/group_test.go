package locate

import (
	"strings"
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

func TestAFindingTellsAllThatItsCauseHarms(t *testing.T) {
	harm := func(name, field, key, message string) *problem {
		service := &object.Object{ID: object.ID{Kind: "Service", Name: name}}
		at := model.Subject{Object: service, Field: object.Keys(field)}
		return &problem{Found: model.Found{Problem: model.Problem{At: at, Key: key, Message: message}}}
	}
	lead := harm("a", "spec", "1", "One.")
	for want, others := range map[string][]*problem{
		"":      {harm("a", "spec", "1", "One, in another cluster.")},
		" Two.": {harm("a", "spec", "2", "Two.")},
		" Two. Three. Further problems of this kind: 1.": {
			harm("a", "spec", "2", "Two."), harm("a", "spec", "3", "Three."), harm("a", "spec", "4", "Four."),
		},
		" It also affects `Service/b` and `status`.": {
			harm("a", "status", "1", ""), harm("b", "spec", "1", ""), harm("b", "status", "1", ""),
		},
		" It also affects `Service/b`, `Service/c`, `Service/d` and 1 more.": {
			harm("b", "spec", "1", ""), harm("c", "spec", "1", ""),
			harm("d", "spec", "1", ""), harm("e", "spec", "1", ""),
		},
	} {
		g := &group{problems: append([]*problem{lead}, others...)}
		if got := strings.TrimPrefix(g.message(), "One."); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
