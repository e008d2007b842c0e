package vcs

// QueueEntry is a merge request in a merge queue or train.
type QueueEntry struct {
	Number int
	// Commit is the commit that will land, built on the entries ahead. It is empty while the forge has not made one.
	Commit string
	// GitRef names Commit for a fetch. It may be empty where that is a branch.
	GitRef string
}
