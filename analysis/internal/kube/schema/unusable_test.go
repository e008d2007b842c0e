package schema

import (
	"strings"
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

func TestCheckImage(t *testing.T) {
	digest := "@sha256:" + strings.Repeat("a", 64)
	for _, fine := range []string{
		"shop", "auto", "Registry.example.test:5000/a/shop:V1_2", "shop:1" + digest, "shop:${TAG}", "$IMAGE",
		"ko://example.test/cmd/shop", "shop:{{ tag }}", "$(REGISTRY)/shop",
	} {
		if reason, _ := CheckImage(object.Wrap(fine)); reason != "" {
			t.Errorf("%s: %s", fine, reason)
		}
	}
	for _, c := range []struct {
		image, reason string
		flaw          ImageFlaw
	}{
		{"shop:", "tag is empty", Blank}, {"shop:" + digest, "tag is empty", Blank}, {"/shop:1", "its name", Blank},
		{"shop:<no value>", "no value", Blank}, {"shop:%!s(<nil>)", "no value", Blank},
		{"shop:%!s(float64=1.2)", "wrong type", Blank}, {"ghcr.io/Acme/shop:1", "lower case", Malformed},
		{"shop: 1", "white space", Malformed}, {"shop:1 ", "white space", Malformed},
		{"https://example.test/shop", "scheme", Malformed}, {"shop:1+build", "a tag has", Malformed},
		{"shop" + digest[:40], "digest", Malformed}, {"shop:1" + digest + digest, "digest", Malformed},
		{"shop:1:2", "two tags", Malformed}, {"SHOP_IMAGE", "lower case", Token}, {"shop:<tag>", "a tag has", Token},
		{"gcr.io/PROJECT_ID/shop:1", "lower case", Token}, {"__image__", "its name", Token},
	} {
		if reason, flaw := CheckImage(object.Wrap(c.image)); !strings.Contains(reason, c.reason) || flaw != c.flaw {
			t.Errorf("%s: got %q and %d, want %q and %d", c.image, reason, flaw, c.reason, c.flaw)
		}
	}
}

func TestTinyAmounts(t *testing.T) {
	pod := func(resources string) string {
		return "kind: Pod\nspec: {containers: [{resources: " + resources + "}]}"
	}
	for text, want := range map[string]string{
		pod("{limits: {memory: 512m, cpu: 500m}}"):                             "512Mi fatal",
		pod("{limits: {memory: 512}}"):                                         "512Mi fatal",
		pod("{limits: {memory: '2'}}"):                                         "2Gi fatal",
		pod("{limits: {memory: 256Ki}}"):                                       "256Mi fatal",
		pod("{requests: {memory: 128m}}"):                                      "128Mi",
		pod("{requests: {memory: 1m}, limits: {memory: 0}}"):                   "",
		pod("{limits: {memory: 1288490188800m}}"):                              "",
		pod("{limits: {memory: 536870912}}"):                                   "",
		pod("{limits: {memory: '${SIZE}m'}}"):                                  "",
		"kind: Pod\nspec: {volumes: [{emptyDir: {sizeLimit: 64m}}]}":           "64Mi",
		"kind: ResourceQuota\nspec: {hard: {limits.memory: 900m, cpu: 900m}}":  "900Mi",
		"kind: LimitRange\nspec: {limits: [{default: {memory: 300m}}]}":        "300Mi",
		"kind: Database\nspec: {disk: {resources: {requests: {storage: 9m}}}}": "9Mi",
		"kind: Database\nspec: {resources: {limits: {memory: 512m}}}":          "512Mi",
		"kind: SparkApplication\nspec: {driver: {memory: 512m}}":               "",
	} {
		objects, err := object.Decode([]byte("apiVersion: v1\nmetadata: {name: a}\n"+text), object.Origin{})
		if err != nil {
			t.Fatal(err)
		}
		got := ""
		for _, amount := range TinyAmounts(objects[0]) {
			got += amount.Meant + map[bool]string{true: " fatal"}[amount.Fatal]
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}
