package kyverno

import (
	"bytes"
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/Masterminds/semver/v3"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules/security/internal/admission"
)

// conditions are those of a precondition or of a deny. With none, they hold.
type conditions struct {
	Any []comparing `json:"any"`
	All []comparing `json:"all"`
}

// comparing is one condition.
type comparing struct {
	Key      any    `json:"key"`
	Operator string `json:"operator"`
	Value    any    `json:"value"`
	Message  string `json:"message"`
}

// UnmarshalJSON also takes the older form, a list of which all must hold.
func (c *conditions) UnmarshalJSON(encoded []byte) error {
	if bytes.HasPrefix(encoded, []byte("[")) {
		return json.Unmarshal(encoded, &c.All)
	}
	type plain conditions
	return json.Unmarshal(encoded, (*plain)(c))
}

func (c conditions) hold(s *scope) admission.Match {
	some := admission.Yes
	if c.Any != nil {
		some = admission.Any(c.Any, s.holds)
	}
	if some == admission.No {
		return some
	}
	return some.And(admission.All(c.All, s.holds))
}

// refusal is the failure of a deny whose conditions hold.
func (c conditions) refusal(s *scope) outcome {
	var keys, messages []string
	for _, one := range slices.Concat(c.Any, c.All) {
		if s.holds(one) == admission.Yes {
			keys = append(keys, object.Wrap(one.Key).Str(), object.Wrap(one.Value).Str())
			messages = append(messages, s.message(one.Message))
		}
	}
	result := failure(admission.FieldRead(strings.Join(keys, " ")))
	result.refusals[0].Message = strings.Join(messages, " ")
	return result
}

var elementField = regexp.MustCompile(`\belement((?:\.\w+)+)`)

// fieldOfElement is the field of a loop's element that the first condition reads.
func (c conditions) fieldOfElement() object.Path {
	for _, one := range slices.Concat(c.Any, c.All) {
		if found := elementField.FindStringSubmatch(object.Wrap(one.Key).Str()); found != nil {
			return object.Keys(strings.Split(found[1], ".")[1:]...)
		}
	}
	return nil
}

func (s *scope) holds(c comparing) admission.Match {
	key, errKey := s.substitute(c.Key)
	value, errValue := s.substitute(c.Value)
	if err := cmp.Or(errKey, errValue); err != nil {
		return admission.Unknown(err.Error())
	}
	operator := strings.ToLower(c.Operator)
	if sign, orders := orderings[strings.TrimPrefix(operator, "duration")]; orders {
		order, comparable := compareValues(key, value)
		return admission.If(comparable && ordered(sign, order))
	}
	switch operator {
	case "equal", "equals":
		same, comparable := equal(key, value)
		return admission.If(comparable && same)
	case "notequal", "notequals":
		same, comparable := equal(key, value)
		return admission.If(comparable && !same)
	case "anyin", "allin", "in", "anynotin", "allnotin", "notin":
		return admission.If(membership(operator, key, value))
	}
	return admission.Unknown("it has an operator that leadline does not know")
}

var orderings = map[string]string{
	"greaterthan": ">", "greaterthanorequals": ">=", "lessthan": "<", "lessthanorequals": "<=",
}

// equal compares as Kyverno does. Values that are not comparable are neither equal nor unequal.
func equal(key, value any) (same, comparable bool) {
	switch key := key.(type) {
	case nil:
		return false, false
	case float64:
		other, is := number(value)
		return is && key == other, true
	case string:
		if order, is := compareDurations(key, value); is {
			return order == 0, true
		}
		text, isText := value.(string)
		if _, err := parseQuantity(key); err == nil && text != "" {
			order, is := compareQuantities(key, text)
			return order == 0, is
		}
		return isText && wildcard(text, key), true
	}
	return bytes.Equal(object.Wrap(key).JSON(), object.Wrap(value).JSON()), true
}

// compareDurations needs one duration. The other value can be a number of seconds.
func compareDurations(a, b any) (int, bool) {
	var amounts []time.Duration
	written := false
	for _, value := range []any{a, b} {
		if seconds, is := value.(float64); is {
			amounts = append(amounts, time.Duration(seconds)*time.Second)
		} else if parsed, err := time.ParseDuration(object.Wrap(value).Str()); err == nil && value != "0" {
			amounts, written = append(amounts, parsed), true
		}
	}
	if !written || len(amounts) < 2 {
		return 0, false
	}
	return cmp.Compare(amounts[0], amounts[1]), true
}

func compareValues(key, value any) (int, bool) {
	if order, is := compareDurations(key, value); is {
		return order, true
	}
	a, b := object.Wrap(key).Str(), object.Wrap(value).Str()
	if order, is := compareQuantities(a, b); is {
		return order, true
	}
	if left, is := number(key); is {
		right, is := number(value)
		return cmp.Compare(left, right), is
	}
	return compareAs(semver.StrictNewVersion, (*semver.Version).Compare, a, b)
}

// membership evaluates the operators on sets. Either side can be one value.
func membership(operator string, key, value any) bool {
	keys := object.Wrap(key)
	if key == nil || keys.IsMap() {
		return false
	}
	members := []string{keys.Scalar()}
	if keys.IsList() {
		members = texts(keys)
	}
	contains := setOf(value, keys.IsList())
	if contains == nil {
		return false
	}
	inside := len(slices.DeleteFunc(slices.Clone(members), func(member string) bool { return !contains(member) }))
	switch operator {
	case "anyin":
		return inside > 0
	case "allin", "in":
		return inside == len(members)
	case "allnotin":
		return inside == 0
	}
	return inside < len(members)
}

// setOf returns the test for a member of a list, of a range or of a list in JSON. It is nil for what is no set.
func setOf(value any, forList bool) func(string) bool {
	set := object.Wrap(value)
	text, isText := value.(string)
	var items []string
	switch {
	case set.IsList():
		items = texts(set)
	case isText && valueRange.MatchString(text):
		return func(member string) bool { return matchTerm(text, member) }
	case isText && json.Valid([]byte(text)) && json.Unmarshal([]byte(text), &items) == nil:
	case isText, forList && set.Scalar() != "":
		items = []string{set.Scalar()}
	default:
		return nil
	}
	// A wildcard counts on either side, except in one key that is compared with one string.
	return func(member string) bool {
		return slices.ContainsFunc(items, func(item string) bool {
			return wildcard(item, member) || ((forList || !isText) && wildcard(member, item))
		})
	}
}

func texts(list object.Node) (all []string) {
	for _, item := range list.Items() {
		if item.IsMap() || item.IsList() || !item.Exists() {
			all = append(all, string(item.JSON()))
		} else {
			all = append(all, item.Scalar())
		}
	}
	return all
}
