package applicationset

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// selector is a label selector whose values can be any text, which the library's cannot.
type selector metav1.LabelSelector

func (s selector) empty() bool { return len(s.MatchLabels)+len(s.MatchExpressions) == 0 }

var operators = []metav1.LabelSelectorOperator{
	metav1.LabelSelectorOpIn, metav1.LabelSelectorOpNotIn,
	metav1.LabelSelectorOpExists, metav1.LabelSelectorOpDoesNotExist,
}

func (s selector) check() error {
	for _, expression := range s.MatchExpressions {
		if !slices.Contains(operators, expression.Operator) {
			return fmt.Errorf("%q is not an operator of a selector", expression.Operator)
		}
	}
	return nil
}

func (s selector) matches(labels map[string]string) bool {
	for key, wanted := range s.MatchLabels {
		if value, has := labels[key]; !has || value != wanted {
			return false
		}
	}
	for _, expression := range s.MatchExpressions {
		value, has := labels[expression.Key]
		listed := has && slices.Contains(expression.Values, value)
		holds := map[metav1.LabelSelectorOperator]bool{
			metav1.LabelSelectorOpIn: listed, metav1.LabelSelectorOpNotIn: !listed,
			metav1.LabelSelectorOpExists: has, metav1.LabelSelectorOpDoesNotExist: !has,
		}
		if !holds[expression.Operator] {
			return false
		}
	}
	return true
}
