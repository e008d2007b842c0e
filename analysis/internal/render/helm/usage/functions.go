package usage

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"text/template/parse"
)

// maxPatterns is how many possible texts are tracked for one expression.
const maxPatterns = 32

// apply stands for a call of a function. One that is not known here uses its arguments whole.
func (f *frame) apply(function *parse.IdentifierNode, arguments []set) set {
	name := function.Ident
	if plain, found := strings.CutPrefix(name, "must"); found && plain != "" {
		name = strings.ToLower(plain[:1]) + plain[1:]
	}
	switch {
	case name == "dict":
		return f.dict(function, arguments)
	case name == "list" || name == "tuple":
		return f.intern("list "+signature(arguments...), cell{items: append([]set{}, arguments...)})
	case len(arguments) == 0:
		return f.unknown
	}
	for _, family := range []func(*parse.IdentifierNode, string, []set) set{
		f.onConditions, f.onMaps, f.onLists, f.onText,
	} {
		if value := family(function, name, arguments); value != nil {
			return value
		}
	}
	f.use(arguments...)
	return f.unknown
}

// onConditions covers the functions that test a value or choose between values, without reading the keys in them.
func (f *frame) onConditions(_ *parse.IdentifierNode, name string, arguments []set) set {
	last := arguments[len(arguments)-1]
	switch name {
	case "default":
		f.test(last)
		return union(arguments...)
	case "coalesce", "or", "and":
		f.test(arguments...)
		return union(arguments...)
	case "ternary":
		f.test(last)
		return f.orUnknown(union(arguments[:len(arguments)-1]...))
	case "required":
		return last
	case "not", "empty", "len", "all", "any":
		f.test(arguments...)
		return f.unknown
	case "eq", "ne":
		f.test(arguments...)
	case "kindIs", "kindOf", "typeIs", "typeIsLike", "typeOf":
		f.test(last)
		for _, c := range last.keys() {
			c.key.Typed = true
		}
		return f.unknown
	}
	return nil
}

func (f *frame) onMaps(function *parse.IdentifierNode, name string, arguments []set) set {
	first, rest := arguments[0], arguments[1:]
	switch {
	case name == "index" || name == "get":
		return f.referTo(function, f.descend(first, rest))
	case name == "hasKey":
		f.test(f.descend(first, rest))
		return f.unknown
	case name == "dig" && len(arguments) > 2:
		found := f.descend(arguments[len(arguments)-1], arguments[:len(arguments)-2])
		f.test(found)
		return union(found, arguments[len(arguments)-2])
	case name == "pluck":
		found := f.lookUp(union(rest...), first)
		f.test(found)
		return f.listOf(found)
	case name == "keys":
		f.test(f.elements(union(arguments...)))
		return f.unknown
	case name == "pick":
		var pairs []set
		for _, key := range rest {
			pairs = append(pairs, key, f.lookUp(first, key))
		}
		return f.dict(function, pairs)
	case name == "deepCopy" || name == "omit":
		f.use(rest...)
		return f.intern("copy "+signature(first), cell{merged: first})
	case name == "unset":
		f.use(rest...)
		return first
	case name == "set" && len(rest) == 2:
		f.store(first, rest[0], rest[1])
		return first
	case name == "merge" || name == "mergeOverwrite":
		for _, c := range first {
			if !c.isText {
				c.merged = f.grow(c.merged, union(rest...))
			}
		}
		return union(arguments...)
	}
	return nil
}

func (f *frame) descend(value set, names []set) set {
	for _, name := range names {
		value = f.lookUp(value, name)
	}
	return value
}

func (f *frame) dict(function *parse.IdentifierNode, pairs []set) set {
	identity := "dict " + signature(pairs...)
	if len(pairs) == 0 {
		// An empty map is there to be filled, so each call has its own.
		identity = fmt.Sprintf("dict %d %d", f.id, function.Pos)
	}
	if known := f.interned[identity]; known != nil {
		return set{known}
	}
	made, grew := f.intern(identity, cell{}), f.grew
	for i := 0; i+1 < len(pairs); i += 2 {
		f.store(made, pairs[i], pairs[i+1])
	}
	f.grew = grew
	return made
}

