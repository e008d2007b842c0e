package kyverno

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// matchScalar tests a value against a pattern that is no map and no list.
func matchScalar(pattern, value any) bool {
	switch pattern := pattern.(type) {
	case nil:
		return value == nil || value == "" || value == false || value == int64(0) || value == 0.0
	case bool:
		return value == pattern
	case string:
		return value == pattern || slices.ContainsFunc(strings.Split(pattern, "|"), func(choice string) bool {
			fails := func(term string) bool { return !matchTerm(strings.Trim(term, " "), value) }
			return !slices.ContainsFunc(strings.Split(choice, "&"), fails)
		})
	}
	wanted, _ := number(pattern)
	got, is := number(value)
	return is && got == wanted
}

var (
	valueRange = regexp.MustCompile(`^([-+]?\d+(?:\.\d+)?[A-Za-z]*)(!?)-([-+]?\d+(?:\.\d+)?[A-Za-z]*)$`)
	comparison = regexp.MustCompile(`(?s)^(>=|<=|>|<|!)(.+)$`)
)

func matchTerm(term string, value any) bool {
	if ends := valueRange.FindStringSubmatch(term); ends != nil && ends[2] == "" {
		return matchTerm(">="+ends[1], value) && matchTerm("<="+ends[3], value)
	} else if ends != nil {
		return matchTerm("<"+ends[1], value) || matchTerm(">"+ends[3], value)
	}
	operator := ""
	if parts := comparison.FindStringSubmatch(term); parts != nil {
		operator, term = parts[1], strings.TrimSpace(parts[2])
	}
	node := object.Wrap(value)
	if node.IsMap() {
		return false
	}
	amount := node.Scalar()
	if value == nil {
		amount = "0"
	}
	if order, is := compareAs(time.ParseDuration, cmp.Compare, amount, term); is {
		return ordered(operator, order)
	}
	if order, is := compareQuantities(amount, term); is {
		return ordered(operator, order)
	}
	return value != nil && (operator == "" || operator == "!") && wildcard(term, amount) == (operator == "")
}

// compareAs orders two texts, if both parse.
func compareAs[T any](parse func(string) (T, error), compare func(T, T) int, a, b string) (int, bool) {
	left, errLeft := parse(a)
	right, errRight := parse(b)
	if errLeft != nil || errRight != nil {
		return 0, false
	}
	return compare(left, right), true
}

func compareQuantities(a, b string) (int, bool) {
	return compareAs(parseQuantity, func(a, b resource.Quantity) int { return a.Cmp(b) }, a, b)
}

// hugeExponent is in texts such as the commit "1e99999999", which take minutes to parse as a quantity.
var hugeExponent = regexp.MustCompile(`[eE][-+]?\d{4,}$`)

func parseQuantity(text string) (resource.Quantity, error) {
	if hugeExponent.MatchString(text) {
		return resource.Quantity{}, resource.ErrSuffix
	}
	return resource.ParseQuantity(text)
}

func ordered(operator string, order int) bool {
	switch operator {
	case "!":
		return order != 0
	case ">":
		return order > 0
	case ">=":
		return order >= 0
	case "<":
		return order < 0
	case "<=":
		return order <= 0
	}
	return order == 0
}

// number reads a number, or a string that is one.
func number(value any) (float64, bool) {
	parsed, err := strconv.ParseFloat(object.Wrap(value).Scalar(), 64)
	return parsed, err == nil
}
