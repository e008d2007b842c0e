package model

import "github.com/leadline-bot/leadline/analysis/internal/model/object"

// Fix is a wanted change, in the terms of the subjects. It is turned into edits of the source that they trace to.
type Fix struct {
	Title string
	Edits []Edit
}

// Op is a kind of edit.
type Op int

// The kinds of edit.
const (
	// Set gives the field Value, and makes the maps above it if it must.
	Set Op = iota
	// Move takes the field's value to the path To in the same object or values. That covers renaming a key.
	Move
	// Delete removes the field or list item; for a line of a file, that line.
	Delete
	// Append adds Value to the list, and makes the list if it must.
	Append
	// Replace swaps the text Old for New in the field's value as it is written, or in the line of a file.
	Replace
)

// Edit is one wanted change.
type Edit struct {
	Op Op
	At Subject
	// Value holds JSON types, as an object does.
	Value    any
	To       object.Path
	Old, New string
}

// FixBy is the usual list of candidates: one fix.
func FixBy(title string, edits ...Edit) []Fix { return []Fix{{Title: title, Edits: edits}} }
