package helm

import "helm.sh/helm/v3/pkg/strvals"

// SetIn writes a parameter into values, in place, as Helm does. An error can show the value.
func (v Values) SetIn(values map[string]any) error {
	parse := strvals.ParseLiteralInto
	switch v.As {
	case Typed:
		parse = strvals.ParseInto
	case String:
		parse = strvals.ParseIntoString
	}
	return parse(v.Set+"="+v.Text, values)
}
