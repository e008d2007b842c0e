//go:build !linux

package giteatest

import "os/exec"

func handOver(string) error { return nil }

func confine(*exec.Cmd) {}
