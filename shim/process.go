package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"
	"unsafe"
)

// How long output is awaited from a process that has left the command's group and so was not killed with it.
const strayOutputPatience = time.Second

// execute runs a command to its end, and leaves nothing of it alive. Its output goes to the container's own and,
// where they are not nil, to the two writers as well.
func execute(argv []string, relay *Relay, stdoutCopy, stderrCopy io.Writer) (int, error) {
	path, err := exec.LookPath(argv[0])
	if err != nil && !errors.Is(err, exec.ErrDot) {
		return 0, err
	}
	stdout, finishStdout, err := tee(os.Stdout, stdoutCopy)
	if err != nil {
		return 0, err
	}
	defer finishStdout()
	stderr, finishStderr, err := tee(os.Stderr, stderrCopy)
	if err != nil {
		return 0, err
	}
	defer finishStderr()

	pid, err := syscall.ForkExec(path, argv, &syscall.ProcAttr{
		Env:   os.Environ(),
		Files: []uintptr{os.Stdin.Fd(), stdout.Fd(), stderr.Fd()},
		Sys:   &syscall.SysProcAttr{Setpgid: true, Foreground: ownsTerminal(os.Stdin)},
	})
	if err != nil {
		return 0, fmt.Errorf("cannot start %s: %w", path, err)
	}
	relay.aimAt(pid)
	defer relay.aimAt(0)
	defer killRemains(pid)
	return reapUntil(pid)
}

// reapUntil also reaps orphans, which are the shim's children when it is the container's first process.
func reapUntil(pid int) (int, error) {
	for {
		var status syscall.WaitStatus
		reaped, err := syscall.Wait4(-1, &status, 0, nil)
		switch {
		case err != nil && err != syscall.EINTR:
			return 0, err
		case reaped == pid && status.Signaled():
			return 128 + int(status.Signal()), nil
		case reaped == pid:
			return status.ExitStatus(), nil
		}
	}
}

func killRemains(group int) {
	syscall.Kill(-group, syscall.SIGKILL)
	if os.Getpid() != 1 {
		return
	}
	// As the first process of its own namespace, the shim sees only this container's processes.
	syscall.Kill(-1, syscall.SIGKILL)
	for {
		if _, err := syscall.Wait4(-1, nil, 0, nil); err != nil && err != syscall.EINTR {
			return
		}
	}
}

func ownsTerminal(file *os.File) bool {
	var group int32
	_, _, errno := syscall.Syscall(syscall.SYS_IOCTL, file.Fd(), syscall.TIOCGPGRP, uintptr(unsafe.Pointer(&group)))
	return errno == 0 && int(group) == syscall.Getpgrp()
}

// tee gives the file that a command should write to, and a function that waits for what it wrote.
func tee(own *os.File, duplicate io.Writer) (*os.File, func(), error) {
	if duplicate == nil {
		return own, func() {}, nil
	}
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		buffer := make([]byte, pipeBytes)
		for {
			count, err := reader.Read(buffer)
			// A full disk must not block the command, so a failed write is passed over.
			duplicate.Write(buffer[:count])
			own.Write(buffer[:count])
			if err != nil {
				return
			}
		}
	}()
	return writer, func() {
		writer.Close()
		if os.Getpid() != 1 {
			reader.SetReadDeadline(time.Now().Add(strayOutputPatience))
		}
		<-drained
		reader.Close()
	}, nil
}

const pipeBytes = 64 << 10
