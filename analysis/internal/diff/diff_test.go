package diff

import (
	"slices"
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

func pod(t *testing.T, metadata, spec string) *object.Object {
	t.Helper()
	text := "apiVersion: v1\nkind: Pod\nmetadata: {name: shop, " + metadata + "}\nspec: " + spec
	objects, err := object.Decode([]byte(text), object.Origin{})
	if err != nil {
		t.Fatal(err)
	}
	return objects[0].Placed("unit", "prod", "web")
}

func TestFields(t *testing.T) {
	for name, test := range map[string]struct {
		before, after string
		want          []string
	}{
		"named item": {
			`{containers: [{name: a, image: x}, {name: b, image: x}]}`,
			`{containers: [{name: b, image: z}, {name: a, image: x}]}`,
			[]string{"spec.containers[name=b].image"},
		},
		"items come and go": {
			`{volumes: [{name: a}, {name: b}]}`,
			`{volumes: [{name: c}, {name: a}]}`,
			[]string{"spec.volumes[name=c]", "spec.volumes[name=b]"},
		},
		"init order": {
			`{initContainers: [{name: a}, {name: b}]}`,
			`{initContainers: [{name: b}, {name: a}]}`,
			[]string{"spec.initContainers"},
		},
		"argument order":    {`{args: [a, b]}`, `{args: [b, a]}`, []string{"spec.args[0]", "spec.args[1]"}},
		"one more argument": {`{args: [a]}`, `{args: [b, a]}`, []string{"spec.args"}},
		"free order": {
			`{tolerations: [{key: a}, {key: b}], env: [{name: A}, {name: B}]}`,
			`{tolerations: [{key: b}, {key: a}], env: [{name: B}, {name: A}]}`,
			nil,
		},
		"dependent variable": {
			`{env: [{name: A}, {name: B, value: $(A)}]}`,
			`{env: [{name: B, value: $(A)}, {name: A}]}`,
			[]string{"spec.env"},
		},
		"null and absent":  {`{a: null, labels: {}}`, `{b: null}`, nil},
		"empty map counts": {`{}`, `{emptyDir: {}}`, []string{"spec.emptyDir"}},
		"another type":     {`{a: 1, b: {c: 1}}`, `{a: "1", b: [c]}`, []string{"spec.a", "spec.b"}},
		"dotted key":       {`{data: {a.b: x}}`, `{}`, []string{`spec.data["a.b"]`}},
	} {
		var got []string
		for _, field := range Fields(pod(t, "", test.before), pod(t, "", test.after)) {
			got = append(got, field.String())
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestWritingOutTheNamespaceIsNoChange(t *testing.T) {
	before, after := pod(t, "", "{}"), pod(t, "namespace: web", "{}")
	if changes := Objects([]*object.Object{before}, []*object.Object{after}); len(changes) > 0 {
		t.Errorf("got %+v", changes)
	}
}

func TestAFieldThatStopsBeingRandomIsAChange(t *testing.T) {
	before, after := pod(t, "", "{token: a}"), pod(t, "", "{token: b}")
	before.Random = []object.Path{object.Keys("spec", "token")}
	if len(Fields(before, after)) != 1 {
		t.Error("a fixed value in place of a random one is not reported")
	}
	if after.Random = before.Random; len(Fields(before, after)) != 0 {
		t.Error("a value that is random on both sides is reported")
	}
}

func TestVersionsShowADigestOnlyWhenTheTagStays(t *testing.T) {
	images := func(a, b string) *object.Object {
		return pod(t, "", "{containers: [{name: a, image: '"+a+"'}, {name: b, image: '"+b+"'}]}")
	}
	var got []string
	change := model.Change{
		Before: images("shop:1@sha256:aa", "host:5000/db:2@sha256:bb"),
		After:  images("shop:2@sha256:cc", "host:5000/db:2@sha256:dd"),
	}
	for _, version := range Versions([]model.Change{change}, nil) {
		got = append(got, version.Name+" "+version.Before+" "+version.After)
	}
	if want := []string{"host:5000/db 2@sha256:bb 2@sha256:dd", "shop 1 2"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
