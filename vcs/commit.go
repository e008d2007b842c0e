package vcs

import "errors"

// ErrBarsApproval means that the bot's approval gates the merge, and that it could not approve after adding a commit.
var ErrBarsApproval = errors.New("a commit would keep the bot from approving the merge request")

// Commit gives new content to regular files of a merge request's source branch.
type Commit struct {
	Branch string
	// Parent is the commit that the branch must still be at.
	Parent  string
	Message string
	Files   []File
}

// File is one file of a Commit. It exists at the parent.
type File struct {
	Path    string
	Content []byte
	// Executable, Blob and LastCommit describe the file at the parent. LastCommit is the last that changed it.
	Executable       bool
	Blob, LastCommit string
}
