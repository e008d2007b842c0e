package unit

// Surroundings is the part of a World that says what stands around an owner, beside other objects.
type Surroundings interface {
	// OwnerApplier is what applies the owner itself. It is zero where git does not show that.
	OwnerApplier() Applier
	// Settings is what the repository shows of the controller's own configuration, for the owner's cluster.
	Settings() Settings
}

// Settings is what files show of a controller's own configuration. They are read and not rendered,
// so where several set one key, any of them may win.
type Settings struct {
	// Values lists, by key, each value that a file gives.
	Values map[string][]string
	// Unread lists the keys that may have a value which git does not show.
	Unread []string
	// Complete is set when git holds all of the configuration, so that a key which no file sets has its default.
	Complete bool
	// Blank is set when it is written out in place of the one that the controller ships, and so has no defaults.
	Blank bool
}

// Empty reports whether nothing is shown.
func (s Settings) Empty() bool { return len(s.Values)+len(s.Unread) == 0 && !s.Complete }

// Add notes further values of a key.
func (s *Settings) Add(key string, values ...string) {
	if s.Values == nil {
		s.Values = map[string][]string{}
	}
	s.Values[key] = append(s.Values[key], values...)
}
