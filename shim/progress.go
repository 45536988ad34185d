package main

import (
	"strconv"
	"strings"
	"time"
)

const progressTailBytes = 256

// readProgress gives the file's last `N/M`, or nothing.
func readProgress(path string) string {
	text := readEnd(path, progressTailBytes)
	lines := strings.Split(text, "\n")
	if len(text) == progressTailBytes {
		lines = lines[1:]
	}
	for index := len(lines) - 1; index >= 0; index-- {
		if line := strings.TrimSpace(lines[index]); isProgress(line) {
			return line
		}
	}
	return ""
}

func isProgress(text string) bool {
	doneText, totalText, _ := strings.Cut(text, "/")
	done, doneErr := strconv.ParseUint(doneText, 10, 64)
	total, totalErr := strconv.ParseUint(totalText, 10, 64)
	return doneErr == nil && totalErr == nil && total > 0 && done <= total
}

// Each report is a write to the cluster's store, so a step that reports without a pause is slowed to two a second.
const (
	reportBurst    = 20
	reportInterval = 500 * time.Millisecond
)

// Allowance is a token bucket, kept as the time at which it will be full again.
type Allowance struct{ fullAt time.Time }

func (a *Allowance) take(now time.Time) bool {
	if a.fullAt.Before(now) {
		a.fullAt = now
	}
	if a.fullAt.Sub(now) > (reportBurst-1)*reportInterval {
		return false
	}
	a.fullAt = a.fullAt.Add(reportInterval)
	return true
}
