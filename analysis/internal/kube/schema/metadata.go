package schema

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

func metadataConstraints() table {
	return table{
		reflect.TypeFor[metav1.LabelSelector](): {checks: checks{"matchLabels": labels}},
		reflect.TypeFor[metav1.LabelSelectorRequirement](): {
			required: need("key", "operator"),
			checks: checks{
				"key":      labelKey.value,
				"operator": oneOf("In", "NotIn", "Exists", "DoesNotExist"),
				"values":   each(labelValue.value),
			},
			whole: operands,
		},
		reflect.TypeFor[metav1.OwnerReference](): {required: need("apiVersion", "kind", "name", "uid")},
	}
}

// operands checks that a selector's operator has the values that it needs.
func operands(c *checker, n object.Node) {
	switch n.Get("operator").Str() {
	case "In", "NotIn", "Gt", "Lt":
		with("values")(c, n)
	case "Exists", "DoesNotExist":
		onlyWhen("operator", is("In", "NotIn"), "values")(c, n)
	}
}

// CheckMetadata returns the faults that an object has whatever its kind.
func CheckMetadata(o *object.Object) []Fault {
	c := &checker{release: newestRelease}
	root := &shapedNode{node: o.Root(), shape: anyShape}
	c.walk(root.child(o.Get("metadata"), metadataShape()))
	c.metadata(o, nameOfOtherKind(o).value)
	return c.result()
}

// freelyNamed lists the groups that no CRD defines, and whose own servers or readers take more names.
var freelyNamed = []string{
	"user.openshift.io", "image.openshift.io", "authorization.openshift.io", "oauth.openshift.io",
	"template.openshift.io", "apiregistration.k8s.io", "backstage.io", "scaffolder.backstage.io",
}

// nameOfOtherKind is the syntax of the name of an object whose Go type and CRD are not at hand.
func nameOfOtherKind(o *object.Object) syntax {
	if slices.Contains(freelyNamed, o.Group) || !Custom(o) {
		return pathSegment
	}
	return dnsName
}

func metadataShape() *shape { return shapeOf(reflect.TypeFor[metav1.ObjectMeta]()) }

func (c *checker) metadata(o *object.Object, name check) {
	metadata := o.Get("metadata")
	if o.Name == "" {
		c.missing(metadata.Get("name"))
	}
	at("name", name)(c, metadata)
	// The server adds letters to a prefix, so it may end in a hyphen.
	prefix := metadata.Get("generateName")
	if text := prefix.Str(); text != "" && !dnsName.valid(strings.TrimRight(text, "-")) && !takesAnyName(o) {
		dnsName.value(c, prefix)
	}
	if !o.ClusterScoped() {
		at("namespace", dnsLabel.value)(c, metadata)
	}
	at("finalizers[]", labelKey.value)(c, metadata)
	labelsAndAnnotations(c, metadata)
}

func takesAnyName(o *object.Object) bool {
	return slices.Contains(freelyNamed, o.Group) || !Custom(o) && nameSyntax(o).wanted == pathSegment.wanted
}

var annotationKey = syntax{labelKey.wanted, func(key string) bool { return labelKey.valid(strings.ToLower(key)) }}

func labelsAndAnnotations(c *checker, metadata object.Node) {
	labels(c, metadata.Get("labels"))
	annotations := metadata.Get("annotations")
	annotationKey.keys(c, annotations)
	if apivalidation.ValidateAnnotationsSize(annotations.StringMap()) != nil {
		c.fail(annotations, "may hold at most %d bytes", apivalidation.TotalAnnotationSizeLimitB)
	}
}

// relaxedServiceNames is the first release in which a Service's name may start with a digit.
const relaxedServiceNames Release = 36

func nameOfService(c *checker, n object.Node) {
	if c.release >= relaxedServiceNames {
		dnsLabel.value(c, n)
		return
	}
	earlier := len(c.faults)
	serviceName.value(c, n)
	if len(c.faults) > earlier && dnsLabel.valid(n.Str()) {
		c.faults[earlier].Doubt = OtherRelease
	}
}

func builtInName(o *object.Object) check {
	if o.Kind == "Service" {
		return nameOfService
	}
	return nameSyntax(o).value
}

func nameSyntax(o *object.Object) syntax {
	switch o.Kind {
	case "Namespace", "StatefulSet":
		return dnsLabel
	case "CronJob":
		return shortName(52)
	case "Job":
		if !o.Get("spec", "manualSelector").Bool() {
			return shortName(63)
		}
	case "Role", "ClusterRole", "RoleBinding", "ClusterRoleBinding", "PodDisruptionBudget", "CertificateSigningRequest",
		"ClusterTrustBundle", "Event", "IPAddress", "CSIDriver", "LeaseCandidate":
		return pathSegment
	}
	return dnsName
}

func shortName(longest int) syntax {
	return syntax{
		fmt.Sprintf("at most %d lower-case letters, digits, inner hyphens and dots", longest),
		func(name string) bool { return len(name) <= longest && dnsName.valid(name) },
	}
}
