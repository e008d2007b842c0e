package giteatest

import (
	"os"
	"os/exec"
	"syscall"
)

// nobody runs Gitea where tests run as root, as in a container: Gitea refuses root.
const nobody = 65534

func chownForGitea(path string) error {
	if os.Geteuid() != 0 {
		return nil
	}
	return os.Chown(path, nobody, nobody)
}

// confine runs Gitea without root, and makes it end with a test binary that crashes or times out.
func confine(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	if os.Geteuid() == 0 {
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
}
