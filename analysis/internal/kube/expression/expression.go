// Package expression evaluates the catalog's CEL. What git does not show is an error to CEL, so an expression whose
// result depends on it has no result.
package expression

import (
	"errors"
	"reflect"
	"regexp"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/ext"
	"github.com/google/cel-go/interpreter"
	"k8s.io/apiserver/pkg/cel/library"
	"k8s.io/utils/lru"
)

// MaxCost bounds one evaluation, in CEL's units. It is ten times what the API server gives one expression.
const MaxCost = 10_000_000

// ErrTooCostly is the error of an expression that was stopped.
var ErrTooCostly = errors.New("it costs too much")

var environment = sync.OnceValues(func() (*cel.Env, error) {
	options := []cel.EnvOption{
		cel.OptionalTypes(), cel.CrossTypeNumericComparisons(true),
		ext.Strings(), ext.Sets(), ext.Lists(), ext.Bindings(), ext.TwoVarComprehensions(),
		library.Quantity(), library.IP(), library.CIDR(), library.Regex(), library.URLs(),
		cel.Function("selects", cel.Overload("selects_labels", []*cel.Type{cel.DynType, cel.DynType}, cel.BoolType,
			cel.BinaryBinding(selects))),
		cel.Function("parses", cel.Overload("parses_text", []*cel.Type{cel.StringType, cel.StringType}, cel.BoolType,
			cel.BinaryBinding(parses))),
	}
	for name := range (Variables{}).byName() {
		options = append(options, cel.Variable(name, cel.DynType))
	}
	return cel.NewEnv(options...)
})

var programs = lru.New(4096)

func compile(text string) (cel.Program, error) {
	if known, found := programs.Get(text); found {
		return known.(cel.Program), nil
	}
	env, err := environment()
	if err != nil {
		return nil, err
	}
	checked, issues := env.Compile(text)
	if issues.Err() != nil {
		return nil, errors.New(issues.Errors()[0].Message)
	}
	program, err := env.Program(checked, cel.CostLimit(MaxCost),
		cel.CostTracking(&library.CostEstimator{}))
	if err == nil {
		programs.Add(text, program)
	}
	return program, err
}

// Validate reports why an expression does not compile.
func Validate(text string) error {
	_, err := compile(text)
	return err
}

func (v Variables) evaluate(text string) (ref.Val, error) {
	program, err := compile(text)
	if err != nil {
		return nil, err
	}
	result, _, err := program.Eval(v.byName())
	if _, stopped := errors.AsType[interpreter.EvalCancelledError](err); stopped {
		return nil, ErrTooCostly
	}
	return result, err
}

// Bool evaluates a condition. An error means that its value is not known.
func (v Variables) Bool(text string) (bool, error) {
	if text == "true" {
		return true, nil
	}
	result, err := v.evaluate(text)
	if err != nil {
		return false, err
	}
	value, isBool := result.(types.Bool)
	if !isBool {
		return false, errors.New("it is no condition")
	}
	return bool(value), nil
}

// Holds reports whether a condition is known to hold. An empty one does.
func (v Variables) Holds(text string) bool {
	if text == "" {
		return true
	}
	value, _ := v.Bool(text)
	return value
}

// MayHold reports whether a condition holds or has no result.
func (v Variables) MayHold(text string) bool {
	value, err := v.Bool(text)
	return value || err != nil
}

// Strings evaluates a list of texts.
func (v Variables) Strings(text string) ([]string, error) {
	result, err := v.evaluate(text)
	if err != nil {
		return nil, err
	}
	list, err := result.ConvertToNative(reflect.TypeFor[[]string]())
	if err != nil {
		return nil, err
	}
	return list.([]string), nil
}

var blank = regexp.MustCompile(`\{\{(.+?)\}\}`)

// Blanks lists the expressions of a sentence, which stand in `{{ }}`.
func Blanks(sentence string) (expressions []string) {
	for _, match := range blank.FindAllStringSubmatch(sentence, -1) {
		expressions = append(expressions, match[1])
	}
	return expressions
}

// Fill writes the values of a sentence's expressions into it.
func (v Variables) Fill(sentence string) string {
	const longest = 120
	return blank.ReplaceAllStringFunc(sentence, func(match string) string {
		result, err := v.evaluate(match[2 : len(match)-2])
		if err != nil {
			return "…"
		}
		text, isText := result.ConvertToType(types.StringType).(types.String)
		words := []rune(strings.Join(strings.Fields(strings.ReplaceAll(string(text), "`", "'")), " "))
		if !isText || len(words) > longest {
			return string(words[:min(len(words), longest)]) + "…"
		}
		return string(words)
	})
}
