package selector

import (
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

func TestMatch(t *testing.T) {
	labels := Labels{"app": "shop", "tier": "${TIER}", "hash": Unknown}
	for selector, want := range map[string]Answer{
		`{}`:                                          Yes,
		`{"matchLabels":{"app":"shop"}}`:              Yes,
		`{"matchLabels":{"app":"cart"}}`:              No,
		`{"matchLabels":{"app":"${APP}"}}`:            Maybe,
		`{"matchLabels":{"team":"${TEAM}"}}`:          No,
		`{"matchLabels":{"tier":"web"}}`:              Maybe,
		`{"matchLabels":{"tier":"${TIER}"}}`:          Yes,
		`{"matchLabels":{"hash":"(random)"}}`:         Maybe,
		`{"matchLabels":{"tier":"web","app":"cart"}}`: No,
		`{"matchExpressions":[{"key":"app","operator":"In","values":["cart","shop"]}]}`: Yes,
		`{"matchExpressions":[{"key":"app","operator":"NotIn","values":["shop"]}]}`:     No,
		`{"matchExpressions":[{"key":"team","operator":"NotIn","values":["a"]}]}`:       Yes,
		`{"matchExpressions":[{"key":"hash","operator":"Exists"}]}`:                     Yes,
		`{"matchExpressions":[{"key":"app","operator":"DoesNotExist"}]}`:                No,
	} {
		if got := Match(object.WrapJSON([]byte(selector)), labels); got != want {
			t.Errorf("%s gives %d, want %d", selector, got, want)
		}
	}
}
