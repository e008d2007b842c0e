//go:build amd64 || arm64

package worker

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/leadline-bot/leadline/config"
)

// limitAddressSpace makes one huge allocation fail, which watch would notice too late.
func limitAddressSpace(memory config.Size) error {
	// Threads and the allocators reserve far more addresses than they use.
	const reserve = 2 << 30
	statm, err := os.ReadFile("/proc/self/statm")
	if err != nil {
		return nil
	}
	var pages uint64
	if _, err := fmt.Sscan(string(statm), &pages); err != nil {
		return err
	}
	var limit unix.Rlimit
	if err := unix.Getrlimit(unix.RLIMIT_AS, &limit); err != nil {
		return err
	}
	size := min(limit.Cur, pages*uint64(os.Getpagesize())+2*uint64(memory)+reserve)
	return unix.Setrlimit(unix.RLIMIT_AS, &unix.Rlimit{Cur: size, Max: size})
}

// allowedCalls is what the Go runtime and the C library need for memory, threads, time and open pipes.
var allowedCalls = []uint32{
	unix.SYS_READ, unix.SYS_WRITE, unix.SYS_FUTEX, unix.SYS_NANOSLEEP,
	unix.SYS_EPOLL_PWAIT, unix.SYS_EPOLL_CTL, unix.SYS_CLOSE,
	unix.SYS_MMAP, unix.SYS_MUNMAP, unix.SYS_MPROTECT, unix.SYS_MADVISE, unix.SYS_MREMAP, unix.SYS_BRK,
	unix.SYS_RT_SIGACTION, unix.SYS_RT_SIGPROCMASK, unix.SYS_RT_SIGRETURN,
	unix.SYS_SIGALTSTACK, unix.SYS_RESTART_SYSCALL,
	unix.SYS_SCHED_YIELD, unix.SYS_SCHED_GETAFFINITY, unix.SYS_SET_ROBUST_LIST, unix.SYS_RSEQ,
	unix.SYS_CLOCK_GETTIME, unix.SYS_CLOCK_NANOSLEEP, unix.SYS_GETTIMEOFDAY, unix.SYS_GETRANDOM,
	unix.SYS_GETPID, unix.SYS_GETPPID, unix.SYS_GETTID, unix.SYS_GETCWD, unix.SYS_EXIT, unix.SYS_EXIT_GROUP,
}

// filterSystemCalls has every thread refuse all other calls, on a kernel that has seccomp.
func filterSystemCalls() error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	filter := systemCallFilter()
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	thread, _, errno := unix.Syscall(
		unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_TSYNC,
		uintptr(unsafe.Pointer(&program)),
	)
	switch {
	case errno == unix.ENOSYS, errno == unix.EINVAL:
		return nil
	case errno != 0:
		return errno
	case thread != 0:
		return errors.New("a thread did not take the seccomp filter")
	}
	return nil
}

func systemCallFilter() []unix.SockFilter {
	// Offsets in the kernel's struct seccomp_data.
	const number, architecture, firstArgument = 0, 4, 16
	load := func(offset uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
	}
	jump := func(test uint16, value uint32, ifTrue, ifFalse uint8) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_JMP | test | unix.BPF_K, K: value, Jt: ifTrue, Jf: ifFalse}
	}
	action := func(code uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: code}
	}
	allow, deny := action(unix.SECCOMP_RET_ALLOW), action(unix.SECCOMP_RET_ERRNO|uint32(unix.EPERM))

	native := map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}[runtime.GOARCH]
	filter := []unix.SockFilter{load(architecture), jump(unix.BPF_JEQ, native, 1, 0), deny, load(number)}
	for _, allowed := range allowedCalls {
		filter = append(filter, jump(unix.BPF_JEQ, allowed, 0, 1), allow)
	}
	return append(filter,
		// A filter cannot see the flags of clone3. Told that it does not exist, the C library uses clone.
		jump(unix.BPF_JEQ, unix.SYS_CLONE3, 0, 1), action(unix.SECCOMP_RET_ERRNO|uint32(unix.ENOSYS)),
		// A worker may start threads, but no processes.
		jump(unix.BPF_JEQ, unix.SYS_CLONE, 0, 4),
		load(firstArgument), jump(unix.BPF_JSET, unix.CLONE_THREAD, 0, 1), allow, deny,
		// It may send signals only to itself.
		jump(unix.BPF_JEQ, unix.SYS_TGKILL, 0, 3),
		load(firstArgument), jump(unix.BPF_JEQ, uint32(os.Getpid()), 0, 1), allow,
		deny)
}
