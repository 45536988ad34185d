package main

import (
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"time"
)

const (
	// Marks a termination message as a report.
	messagePrefix = "headway:"

	holdLimitBytes = 8 << 10

	firstBackoff   = 100 * time.Millisecond
	longestBackoff = 5 * time.Second
	// How long the last report is tried for, when the termination message can carry it and when it cannot.
	shortPatience = 3 * time.Second
	longPatience  = 10 * time.Minute
)

// Report is all that the shim knows, so a later one replaces an earlier one. It holds facts and no verdict.
type Report struct {
	Containers map[string]State `json:"containers"`
	Progress   string           `json:"progress,omitempty"`
	// Hold is what our helper says that it waits for.
	Hold string `json:"hold,omitempty"`
	// Outputs is set in the last report only.
	Outputs *Outputs `json:"outputs,omitempty"`
}

// Reporter keeps the step's WorkflowTaskResult up to date.
type Reporter struct {
	spec     Spec
	board    Board
	results  *Results
	progress string
	stop     chan struct{}
	stopped  chan struct{}
}

func startReporter(spec Spec, board Board) *Reporter {
	reporter := &Reporter{
		spec: spec, board: board, results: newResults(spec.Report),
		stop: make(chan struct{}), stopped: make(chan struct{}),
	}
	go reporter.follow()
	return reporter
}

func (r *Reporter) observe() Report {
	// A step that rewrites the file leaves it empty for a moment.
	if progress := readProgress(r.board.progressFile()); progress != "" {
		r.progress = progress
	}
	report := Report{Containers: map[string]State{}, Progress: r.progress}
	report.Hold = readEnd(r.board.holdFile(), holdLimitBytes)
	for _, name := range r.spec.Report.Containers {
		if r.board.hasJoined(name) {
			report.Containers[name] = r.board.state(name)
		}
	}
	return report
}

// follow starts with a pause, so that a step that is over at once costs one write.
func (r *Reporter) follow() {
	defer close(r.stopped)
	var allowance Allowance
	sent := Report{Containers: map[string]State{}}
	for delay := pollInterval; pause(r.stop, delay); {
		report := r.observe()
		if reflect.DeepEqual(report, sent) || !allowance.take(time.Now()) {
			continue
		}
		switch err := r.results.write(report); {
		case err == nil:
			sent, delay = report, pollInterval
		case isRefusal(err):
			sent, delay = report, longestBackoff
		default:
			delay = min(2*delay, longestBackoff)
		}
	}
}

// finish sends the last report. If the API server will not take it, it goes in the termination message.
func (r *Reporter) finish(outputs *Outputs) {
	close(r.stop)
	<-r.stopped
	report := r.observe()
	report.Outputs, report.Hold = outputs, ""
	if outputs == nil {
		report.Outputs = &Outputs{}
	}
	limit := r.spec.Report.MessageLimit
	patience := shortPatience
	if len(asMessage(report)) > limit {
		patience = longPatience
	}
	err := r.deliver(report, patience)
	if err == nil {
		return
	}
	if len(asMessage(report)) > limit {
		report.Outputs = &Outputs{Trouble: fmt.Sprintf(
			"the outputs are too large for a termination message, and the WorkflowTaskResult was not written: %.500s", err)}
	}
	if err := os.WriteFile(r.spec.MessagePath, asMessage(report), sharedFileMode); err != nil {
		warn("cannot report the step's result: %v", err)
	}
}

func (r *Reporter) deliver(report Report, patience time.Duration) error {
	deadline := time.Now().Add(patience)
	for delay := firstBackoff; ; delay = min(2*delay, longestBackoff) {
		err := r.results.write(report)
		if err == nil || isRefusal(err) || time.Now().Add(delay).After(deadline) {
			return err
		}
		time.Sleep(delay)
	}
}

func asMessage(report Report) []byte {
	content, _ := json.Marshal(report)
	return append([]byte(messagePrefix), content...)
}
