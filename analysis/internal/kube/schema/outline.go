package schema

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

var outlineForms = map[string]*shape{
	"string": textShape, "boolean": flagShape, "integer": numberShape, "any": anyShape, "labels": textMap,
	"number": {form: numberForm}, "int-or-string": {form: intOrStringForm}, "quantity": {form: quantityForm},
}

// outlineTypes lists the types of Kubernetes that an outline can name.
var outlineTypes = []reflect.Type{
	reflect.TypeFor[metav1.LabelSelector](), reflect.TypeFor[corev1.Affinity](), reflect.TypeFor[corev1.Container](),
	reflect.TypeFor[corev1.ConfigMapKeySelector](), reflect.TypeFor[corev1.SecretKeySelector](),
	reflect.TypeFor[corev1.EnvFromSource](), reflect.TypeFor[corev1.EnvVar](), reflect.TypeFor[corev1.Probe](),
	reflect.TypeFor[corev1.LocalObjectReference](), reflect.TypeFor[corev1.PersistentVolumeClaimSpec](),
	reflect.TypeFor[corev1.PodSecurityContext](), reflect.TypeFor[corev1.SecurityContext](),
	reflect.TypeFor[corev1.PodTemplateSpec](), reflect.TypeFor[corev1.ResourceRequirements](),
	reflect.TypeFor[corev1.Toleration](), reflect.TypeFor[corev1.TopologySpreadConstraint](),
	reflect.TypeFor[corev1.Volume](), reflect.TypeFor[corev1.VolumeMount](), reflect.TypeFor[batchv1.JobSpec](),
	reflect.TypeFor[appsv1.DeploymentStrategy](), reflect.TypeFor[autoscalingv2.HorizontalPodAutoscalerBehavior](),
}

// Outlined returns the schema that the catalog outlines for an object's kind and version, or nil.
func Outlined(o *object.Object) *Definition {
	// An outline that does not parse is reported with its file.
	definition, _ := FromOutline(o.Entry().FieldsOf(o.Version()))
	return definition
}

// FromOutline reads the catalog's short way to write a schema. The cluster's version of it can differ.
func FromOutline(outline string) (*Definition, error) {
	var err error
	definition := cachedDefinition([]byte(outline), "outline", func() *Definition {
		var root *shape
		if root, err = parseOutline(outline); err != nil {
			return nil
		}
		root.fields["status"] = member{shape: anyShape}
		return &Definition{shape: asResource(*root), doubted: []string{"unknown", "enum", "required"}}
	})
	if definition == nil && err == nil {
		_, err = parseOutline(outline)
	}
	return definition, err
}

func parseOutline(outline string) (*shape, error) {
	documents, err := object.Documents([]byte(outline))
	if err != nil {
		return nil, err
	}
	if len(documents) == 1 {
		if root, err := outlinedShape(object.WrapJSON(documents[0].JSON)); err != nil || root.form == structForm {
			return root, err
		}
	}
	return nil, errors.New("it must be a map of fields")
}

func outlinedShape(n object.Node) (*shape, error) {
	switch items := n.Items(); {
	case len(items) == 1:
		elem, err := outlinedShape(items[0])
		return listOf(elem), err
	case len(n.Map()) == 1 && n.Get("*").Exists():
		elem, err := outlinedShape(n.Get("*"))
		return &shape{form: mapForm, elem: elem}, err
	case n.IsMap():
		return outlinedStruct(n)
	case outlineForms[n.Str()] != nil:
		return outlineForms[n.Str()], nil
	case strings.Contains(n.Str(), "|"):
		allowed := strings.Split(strings.TrimSuffix(n.Str(), "|"), "|")
		return &shape{form: stringForm, constraints: constraints{whole: at("", oneOf(allowed...))}}, nil
	}
	for _, t := range outlineTypes {
		if t.Name() == n.Str() {
			return bare(shapeOf(t), map[*shape]*shape{}), nil
		}
	}
	return nil, fmt.Errorf("`%s` has no type that is known", n.Path())
}

func outlinedStruct(n object.Node) (*shape, error) {
	var parts []fieldList
	for keys, field := range n.Fields() {
		s, err := outlinedShape(field)
		if err != nil {
			return nil, err
		}
		if keys != "*" {
			parts = append(parts, fieldList{keys: s})
		}
	}
	s := structOf(parts...)
	s.open = n.Get("*").Exists()
	return s, nil
}

// bare copies a shape without what only the server's own kinds ask of it. A definition has just its fields.
func bare(s *shape, copied map[*shape]*shape) *shape {
	if s == nil || copied[s] != nil {
		return copied[s]
	}
	plain := &shape{form: s.form, open: s.open, fields: map[string]member{}}
	copied[s] = plain
	plain.elem = bare(s.elem, copied)
	for key, field := range s.fields {
		plain.fields[key] = member{shape: bare(field.shape, copied), keepsZero: true}
	}
	return plain
}
