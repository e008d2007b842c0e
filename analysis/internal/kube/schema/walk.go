package schema

import (
	"encoding/base64"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/leadline-bot/leadline/analysis/internal/model/credential"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// shapedNode is a field with its shape and its parent.
type shapedNode struct {
	node   object.Node
	shape  *shape
	parent *shapedNode
	// shapeOnly is set under status, which the API server decodes and then discards.
	shapeOnly bool
	// opaque is set at and under a member that is.
	opaque bool
}

func (p *shapedNode) child(node object.Node, s *shape) *shapedNode {
	isStatus := p.parent == nil && node.Key() == "status"
	return &shapedNode{node: node, shape: s, parent: p, shapeOnly: p.shapeOnly || isStatus, opaque: p.opaque}
}

// walk checks a value, and all under it, against its shape. It reports whether the value has the right form.
func (c *checker) walk(p *shapedNode) bool {
	if p.node.Exists() && !p.shape.form.accepts(p.node.Value) {
		if p.node.Known() {
			c.wrongForm(p)
		}
		return false
	}
	switch p.shape.form {
	case structForm:
		c.walkStruct(p)
	case mapForm:
		for _, value := range p.node.Fields() {
			c.nullField(p, value, p.shape.elem)
			c.walk(p.child(value, p.shape.elem))
		}
	case listForm:
		for _, item := range p.node.Items() {
			c.walk(p.child(item, p.shape.elem))
		}
	}
	if p.shape.whole != nil && !p.shapeOnly {
		p.shape.whole(c, p.node)
	}
	return true
}

func (c *checker) walkStruct(p *shapedNode) {
	for key, node := range p.node.Fields() {
		field, known := p.shape.fields[key]
		switch {
		case !known:
			c.unknownField(p, node)
		case !field.covers(c.release):
			c.unservedField(node, field)
		case !node.Exists():
			c.nullField(p, node, field.shape)
		default:
			child := p.child(node, field.shape)
			child.opaque = child.opaque || field.opaque
			rightForm := c.walk(child)
			if check := p.shape.checks[key]; check != nil && rightForm && !p.shapeOnly && field.isSet(node.Value) {
				check(c, node)
			}
			if field.keyed && !p.shapeOnly && !p.opaque {
				c.keyedList(node, field.itemKeys)
			}
		}
	}
	if p.shapeOnly {
		return
	}
	for _, key := range p.shape.required {
		if !p.shape.fields[key].isSet(p.node.Map()[key]) {
			c.missing(p.node.Get(key))
		}
	}
}

// unservedField reports a field that only other releases have.
func (c *checker) unservedField(node object.Node, field member) {
	c.outOfRelease(node, field.releaseRange)
	switch fault := &c.faults[len(c.faults)-1]; {
	case !node.Exists():
		fault.Defect, fault.Dropped, fault.misshapen = unit.UnknownNull, false, false
	case field.shape == anyShape || !field.isSet(node.Value) || field.first > unit.TypedRelease:
		// An applier's Go type can lose it too.
		fault.Defect = unit.UnknownField
	default:
		fault.Defect = unit.UnservedField
	}
}

// nullField reports a null that a custom resource's schema does not allow.
func (c *checker) nullField(parent *shapedNode, node object.Node, s *shape) {
	if node.Exists() || !c.custom || parent.child(node, s).shapeOnly {
		return
	}
	// Our own schemas do not say which fields have a default. In the real ones only scalars do.
	holdsMore := s.form == structForm || s.form == mapForm || s.form == listForm
	refused := s.notNullable || (c.bundled && holdsMore)
	if refused && node.Path()[0].Key != "metadata" && !slices.Contains(parent.shape.required, node.Key()) {
		const text = "is null, which its definition does not allow"
		c.add(Fault{At: node, Code: "null", Text: text, Defect: unit.NullField})
	}
}

func (f form) accepts(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		return f == anyForm || f == structForm || f == mapForm
	case []any:
		return f == anyForm || f == listForm
	case bool:
		return f == anyForm || f == boolForm
	case float64:
		return f == anyForm || f == numberForm || f == quantityForm
	case int64:
		if f == int32Form {
			return value >= math.MinInt32 && value <= math.MaxInt32
		}
		return f == anyForm || f == int64Form || f == numberForm || f == quantityForm || f == intOrStringForm
	case string:
		return f.acceptsText(value)
	}
	return true
}

