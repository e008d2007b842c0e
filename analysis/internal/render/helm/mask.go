package helm

import (
	"bytes"
	"encoding/base64"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// maskRandom replaces what differs between two renders of one release by object.RandomText.
func maskRandom(first, second []*object.Object) ([]*object.Object, error) {
	others := map[string][]*object.Object{}
	slot := func(o *object.Object) string { return o.Origin.Template + " " + o.Kind }
	for _, o := range second {
		others[slot(o)] = append(others[slot(o)], o)
	}
	for i, o := range first {
		candidates := others[slot(o)]
		if len(candidates) == 0 {
			continue
		}
		if others[slot(o)] = candidates[1:]; bytes.Equal(o.JSON, candidates[0].JSON) {
			continue
		}
		masked, err := maskObject(o, candidates[0])
		if err != nil {
			return nil, err
		}
		first[i] = masked
	}
	return first, nil
}

func maskObject(o, other *object.Object) (*object.Object, error) {
	m := masker{inSecret: o.Is("", "Secret")}
	masked, err := object.New(m.mask(o.Content(), other.Content(), nil).(map[string]any), o.Origin)
	if err != nil {
		return nil, err
	}
	// The paths get their items' names from the masked object, where those are the same on every render.
	for _, field := range m.fields {
		masked.Random = append(masked.Random, masked.Root().At(field).Path())
	}
	masked.Duplicates = o.Duplicates
	return masked, nil
}

type masker struct {
	inSecret bool
	fields   []object.Path
}

// mask returns a copy of a in which what differs from b is replaced.
func (m *masker) mask(a, b any, at object.Path) any {
	if reflect.DeepEqual(a, b) {
		return a
	}
	one, other := object.Wrap(a), object.Wrap(b)
	switch {
	case one.IsMap() && other.IsMap():
		return m.maskMap(one, other, at)
	case one.IsList() && len(one.Items()) == len(other.Items()):
		items := slices.Clone(a.([]any))
		for i, item := range other.Items() {
			items[i] = m.mask(items[i], item.Value, at.Join(object.Step{Item: true, Index: i}))
		}
		return items
	}
	m.fields = append(m.fields, at)
	switch {
	case one.Str() == "" || other.Str() == "":
		return object.RandomText
	case m.inSecret && at.HasPrefix(object.Keys("data")):
		return maskEncoded(one.Str(), other.Str())
	}
	return maskText(one.Str(), other.Str())
}

func (m *masker) maskMap(one, other object.Node, at object.Path) map[string]any {
	masked := map[string]any{}
	for key, field := range one.Fields() {
		if counterpart := other.Get(key); counterpart.Written() {
			masked[key] = m.mask(field.Value, counterpart.Value, at.Child(key))
		} else if masked[object.RandomText] == nil {
			masked[object.RandomText] = object.RandomText
			m.fields = append(m.fields, at.Child(object.RandomText))
		}
	}
	return masked
}

// maskEncoded masks a Secret's value. Where a part of it is not random, the result is that part, encoded again.
func maskEncoded(a, b string) string {
	one, errOne := base64.StdEncoding.DecodeString(a)
	other, errOther := base64.StdEncoding.DecodeString(b)
	if errOne != nil || errOther != nil || !utf8.Valid(one) || !utf8.Valid(other) {
		return object.RandomText
	}
	masked := maskText(string(one), string(other))
	if strings.TrimSpace(masked) == object.RandomText {
		return object.RandomText
	}
	return base64.StdEncoding.EncodeToString([]byte(masked))
}

// token matches what is random as a whole or not at all: a PEM block, a bcrypt hash, a UUID,
// a word of base64, or one other character.
var token = regexp.MustCompile(`(?s)-----BEGIN [A-Z ]+-----.*?-----END [A-Z ]+-----|\$2[aby]\$\d\d\$[\w./]+|` +
	`[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[A-Za-z0-9+/]+=*|.`)

// maskText replaces the words that differ, so that a real change elsewhere in the text still shows.
func maskText(a, b string) string {
	one, other := token.FindAllString(a, -1), token.FindAllString(b, -1)
	if len(one) != len(other) {
		return maskMiddle(one, other)
	}
	for i := range one {
		if one[i] != other[i] {
			one[i] = object.RandomText
		}
	}
	return strings.Join(one, "")
}

// maskMiddle keeps what two texts start and end with.
func maskMiddle(one, other []string) string {
	shorter, start, end := min(len(one), len(other)), 0, 0
	for start < shorter && one[start] == other[start] {
		start++
	}
	for end < shorter-start && one[len(one)-1-end] == other[len(other)-1-end] {
		end++
	}
	return strings.Join(one[:start], "") + object.RandomText + strings.Join(one[len(one)-end:], "")
}
