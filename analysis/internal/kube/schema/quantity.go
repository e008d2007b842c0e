package schema

import (
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// hugeExponent matches a quantity whose digits would take minutes to work out.
var hugeExponent = regexp.MustCompile(`[eE][-+]?\d{4}`)

func parseQuantity(text string) (resource.Quantity, bool) {
	if hugeExponent.MatchString(text) {
		return resource.Quantity{}, false
	}
	quantity, err := resource.ParseQuantity(strings.TrimSpace(text))
	return quantity, err == nil
}

// Quantity reads a field that holds one, such as `512Mi`.
func Quantity(n object.Node) (resource.Quantity, bool) {
	quantity, ok := parseQuantity(n.Scalar())
	return quantity, ok && n.Known()
}

// exceeds reports whether both fields hold quantities, and the first is the greater.
func exceeds(a, b object.Node) bool {
	first, okA := parseQuantity(a.Scalar())
	second, okB := parseQuantity(b.Scalar())
	return okA && okB && first.Cmp(second) > 0
}

func quantitiesNotNegative(c *checker, list object.Node) {
	for _, amount := range list.Fields() {
		quantityNotNegative(c, amount)
	}
}

func quantityNotNegative(c *checker, n object.Node) {
	if quantity, ok := parseQuantity(n.Scalar()); ok && quantity.Sign() < 0 {
		c.fail(n, "must not be negative")
	}
}

func quantityAboveZero(c *checker, n object.Node) {
	if !n.Exists() {
		c.missing(n)
	} else if size, ok := parseQuantity(n.Scalar()); ok && size.Sign() <= 0 {
		c.fail(n, "must be above zero")
	}
}
