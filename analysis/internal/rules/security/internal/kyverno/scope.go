package kyverno

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"regexp"
	"strings"
	"sync"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules/security/internal/admission"
)

// scope holds the variables that a rule's expressions can read.
type scope struct {
	request  *admission.Request
	supplied []*object.Object
	// whole is the object as it is. It differs from that of request in a rule that Kyverno writes for a workload.
	whole  *object.Object
	values map[string]any
	// lazy has the variables that are worked out when an expression first names them.
	lazy map[string]func() (any, error)
	// depth counts the loops around it.
	depth int
}

type contextEntry struct {
	Name     string `json:"name"`
	Variable *struct {
		Value    any    `json:"value"`
		JMESPath string `json:"jmesPath"`
		Default  any    `json:"default"`
	} `json:"variable"`
	ConfigMap *struct {
		Name      string `json:"name"`
		Namespace string `json:"namespace"`
	} `json:"configMap"`
}

// unknownError means that Kyverno could evaluate something, and leadline cannot.
type unknownError string

func (e unknownError) Error() string { return string(e) }

func isUnknown(err error) bool {
	_, is := errors.AsType[unknownError](err)
	return is
}

var errVariable = errors.New("one of its variables has no value for the object")

// wholeObject is the variable that stands for `request."object"`. The quotes keep Kyverno from rewriting that for the
// pods of a workload.
const wholeObject = "_object"

func newScope(request *admission.Request, supplied []*object.Object) *scope {
	ofUser := func() (any, error) { return nil, unknownError(admission.DependsOnUser) }
	s := &scope{request: request, whole: request.Object, supplied: supplied, values: map[string]any{}}
	s.lazy = map[string]func() (any, error){
		wholeObject:          sync.OnceValues(func() (any, error) { return withFloats(s.whole.Content()), nil }),
		"request":            sync.OnceValues(func() (any, error) { return withFloats(request.Review()), nil }),
		"images":             sync.OnceValues(func() (any, error) { return images(request.Object) }),
		"serviceAccountName": ofUser, "serviceAccountNamespace": ofUser,
	}
	return s
}

// withFloats copies a value with the only kind of number that JMESPath knows.
func withFloats(value any) (copied any) {
	_ = json.Unmarshal(object.Wrap(value).JSON(), &copied)
	return copied
}

func (s *scope) child() *scope {
	inner := *s
	inner.values, inner.lazy = maps.Clone(s.values), maps.Clone(s.lazy)
	return &inner
}

// with adds the entries of a context. Each sees those before it.
func (s *scope) with(entries []contextEntry) *scope {
	for _, entry := range entries {
		outer := s
		s = s.child()
		s.lazy[entry.Name] = sync.OnceValues(func() (any, error) { return outer.load(entry) })
	}
	return s
}

func (s *scope) load(entry contextEntry) (any, error) {
	if wanted := entry.ConfigMap; wanted != nil {
		for _, o := range s.supplied {
			inNamespace := o.Namespace == wanted.Namespace || (wanted.Namespace == "" && o.Namespace == "default")
			if o.Is("", "ConfigMap") && o.Name == wanted.Name && inNamespace && o.Get("data").AllKnown() {
				return withFloats(o.Content()), nil
			}
		}
		return nil, unknownError("it reads a ConfigMap that git does not show")
	}
	if entry.Variable == nil {
		return nil, unknownError("it asks the cluster, a service or a registry for `" + entry.Name + "`")
	}
	value, errValue := s.substitute(entry.Variable.Value)
	path, errPath := s.substitute(entry.Variable.JMESPath)
	if err := cmp.Or(errValue, errPath); err != nil {
		return nil, err
	}
	var err error
	if expression := object.Wrap(path).Str(); expression != "" && value != nil {
		value, err = search(expression, value)
	} else if expression != "" {
		value, err = s.search(expression)
	}
	if isUnknown(err) {
		return nil, err
	}
	if value == nil && entry.Variable.Default == nil {
		return nil, errVariable
	}
	if value == nil {
		return s.substitute(entry.Variable.Default)
	}
	return value, nil
}

var (
	// variableName matches the words of an expression that follow no dot.
	variableName = regexp.MustCompile(`(?:^|[^.\w])([A-Za-z_]\w*)`)
	asksForUser  = regexp.MustCompile(`\brequest\.(userInfo|roles|clusterRoles)\b`)
)

// search evaluates an expression on the variables.
func (s *scope) search(expression string) (any, error) {
	if asksForUser.MatchString(expression) {
		return nil, unknownError(admission.DependsOnUser)
	}
	if s.request.ReadsUnknown(expression, s.whole) {
		return nil, unknownError(admission.DependsOnValue)
	}
	expression = strings.ReplaceAll(expression, `request."object"`, wholeObject)
	values := maps.Clone(s.values)
	for _, word := range variableName.FindAllStringSubmatch(expression, -1) {
		if load := s.lazy[word[1]]; load != nil {
			var err error
			if values[word[1]], err = load(); err != nil {
				return nil, err
			}
		}
	}
	return search(expression, values)
}