func (f form) acceptsText(text string) bool {
	var err error
	switch f {
	case anyForm, stringForm, intOrStringForm:
	case quantityForm:
		_, ok := parseQuantity(text)
		return ok
	case bytesForm:
		_, err = base64.StdEncoding.DecodeString(text)
	case timeForm:
		_, err = time.Parse(time.RFC3339, text)
	case durationForm:
		_, err = time.ParseDuration(text)
	default:
		return false
	}
	return err == nil
}

var formNames = map[form]string{
	structForm:      "a map",
	mapForm:         "a map",
	listForm:        "a list",
	stringForm:      "a string",
	boolForm:        "`true` or `false`",
	int32Form:       "a 32-bit whole number",
	int64Form:       "a whole number",
	numberForm:      "a number",
	intOrStringForm: "a whole number or a string",
	quantityForm:    "a quantity such as `500m` or `512Mi`",
	bytesForm:       "base64",
	timeForm:        "a time such as `2024-01-31T12:00:00Z`",
	durationForm:    "a duration such as `90s` or `1h30m`",
}

func (c *checker) wrongForm(p *shapedNode) {
	wanted, found := formNames[p.shape.form], "is not"
	switch p.node.Value.(type) {
	case map[string]any:
		found = "is a map"
	case []any:
		found = "is a list"
	case bool:
		found = "is a boolean"
	case int64, float64:
		if p.shape.form != int32Form && p.shape.form != int64Form {
			found = "is a number"
		}
	case string:
		if p.shape.form < quantityForm {
			found = "is a string"
		}
	}
	if p.shape.form == int32Form && found != "is not" {
		wanted = formNames[int64Form]
	}
	text := fmt.Sprintf("must be %s, and %s %s", wanted, Quote(p.node), found)
	fault := Fault{At: p.node, Code: "form", Text: text, misshapen: true}
	if _, isWhole := p.node.Int(); isWhole && p.shape.form == int32Form && !c.custom {
		fault.Defect = unit.Overflow
	}
	if path := p.node.Path(); len(path) == 3 && path.HasPrefix(object.Keys("metadata", "labels")) {
		fault.Defect = unit.OddLabel
	}
	meant := meantValue(p.node, p.shape)
	if meant != nil && p.shape.form.accepts(meant) && !credential.InField(p.node) {
		fault.Value = meant
	}
	c.faults = append(c.faults, fault)
}

var byteUnit = regexp.MustCompile(`(?i)^([\d.]+) ?([KMGT])(?:i|ib|b)$`)

// meantValue turns a scalar into the form that its field wants, where only one reading exists.
func meantValue(n object.Node, s *shape) any {
	if n.IsMap() || n.IsList() {
		return nil
	}
	switch text := n.Scalar(); s.form {
	case stringForm:
		return text
	case int32Form, int64Form:
		// A leading zero would be read as octal once the quotes are gone.
		if number, err := strconv.ParseInt(text, 10, 64); err == nil && strconv.FormatInt(number, 10) == text {
			return number
		}
	case boolForm:
		if strings.EqualFold(text, "true") || strings.EqualFold(text, "false") {
			return strings.EqualFold(text, "true")
		}
	case quantityForm:
		if match := byteUnit.FindStringSubmatch(text); match != nil {
			return match[1] + strings.ToUpper(match[2]) + "i"
		}
	}
	return nil
}
