//go:build !linux

package giteatest

import "os/exec"

func chownForGitea(string) error { return nil }

func confine(*exec.Cmd) {}
