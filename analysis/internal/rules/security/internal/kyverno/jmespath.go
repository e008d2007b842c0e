package kyverno

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/jmespath-community/go-jmespath"
	"github.com/jmespath-community/go-jmespath/pkg/functions"
	"github.com/jmespath-community/go-jmespath/pkg/interpreter"
	"github.com/jmespath-community/go-jmespath/pkg/parsing"
	"sigs.k8s.io/yaml"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// search evaluates JMESPath as Kyverno does. No error quotes the data.
func search(expression string, data any) (any, error) {
	tree, err := parsing.NewParser().Parse(expression)
	if err != nil {
		return nil, unknownError("leadline cannot parse one of its expressions")
	}
	if name := unknownFunction(tree); name != "" {
		return nil, unknownError("leadline does not have its function `" + name + "`")
	}
	value, err := interpreter.NewInterpreter(data, caller(), nil).Execute(tree, data)
	switch {
	case isUnknown(err):
		return nil, err
	case err != nil, value == nil && lacksKey(tree, data):
		return nil, errVariable
	}
	// Some functions give lists of other types.
	return withFloats(value), nil
}

// lacksKey reports whether a plain path names a key that is not there. That is an error in Kyverno, and not null.
func lacksKey(tree parsing.ASTNode, data any) bool {
	switch tree.NodeType {
	case parsing.ASTField:
		key, _ := tree.Value.(string)
		return object.Wrap(data).IsMap() && !object.Wrap(data).Get(key).Written()
	case parsing.ASTSubexpression, parsing.ASTIndexExpression:
		left, _ := interpreter.NewInterpreter(data, caller(), nil).Execute(tree.Children[0], data)
		if left == nil {
			return lacksKey(tree.Children[0], data)
		}
		return lacksKey(tree.Children[1], left)
	}
	return false
}

func unknownFunction(tree parsing.ASTNode) string {
	if name, _ := tree.Value.(string); tree.NodeType == parsing.ASTFunctionExpression {
		if !slices.ContainsFunc(library(), func(f jmespath.FunctionEntry) bool { return f.Name == name }) {
			return name
		}
	}
	for _, child := range tree.Children {
		if name := unknownFunction(child); name != "" {
			return name
		}
	}
	return ""
}

var caller = sync.OnceValue(func() interpreter.FunctionCaller { return interpreter.NewFunctionCaller(library()...) })

// library has JMESPath's functions, and then those of Kyverno that need no clock and no cluster.
// A later one takes the place of an earlier one of its name.
var library = sync.OnceValue(func() []jmespath.FunctionEntry {
	return append(functions.GetDefaultFunctions(),
		onText("to_upper", 1, func(a []string) (any, error) { return strings.ToUpper(a[0]), nil }),
		onText("to_lower", 1, func(a []string) (any, error) { return strings.ToLower(a[0]), nil }),
		onText("to_boolean", 1, func(a []string) (any, error) { return strconv.ParseBool(strings.ToLower(a[0])) }),
		onText("compare", 2, func(a []string) (any, error) { return float64(cmp.Compare(a[0], a[1])), nil }),
		onText("equal_fold", 2, func(a []string) (any, error) { return strings.EqualFold(a[0], a[1]), nil }),
		onText("trim", 2, func(a []string) (any, error) { return strings.Trim(a[0], a[1]), nil }),
		onText("trim_prefix", 2, func(a []string) (any, error) { return strings.TrimPrefix(a[0], a[1]), nil }),
		onText("split", 2, func(a []string) (any, error) { return withFloats(strings.Split(a[0], a[1])), nil }),
		onText("replace_all", 3, func(a []string) (any, error) { return strings.ReplaceAll(a[0], a[1], a[2]), nil }),
		onText("replace", 4, func(a []string) (any, error) {
			count, err := strconv.Atoi(a[3])
			return strings.Replace(a[0], a[1], a[2], count), err
		}),
		onText("pattern_match", 2, func(a []string) (any, error) { return wildcard(a[0], a[1]), nil }),
		onText("regex_match", 2, func(a []string) (any, error) { return regexp.MatchString(a[0], a[1]) }),
		replacing("regex_replace_all", (*regexp.Regexp).ReplaceAllString),
		replacing("regex_replace_all_literal", (*regexp.Regexp).ReplaceAllLiteralString),
		onText("base64_encode", 1, func(a []string) (any, error) {
			return base64.StdEncoding.EncodeToString([]byte(a[0])), nil
		}),
		onText("base64_decode", 1, func(a []string) (any, error) {
			decoded, err := base64.StdEncoding.DecodeString(a[0])
			return string(decoded), err
		}),
		onText("parse_json", 1, func(a []string) (value any, err error) {
			err = json.Unmarshal([]byte(a[0]), &value)
			return value, err
		}),
		onText("parse_yaml", 1, func(a []string) (value any, err error) {
			err = yaml.Unmarshal([]byte(a[0]), &value)
			return value, err
		}),
		function("label_match", 2, labelMatch), function("lookup", 2, lookup), function("items", 3, items),
		arithmetic("add", func(a, b float64) float64 { return a + b }),
		arithmetic("subtract", func(a, b float64) float64 { return a - b }),
		arithmetic("multiply", func(a, b float64) float64 { return a * b }),
		arithmetic("divide", func(a, b float64) float64 { return a / b }),
		function("sum", 1, sum),
	)
})

