package schema

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// TinyAmount is an amount of memory or storage that has the wrong unit, or none.
type TinyAmount struct {
	At    object.Node
	Bytes float64
	// Meant is the likely amount, or empty.
	Meant string
	// Fatal is set for the memory limit of a container.
	Fatal bool
}

// leastMemory is less than any runtime needs to start a container.
const leastMemory = 1 << 20

var (
	byteResources = []string{"memory", "storage", "ephemeral-storage"}
	// amountPatterns has the built-in fields that hold such amounts outside of `resources`.
	amountPatterns = map[string][]string{
		"PersistentVolume": {"spec.capacity.*"},
		"ResourceQuota":    {"spec.hard.*"},
		"LimitRange":       {"spec.limits[].*.*"},
	}
)

// TinyAmounts finds them under any `resources` of an object of any kind, and in the other fields of built-in kinds.
func TinyAmounts(o *object.Object) (found []TinyAmount) {
	mentions := func(word string) bool { return bytes.Contains(o.JSON, []byte(word+`":`)) }
	if o.Kind == CRDKind || (!slices.ContainsFunc(byteResources, mentions) && !mentions("sizeLimit")) {
		return nil
	}
	fields := o.PodTemplate().Find("spec.volumes[].emptyDir.sizeLimit")
	for _, pattern := range amountPatterns[o.Kind] {
		if o.Group == "" {
			fields = append(fields, o.Root().Find(pattern)...)
		}
	}
	o.Root().Walk(func(n object.Node) bool {
		if strings.HasSuffix(strings.ToLower(n.Key()), "resources") {
			fields = slices.Concat(fields, n.Find("requests.*"), n.Find("limits.*"))
		}
		return true
	})
	for _, n := range fields {
		if amount, is := tinyAmount(n); is {
			amount.Fatal = slices.ContainsFunc(o.Containers(), func(container object.Node) bool {
				return n.Path().HasPrefix(container.Get("resources", "limits", "memory").Path())
			})
			found = append(found, amount)
		}
	}
	return found
}

func tinyAmount(n object.Node) (TinyAmount, bool) {
	// A quota writes "requests.memory".
	key, path := n.Key()[strings.LastIndexByte(n.Key(), '.')+1:], n.Path()
	quantity, known := Quantity(n)
	if !known || (key != "sizeLimit" && !slices.Contains(byteResources, key)) {
		return TinyAmount{}, false
	}
	amount := TinyAmount{At: n, Bytes: quantity.AsApproximateFloat64()}
	digits := strings.TrimRight(strings.TrimSpace(n.Scalar()), "mkKi")
	unit := strings.TrimPrefix(strings.TrimSpace(n.Scalar()), digits)
	number, err := strconv.ParseFloat(digits, 64)
	isLimit := key == "memory" && path[len(path)-2].Key == "limits"
	switch {
	// The server itself writes 1.2Gi as 1288490188800m, and a request of 1 is a way to ask for nothing.
	case err != nil, amount.Bytes <= 0, amount.Bytes >= leastMemory, !isLimit && number <= 1:
		return amount, false
	case unit != "m" && !isLimit:
		return amount, false
	case unit == "" && number < 16:
		amount.Meant = digits + "Gi"
	case number < 1<<17:
		amount.Meant = digits + "Mi"
	}
	return amount, true
}
