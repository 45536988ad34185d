package main

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// Linux refuses a longer argument.
const argumentLimitBytes = 128<<10 - 1

const messageLimitBytes = 1024

// Container is one of the step's own containers, as its shim runs it.
type Container struct {
	Spec
	board  Board
	relay  *Relay
	result *Tail
}

func runContainer(spec Spec, argv []string) (int, error) {
	container := &Container{Spec: spec, board: Board{spec.Dir}, relay: startRelay()}
	lock, err := container.board.join(spec.Name)
	if err != nil {
		return 0, err
	}
	defer lock.Close()
	var reporter *Reporter
	if spec.Report != nil {
		reporter = startReporter(spec, container.board)
	}
	if spec.StopFile != "" {
		go container.relay.endOnSightOf(spec.StopFile)
	}
	if len(spec.EndsWith) > 0 {
		go container.endAfter(spec.EndsWith)
	}

	state := container.run(argv)
	state.Signalled = container.relay.wasSignalled()
	container.board.post(spec.Name, state)
	outputs := container.collectOutputs()
	if reporter != nil {
		reporter.finish(outputs)
	} else if outputs != nil {
		if err := publishJSON(container.board.outputsFile(), outputs); err != nil {
			return 0, fmt.Errorf("cannot hand the outputs over: %w", err)
		}
	}
	return container.exitCode(state), nil
}

func (c *Container) run(argv []string) State {
	var state State
	for _, name := range c.After {
		if !await(c.relay.ending, func() bool { return c.board.state(name).ended() }) {
			return state.endedWith(exitTerminated, "")
		}
		if code := *c.board.state(name).ExitCode; code != 0 {
			return c.giveUp(state, fmt.Errorf("dependency %q exited with code %d", name, code))
		}
	}
	argv, err := c.prepare(argv)
	if err != nil {
		return c.giveUp(state, err)
	}
	c.pauseIfAsked("before")
	state.StartedMs = time.Now().UnixMilli()
	c.board.post(c.Name, state)
	code, err := c.executeWithRetries(argv)
	if err != nil {
		return c.giveUp(state, err)
	}
	c.pauseIfAsked("after")
	return state.endedWith(code, readMessage(c.MessagePath))
}

func (c *Container) giveUp(state State, reason error) State {
	warn("%v", reason)
	os.WriteFile(c.MessagePath, []byte(reason.Error()), sharedFileMode)
	return state.endedWith(exitTrouble, reason.Error())
}

// prepare takes the inputs, writes the script, and completes the command line. As in Argo, an argument that is too long is put in a
// file and replaced by `@` and that file's path.
func (c *Container) prepare(argv []string) ([]string, error) {
	c.takeInputs()
	for index, argument := range c.Args {
		if len(argument) > argumentLimitBytes {
			path := c.board.file(c.Name, "argument-"+strconv.Itoa(index))
			if err := writeFile(path, []byte(argument), 0o644); err != nil {
				return nil, err
			}
			argument = "@" + path
		}
		argv = append(argv, argument)
	}
	if c.Script == nil {
		return argv, nil
	}
	return argv, writeFile(c.Script.Path, []byte(c.Script.Source), 0o755)
}

func (c *Container) executeWithRetries(argv []string) (int, error) {
	var log io.Writer
	if c.KeepLog {
		file, err := createFile(c.board.file(c.Name, "combined"), 0o644)
		if err != nil {
			return 0, err
		}
		defer file.Close()
		log = file
	}
	for retry := 0; ; retry++ {
		code, err := execute(argv, c.relay, c.captureStdout(log), log)
		if err != nil || code == 0 || retry >= c.Retries || isClosed(c.relay.ending) {
			return code, err
		}
		if !pause(c.relay.ending, time.Duration(c.RetryDelayMs)*time.Millisecond) {
			return code, nil
		}
	}
}

// captureStdout starts the result afresh, so that it is that of the last try.
func (c *Container) captureStdout(log io.Writer) io.Writer {
	if c.Outputs == nil || !c.Outputs.Result {
		return log
	}
	c.result = &Tail{limit: resultLimitBytes}
	if log == nil {
		return c.result
	}
	return io.MultiWriter(c.result, log)
}

// pauseIfAsked holds the container for debugging until somebody creates the file, as Argo does.
func (c *Container) pauseIfAsked(moment string) {
	if os.Getenv("ARGO_DEBUG_PAUSE_"+strings.ToUpper(moment)) != "true" {
		return
	}
	path := c.board.file(c.Name, moment)
	warn("paused until %s exists", path)
	await(c.relay.ending, func() bool { return exists(path) })
}

func (c *Container) endAfter(containers []string) {
	await(nil, func() bool { return c.board.haveEnded(containers) })
	c.relay.send(syscall.SIGTERM, false)
	time.Sleep(time.Duration(c.GraceSeconds) * time.Second)
	c.relay.send(syscall.SIGKILL, false)
}

// exitCode keeps a sidecar that was ended on purpose from failing its pod.
func (c *Container) exitCode(state State) int {
	code := *state.ExitCode
	dismissed := len(c.EndsWith) > 0 && isClosed(c.relay.ending) && !state.Signalled
	if dismissed && (code == exitTerminated || code == exitKilled) {
		return 0
	}
	return code
}

func readMessage(path string) string {
	return strings.TrimSpace(readEnd(path, messageLimitBytes))
}
