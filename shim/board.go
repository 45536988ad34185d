package main

import (
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// Files are polled: a node has few inotify instances to share out, and some sandboxes have none.
const pollInterval = 40 * time.Millisecond

const exitKilled = 128 + int(syscall.SIGKILL)

// State is what is known of one container's command.
type State struct {
	StartedMs  int64  `json:"startedMs,omitempty"`
	FinishedMs int64  `json:"finishedMs,omitempty"`
	ExitCode   *int   `json:"exitCode,omitempty"`
	Message    string `json:"message,omitempty"`
	// Signalled says that the pod was told to end before the command had.
	Signalled bool `json:"signalled,omitempty"`
}

func (s State) ended() bool { return s.ExitCode != nil }

func (s State) endedWith(code int, message string) State {
	s.FinishedMs, s.ExitCode, s.Message = time.Now().UnixMilli(), &code, message
	return s
}

// Board is the folder through which the shims of one pod learn of each other. Each holds a lock for as long as it
// lives, so one that is killed without a word is noticed too.
type Board struct{ dir string }

func (b Board) file(container, name string) string {
	return filepath.Join(b.dir, "ctr", container, name)
}

func (b Board) progressFile() string { return filepath.Join(b.dir, "progress") }

func (b Board) holdFile() string { return filepath.Join(b.dir, "hold.json") }

func (b Board) outputsFile() string { return filepath.Join(b.dir, "outputs.json") }

// join takes the container's lock, which lasts until the returned file is closed.
func (b Board) join(container string) (*os.File, error) {
	path := b.file(container, "lock")
	if err := makeSharedDir(filepath.Dir(path)); err != nil {
		return nil, err
	}
	// Only the first container to get here succeeds.
	if progress, err := os.OpenFile(b.progressFile(), os.O_CREATE|os.O_EXCL, sharedFileMode); err == nil {
		progress.Chmod(sharedFileMode)
		progress.Close()
	}
	lock, err := createFile(path+".new", 0o644)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return nil, err
	}
	return lock, os.Rename(path+".new", path)
}

func (b Board) hasJoined(container string) bool { return exists(b.file(container, "lock")) }

func (b Board) hasLeft(container string) bool {
	lock, err := os.Open(b.file(container, "lock"))
	if err != nil {
		return false
	}
	defer lock.Close()
	return syscall.Flock(int(lock.Fd()), syscall.LOCK_SH|syscall.LOCK_NB) == nil
}

func (b Board) post(container string, state State) {
	if err := publishJSON(b.file(container, "state.json"), state); err != nil {
		warn("cannot tell the other containers of this one: %v", err)
	}
}

func (b Board) state(container string) State {
	// In this order: a shim that has left posts nothing more.
	left := b.hasLeft(container)
	var state State
	readJSON(b.file(container, "state.json"), &state)
	if left && !state.ended() {
		code := exitKilled
		state.ExitCode = &code
	}
	return state
}

func (b Board) haveEnded(containers []string) bool {
	return every(containers, func(name string) bool { return b.state(name).ended() })
}

func every(names []string, holds func(string) bool) bool {
	for _, name := range names {
		if !holds(name) {
			return false
		}
	}
	return true
}

// await returns once the condition holds, or false if it is cancelled first.
func await(cancel <-chan struct{}, condition func() bool) bool {
	for !condition() {
		if !pause(cancel, pollInterval) {
			return false
		}
	}
	return true
}

func pause(cancel <-chan struct{}, duration time.Duration) bool {
	select {
	case <-cancel:
		return false
	case <-time.After(duration):
		return true
	}
}

func isClosed(channel <-chan struct{}) bool {
	select {
	case <-channel:
		return true
	default:
		return false
	}
}
