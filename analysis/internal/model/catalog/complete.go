package catalog

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

func parseKind(text string) (k GroupKind) {
	k.Kind, k.Group, _ = strings.Cut(text, ".")
	return k
}

// qualify gives a bare kind the file's group if the file lists it. Any other is of the core group.
func (f *File) qualify(k *GroupKind) {
	if k.Group == "core" {
		k.Group = ""
	} else if k.Group == "" && f.kinds[k.Kind] != nil {
		k.Group = f.Group
	}
}

// complete qualifies the kinds that an entry names, and reports what it lacks.
func (f *File) complete(e *Entry) error {
	if !slices.Contains([]Scope{"", Namespaced, Cluster}, e.Scope) {
		return fmt.Errorf("`scope` is %q, and must be %s or %s", e.Scope, Namespaced, Cluster)
	}
	if e.Selects != nil && (e.Selects.At == "" || e.Selects.Otherwise == "") {
		return errors.New("`selects` needs `at` and `otherwise`")
	}
	for i := range e.References {
		r := &e.References[i]
		f.qualify(&r.To)
		if len(r.At) == 0 || r.To.Kind == "" {
			return errors.New("a reference needs `at` and `to`")
		}
		if !slices.Contains([]Form{"", Host, Qualified}, r.Form) {
			return fmt.Errorf("`form` is %q, and must be %s or %s", r.Form, Host, Qualified)
		}
		if err := f.completeChecks(r.Checks, true); err != nil {
			return err
		}
	}
	for i := range e.Makes {
		f.qualify(&e.Makes[i].Kind)
		if e.Makes[i].Kind.Kind == "" || len(e.Makes[i].Name) == 0 {
			return errors.New("each item of `makes` needs `kind` and `name`")
		}
	}
	return f.completeChecks(e.Checks, false)
}

func (f *File) completeChecks(checks []Check, ofTarget bool) error {
	for i := range checks {
		c := &checks[i]
		for j := range c.With {
			f.qualify(&c.With[j])
		}
		readsOthers := ofTarget || len(c.With) > 0
		if readsOthers && c.By == "" {
			c.By = Controller
		}
		switch {
		case c.Rule == "" || c.Says == "" || (len(c.At) == 0 && !ofTarget):
			return errors.New("a check needs `at`, `rule` and `says`")
		case !slices.Contains([]Judge{Definition, Webhook, Controller}, c.By):
			return fmt.Errorf("`by` is %q, and must be %s, %s or %s", c.By, Definition, Webhook, Controller)
		case readsOthers && (c.By != Controller || c.OfUpdate()):
			return errors.New("a check that reads other objects is by the controller, and has no old object")
		}
	}
	return nil
}