var (
	errArgument = errors.New("an argument has the wrong type")
	errUnits    = unknownError("it calculates with quantities or durations")
)

func function(name string, arity int, run jmespath.JpFunction) jmespath.FunctionEntry {
	arguments := slices.Repeat([]jmespath.ArgSpec{{Types: []jmespath.JpType{jmespath.JpAny}}}, arity)
	return jmespath.FunctionEntry{Name: name, Arguments: arguments, Handler: run}
}

func onText(name string, arity int, run func([]string) (any, error)) jmespath.FunctionEntry {
	return function(name, arity, func(arguments []any) (any, error) {
		texts := make([]string, len(arguments))
		for i, argument := range arguments {
			if texts[i] = object.Wrap(argument).Scalar(); texts[i] == "" && argument != "" {
				return nil, errArgument
			}
		}
		return run(texts)
	})
}

func replacing(name string, replace func(*regexp.Regexp, string, string) string) jmespath.FunctionEntry {
	return onText(name, 3, func(a []string) (any, error) {
		pattern, err := regexp.Compile(a[0])
		if err != nil {
			return nil, err
		}
		return replace(pattern, a[1], a[2]), nil
	})
}

func arithmetic(name string, run func(a, b float64) float64) jmespath.FunctionEntry {
	return function(name, 2, func(arguments []any) (any, error) {
		a, isLeft := arguments[0].(float64)
		b, isRight := arguments[1].(float64)
		switch {
		case !isLeft || !isRight:
			return nil, errUnits
		case name == "divide" && b == 0:
			return nil, errArgument
		}
		return run(a, b), nil
	})
}

func sum(arguments []any) (any, error) {
	list, _ := arguments[0].([]any)
	if len(list) == 0 {
		return nil, errArgument
	}
	total := 0.0
	for _, item := range list {
		amount, is := item.(float64)
		if !is {
			return nil, errUnits
		}
		total += amount
	}
	return total, nil
}

func labelMatch(arguments []any) (any, error) {
	wanted, labels := object.Wrap(arguments[0]), object.Wrap(arguments[1])
	if !wanted.IsMap() || !labels.IsMap() {
		return nil, errArgument
	}
	return !slices.ContainsFunc(wanted.Keys(), func(key string) bool {
		return !labels.Get(key).Exists() || labels.Get(key).Scalar() != wanted.Get(key).Scalar()
	}), nil
}

func lookup(arguments []any) (any, error) {
	from := object.Wrap(arguments[0])
	if index, is := arguments[1].(float64); is && from.IsList() {
		if list := from.Items(); index >= 0 && index < float64(len(list)) {
			return list[int(index)].Value, nil
		}
		return nil, nil
	}
	if key, is := arguments[1].(string); is && from.IsMap() {
		return from.Get(key).Value, nil
	}
	return nil, errArgument
}

func items(arguments []any) (any, error) {
	from, key, value := object.Wrap(arguments[0]), object.Wrap(arguments[1]).Str(), object.Wrap(arguments[2]).Str()
	if !from.IsMap() && !from.IsList() {
		return nil, errArgument
	}
	pairs := []any{}
	for name, field := range from.Fields() {
		pairs = append(pairs, map[string]any{key: name, value: field.Value})
	}
	for i, item := range from.Items() {
		pairs = append(pairs, map[string]any{key: float64(i), value: item.Value})
	}
	return pairs, nil
}
