package object

import "strings"

// Find returns the non-null nodes that match a pattern such as "spec.rules[].host". "[]" stands for every item of a
// list, "*" for every key of a map, "a|b" for either key, and "**" for any depth. "\." is a dot in a key.
func (n Node) Find(pattern string) []Node {
	if !n.Exists() {
		return nil
	}
	if pattern == "" {
		return []Node{n}
	}
	step, rest := firstStep(pattern)
	if !strings.ContainsAny(step, "[*|") {
		return n.Get(step).Find(rest)
	}
	var found []Node
	for _, node := range n.step(step) {
		found = append(found, node.Find(rest)...)
	}
	return found
}

// FindAll is Find for several patterns.
func (n Node) FindAll(patterns []string) (found []Node) {
	for _, pattern := range patterns {
		found = append(found, n.Find(pattern)...)
	}
	return found
}

func firstStep(pattern string) (step, rest string) {
	step, rest, more := strings.Cut(pattern, ".")
	for more && strings.HasSuffix(step, `\`) {
		var part string
		part, rest, more = strings.Cut(rest, ".")
		step = step[:len(step)-1] + "." + part
	}
	return step, rest
}

func (n Node) step(step string) (next []Node) {
	keys, isList := strings.CutSuffix(step, "[]")
	switch keys {
	case "":
		next = []Node{n}
	case "**":
		n.Walk(func(below Node) bool {
			if below.IsMap() {
				next = append(next, below)
			}
			return true
		})
	case "*":
		for _, field := range n.Fields() {
			next = append(next, field)
		}
	default:
		for key := range strings.SplitSeq(keys, "|") {
			next = append(next, n.Get(key))
		}
	}
	if !isList {
		return next
	}
	var items []Node
	for _, list := range next {
		items = append(items, list.Items()...)
	}
	return items
}

// Parent is the map or list that holds a field of an object.
func (n Node) Parent() Node {
	path := n.Path()
	return n.Object.Root().At(path[:max(0, len(path)-1)])
}
