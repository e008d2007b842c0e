package schema

import (
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/config/spelling"
)

// check tests a field against one constraint.
type check func(c *checker, n object.Node)

// constraints is what the API server asks of a type beyond its shape.
type constraints struct {
	required []string
	// checks run on the fields that are set and have the right form.
	checks checks
	// whole runs on the value itself, for constraints between its fields.
	whole check
	// defaults lists the values that the server writes into fields that are left out.
	defaults defaults
}

type (
	checks   map[string]check
	defaults map[string]any
	// table holds the constraints of Go types. Each kind_*.go file has the table for one area of the API.
	table map[reflect.Type]constraints
)

var constraintTable = sync.OnceValue(func() table {
	merged := table{}
	for _, part := range []table{
		metadataConstraints(), podConstraints(), schedulingConstraints(), volumeConstraints(),
		containerConstraints(), environmentConstraints(), probeConstraints(),
		workloadConstraints(), jobConstraints(), scalingConstraints(),
		serviceConstraints(), networkConstraints(), dataConstraints(), storageConstraints(),
		accessConstraints(), admissionConstraints(), crdConstraints(), fluxConstraints(),
	} {
		maps.Copy(merged, part)
	}
	return merged
})

// need and is make the lists of keys and of values in a table short to write.
func need(keys ...string) []string { return keys }
func is(values ...string) []string { return values }

func all(list ...check) check {
	return func(c *checker, n object.Node) {
		for _, one := range list {
			one(c, n)
		}
	}
}

// each checks every item of a list.
func each(one check) check {
	return func(c *checker, n object.Node) {
		for _, item := range n.Items() {
			one(c, item)
		}
	}
}

// at checks the fields that a pattern finds, for a constraint that holds only in one parent.
func at(pattern string, one check) check {
	return func(c *checker, n object.Node) {
		for _, found := range n.Find(pattern) {
			if found.Value != "" {
				one(c, found)
			}
		}
	}
}

// with demands fields that are not empty.
func with(keys ...string) check {
	return func(c *checker, n object.Node) {
		for _, key := range keys {
			if isZero(n.Get(key).Value) {
				c.missing(n.Get(key))
			}
		}
	}
}

func (c *checker) missing(n object.Node) {
	fault := Fault{At: n, Code: "required", Text: "is required"}
	if n.Exists() {
		fault.Text = "must not be empty"
	}
	c.add(fault)
}

func oneOf(allowed ...string) check {
	return func(c *checker, n object.Node) {
		if !slices.Contains(allowed, n.Scalar()) {
			c.add(notAmong(n, allowed))
		}
	}
}

func notAmong(n object.Node, allowed []string) Fault {
	fault := Fault{At: n, Code: "enum", Text: fmt.Sprintf("must be %s, not %s", Alternatives(allowed), Quote(n))}
	if near := spelling.Nearest(n.Scalar(), allowed); near != "" {
		fault.Value = near
	}
	return fault
}

func between(least, most int64) check {
	return func(c *checker, n object.Node) {
		switch number, is := n.Int(); {
		case !is, number >= least && number <= most:
		case most == math.MaxInt64:
			c.add(Fault{At: n, Code: "range", Text: fmt.Sprintf("must be at least %d, not %d", least, number)})
		default:
			c.add(Fault{At: n, Code: "range", Text: fmt.Sprintf("must be from %d to %d, not %d", least, most, number)})
		}
	}
}

var (
	notNegative = between(0, math.MaxInt64)
	positive    = between(1, math.MaxInt64)
	portNumber  = between(1, math.MaxUint16)
	protocol    = oneOf("TCP", "UDP", "SCTP")
)

// onlyWhen refuses the keys unless the field that by names has one of the wanted values. "" stands for no value.
func onlyWhen(by string, wanted []string, keys ...string) check {
	return func(c *checker, n object.Node) {
		if slices.Contains(wanted, n.Get(by).Scalar()) {
			return
		}
		for _, key := range keys {
			if field := n.Get(key); field.IsMap() || !isZero(field.Value) {
				named := slices.DeleteFunc(slices.Clone(wanted), func(value string) bool { return value == "" })
				c.conflict(field, n.Get(by), "may be set only when `%s` is %s", by, Alternatives(named))
			}
		}
	}
}

// when runs a check if the field that by names has that value.
func when(by, value string, then check) check {
	return func(c *checker, n object.Node) {
		if n.Get(by).Scalar() == value {
			then(c, n)
		}
	}
}

func forbidden(where string) check {
	return func(c *checker, n object.Node) { c.fail(n, "may not be set %s", where) }
}

func atMostItems(most int) check {
	return func(c *checker, n object.Node) {
		if len(n.Items()) > most {
			c.fail(n, "may have at most %d items", most)
		}
	}
}

func atMostOne(keys ...string) check {
	return func(c *checker, n object.Node) {
		if set := written(n, keys); len(set) > 1 {
			c.conflict(set[1], set[0], "cannot be set together with `%s`", set[0].Key())
		}
	}
}

func atLeastOne(keys ...string) check {
	return func(c *checker, n object.Node) {
		if len(written(n, keys)) == 0 {
			c.fail(n, "needs %s", Alternatives(keys))
		}
	}
}

func exactlyOne(keys ...string) check { return all(atLeastOne(keys...), atMostOne(keys...)) }

func written(n object.Node, keys []string) []object.Node {
	var set []object.Node
	for _, key := range keys {
		if value := n.Map()[key]; value != nil && value != "" {
			set = append(set, n.Get(key))
		}
	}
	return set
}

// jsonKeys lists the keys of a struct's fields, for a struct of which only one may be set.
func jsonKeys[T any]() []string {
	var keys []string
	for field := range reflect.TypeFor[T]().Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		keys = append(keys, key)
	}
	return keys
}

// keysKnown reports whether a map is known and has no placeholder in its keys.
func keysKnown(n object.Node) bool {
	return n.Known() && !slices.ContainsFunc(n.Keys(), object.HasPlaceholder)
}

// unique refuses two items of a list that agree in all the keys. An item without the first key is skipped.
func unique(keys ...string) check {
	return func(c *checker, list object.Node) { c.distinct(list.Items(), keys...) }
}

const mustBeUnique = "must be unique, and %s is used twice"

func (c *checker) distinct(items []object.Node, keys ...string) {
	seen := map[string]object.Node{}
	for _, item := range items {
		first := item.Get(keys[0])
		if isZero(first.Value) {
			continue
		}
		var identity []string
		for _, key := range keys {
			value := item.Get(key).Scalar()
			if key == "protocol" && value == "" {
				value = "TCP"
			}
			identity = append(identity, value)
		}
		joined := strings.Join(identity, "\x00")
		if earlier, taken := seen[joined]; taken {
			c.add(Fault{
				At: first, Also: []object.Node{earlier.Get(keys[0])},
				Code: mustBeUnique, Text: fmt.Sprintf(mustBeUnique, Quote(first)), Copies: equalItems(item, earlier),
			})
		}
		seen[joined] = item
	}
}