// store puts a value into maps. In a map that no template made it cannot be followed, and so counts as used.
func (f *frame) store(maps, name, value set) {
	f.use(name)
	names := name.constants()
	for _, c := range maps {
		switch {
		case c.key != nil || c.isText:
			f.useBesideContext(value)
			continue
		case names == nil:
			c.rest = f.grow(c.rest, value)
		case c.fields == nil:
			c.fields = map[string]set{}
		}
		for _, name := range names {
			c.fields[name] = f.grow(c.fields[name], value)
		}
	}
}

func (f *frame) onLists(_ *parse.IdentifierNode, name string, arguments []set) set {
	first, rest := arguments[0], union(arguments[1:]...)
	switch name {
	case "first":
		return f.item(first, 0)
	case "last":
		return f.item(first, -1)
	case "append", "push", "prepend":
		return f.listOf(union(f.elements(first), rest))
	case "concat", "values", "rest", "initial", "reverse", "compact":
		elements := f.elements(union(arguments...))
		f.test(elements)
		return f.listOf(elements)
	}
	return nil
}

func (f *frame) onText(_ *parse.IdentifierNode, name string, arguments []set) set {
	first, last := arguments[0], arguments[len(arguments)-1]
	switch name {
	case "include":
		return f.include(first, last)
	case "tpl":
		f.tpl(first, last)
		return f.unknown
	case "toYaml", "toYamlPretty", "toJson", "toRawJson", "toPrettyJson":
		return f.intern("encoded "+signature(last), cell{encoded: last})
	case "fromYaml", "fromYamlArray", "fromJson", "fromJsonArray":
		return f.throughEncoded(last, func(c *cell) set { return c.encoded })
	case "indent", "nindent", "trim":
		f.use(arguments[:len(arguments)-1]...)
		return f.throughEncoded(last, func(c *cell) set { return set{c} })
	case "replace":
		// This is how a chart names a template beside the running one.
		if len(arguments) == 3 && slices.Equal(last.patterns(), []string{runningTemplate}) {
			return f.format([]string{gap + "%s"}, arguments[1:2])
		}
	case "print":
		return f.format([]string{strings.Repeat("%v", len(arguments))}, arguments)
	case "printf":
		f.use(first)
		return f.format(first.patterns(), arguments[1:])
	}
	return nil
}

// throughEncoded maps the encoded cells, and uses the others.
func (f *frame) throughEncoded(value set, result func(*cell) set) set {
	var found set
	for _, c := range value {
		if c.encoded != nil {
			found = append(found, result(c)...)
		} else {
			f.use(set{c})
			found = append(found, f.unknown...)
		}
	}
	return f.orUnknown(found)
}

func (f *frame) tpl(text, dot set) {
	f.use(text)
	f.useBesideContext(dot)
	f.tplContexts = f.grow(f.tplContexts, dot)
	for _, c := range text {
		if IsCode(c.text) && !slices.Contains(f.code, c.text) {
			f.code = append(f.code, c.text)
		}
	}
}

var verb = regexp.MustCompile(`%[^a-zA-Z%]*[a-zA-Z%]`)

// format works out the texts that printf can give, since they can name a template or a key.
func (f *frame) format(formats []string, arguments []set) set {
	if len(formats) == 1 && formats[0] == "%T" {
		return f.onConditions(nil, "typeOf", append([]set{nil}, arguments...))
	}
	f.use(arguments...)
	if len(formats) != 1 {
		return f.unknown
	}
	literals := verb.Split(formats[0], -1)
	texts := literals[:1]
	for i, spelt := range verb.FindAllString(formats[0], -1) {
		if spelt == "%%" || strings.Contains(spelt, "[") || i >= len(arguments) {
			return f.unknown
		}
		parts := arguments[i].patterns()
		if (spelt != "%s" && spelt != "%v") || len(texts)*len(parts) > maxPatterns {
			parts = []string{gap}
		}
		var longer []string
		for _, text := range texts {
			for _, part := range parts {
				longer = append(longer, strings.ReplaceAll(text+part+literals[i+1], gap+gap, gap))
			}
		}
		texts = longer
	}
	var found set
	for _, text := range texts {
		if len(text) > maxTextLength {
			return f.unknown
		}
		found = append(found, f.text(text)...)
	}
	return f.orUnknown(found)
}

// maxTextLength is more than any name takes, and stops a text that doubles at each step.
const maxTextLength = 1024
