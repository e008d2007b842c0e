package usage

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

const (
	// gap stands in a text for a part that is not known.
	gap = "\x00"
	// maxKeyDepth ends the descent of a helper that walks the values.
	maxKeyDepth = 16
)

// cell is one thing that an expression can be: a key of the values, a text, or a map or list that a template made.
type cell struct {
	id int

	key  *Key
	path []string
	// below holds the cells of a key's children.
	below map[string]*cell

	isText bool
	text   string

	fields map[string]set
	items  []set
	// rest is what the cell holds under names or at positions that are not known.
	rest set
	// merged holds the maps whose fields the cell has too.
	merged set
	// encoded is what the cell is the YAML or JSON of. That is not a use yet, since it may be decoded again.
	encoded set
	// isContext marks the dot that a chart's templates start with.
	isContext bool
}

// set is all that an expression can be, in order of id.
type set []*cell

func union(sets ...set) set {
	all := slices.Concat(sets...)
	slices.SortFunc(all, func(a, b *cell) int { return a.id - b.id })
	return slices.Compact(all)
}

// signature is the same for the same sets.
func signature(sets ...set) string {
	var text []byte
	for _, s := range sets {
		for _, c := range s {
			text = append(strconv.AppendInt(text, int64(c.id), 36), ',')
		}
		text = append(text, ';')
	}
	return string(text)
}

// withMerged adds the maps that were merged into the cells.
func (s set) withMerged() set {
	all := slices.Clip(s)
	for i := 0; i < len(all); i++ {
		for _, other := range all[i].merged {
			if !slices.Contains(all, other) {
				all = append(all, other)
			}
		}
	}
	return all
}

// keys lists the cells that are keys of the values.
func (s set) keys() set {
	return slices.DeleteFunc(slices.Clone(s.withMerged()), func(c *cell) bool { return c.key == nil })
}

// patterns lists the texts that the set can be, with gaps.
func (s set) patterns() []string {
	var texts []string
	for _, c := range s {
		if !c.isText {
			return []string{gap}
		}
		texts = append(texts, c.text)
	}
	return texts
}

// constants returns the patterns if none has a gap, and nil otherwise.
func (s set) constants() []string {
	texts := s.patterns()
	if slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, gap) }) {
		return nil
	}
	return texts
}

// heap makes cells. Those made of the same parts are one, so that a helper is run once for each argument.
type heap struct {
	// steps counts the work that was done.
	steps    int
	count    int
	interned map[string]*cell
	unknown  set
	// grew is set when a map got new content, which an earlier read may have missed.
	grew bool
	// inCondition is set while the condition of an if, with or range is worked out.
	inCondition bool
}

func (h *heap) add(c cell) *cell {
	h.count++
	c.id = h.count
	return &c
}

func (h *heap) intern(identity string, c cell) set {
	if h.interned[identity] == nil {
		h.interned[identity] = h.add(c)
	}
	return set{h.interned[identity]}
}

func (h *heap) text(text string) set { return h.intern("text "+text, cell{isText: true, text: text}) }

func (h *heap) listOf(elements set) set {
	return h.intern("list of "+signature(elements), cell{rest: elements})
}

// grow adds to what a map holds.
func (h *heap) grow(held, more set) set {
	all := union(held, more)
	h.grew = h.grew || len(all) > len(held)
	return all
}

func (h *heap) child(parent *cell, name string) *cell {
	if len(parent.path) >= maxKeyDepth {
		parent.key.Whole = true
		return h.unknown[0]
	}
	if parent.below[name] == nil {
		parent.below[name] = h.add(cell{
			key:   parent.key.Add(name),
			path:  append(slices.Clip(parent.path), name),
			below: map[string]*cell{},
		})
	}
	return parent.below[name]
}

// appendChild adds what a key of the values or a text holds under a name. It adds nothing for other cells.
func (h *heap) appendChild(found set, c *cell, name string) set {
	switch {
	case c.key != nil:
		return append(found, h.child(c, name))
	case c.isText:
		return append(found, h.unknown...)
	}
	return found
}

// field is what the cells hold under a name.
func (h *heap) field(of set, name string) set {
	var found set
	for _, c := range of.withMerged() {
		found = h.appendChild(found, c, name)
		found = append(append(found, c.fields[name]...), c.rest...)
	}
	return h.orUnknown(found)
}

// elements is all that the cells hold, as maps or as lists.
func (h *heap) elements(of set) set {
	var found set
	for _, c := range of.withMerged() {
		found = h.appendChild(found, c, Any)
		found = append(found, c.held()...)
	}
	return union(found)
}

func (c *cell) held() set {
	return slices.Concat(slices.Concat(slices.Collect(maps.Values(c.fields))...), slices.Concat(c.items...), c.rest)
}

// item is what the cells hold at a position, which counts from the end if it is negative.
func (h *heap) item(of set, position int) set {
	var found set
	for _, c := range of {
		switch {
		case c.items == nil:
			found = append(found, h.elements(set{c})...)
		case position >= 0 && position < len(c.items):
			found = append(found, c.items[position]...)
		case position < 0 && -position <= len(c.items):
			found = append(found, c.items[len(c.items)+position]...)
		}
	}
	return h.orUnknown(found)
}

// lookUp is what the cells hold under a name that is itself an expression.
func (h *heap) lookUp(of, name set) set {
	h.use(name)
	names := name.constants()
	if names == nil {
		return h.orUnknown(h.elements(of))
	}
	var found set
	for _, name := range names {
		if position, err := strconv.Atoi(name); err == nil {
			found = append(found, h.item(of, position)...)
		} else {
			found = append(found, h.field(of, name)...)
		}
	}
	return union(found)
}

func (h *heap) orUnknown(found set) set {
	h.steps += len(found)
	if len(found) == 0 {
		return h.unknown
	}
	return union(found)
}

// use marks all that the sets hold as used whole.
func (h *heap) use(sets ...set) { h.useAll(slices.Concat(sets...), true) }

// useBesideContext is like use, but leaves out a chart's dot and the root of its values.
// It is for what is handed to code that is analysed with those anyway.
func (h *heap) useBesideContext(s set) { h.useAll(slices.Clone(s), false) }

func (h *heap) useAll(pending set, contexts bool) {
	seen := map[*cell]bool{}
	for len(pending) > 0 {
		c := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		isRoot := c.isContext || (c.key != nil && len(c.path) == 0)
		if c.isText || seen[c] || (isRoot && !contexts) {
			continue
		}
		seen[c] = true
		h.steps++
		if c.key != nil {
			c.key.Whole, c.key.Tested = true, c.key.Tested || h.inCondition
			pending = append(pending, c.mergedBelow()...)
		}
		pending = append(append(append(pending, c.held()...), c.merged...), c.encoded...)
	}
}

// mergedBelow lists the maps that were merged into the keys under a key.
func (c *cell) mergedBelow() set {
	var found set
	for _, child := range c.below {
		found = append(append(found, child.merged...), child.mergedBelow()...)
	}
	return found
}

// test marks that something depends on whether the sets are empty.
func (h *heap) test(sets ...set) {
	for _, c := range union(sets...).withMerged() {
		if c.key != nil {
			c.key.Tested = true
		}
		h.use(c.encoded)
	}
}
