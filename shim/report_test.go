package main

import (
	"net/http"
	"os"
	"strings"
	"testing"
	"time"
)

func TestReportsProgressWhileTheCommandRuns(t *testing.T) {
	pod := newPod(t)
	shim := pod.sh(pod.lone(nil), `echo 1/3 >>progress; until [ -e go ]; do sleep 0.02; done; echo 3/3 >>progress`)
	pod.eventually("the progress", func() bool { return pod.last().Progress == "1/3" })
	expect(t, pod.last().Metadata.Labels[completedLabel], "false")
	pod.write("go", "")
	expect(t, shim.exitCode(), 0)
	expect(t, pod.last().Progress, "3/3")
	expect(t, pod.last().Method, http.MethodPatch)
}

func TestReportsWhatTheHelperWaitsForUntilItEnds(t *testing.T) {
	pod := newPod(t)
	shim := pod.sh(pod.lone(nil), `printf waiting >hold.json; until [ -e go ]; do sleep 0.02; done`)
	pod.eventually("the hold", func() bool { return pod.last().Message == "waiting" })
	pod.write("go", "")
	expect(t, shim.exitCode(), 0)
	expect(t, pod.last().Message, "")
}

func TestProgressIsTheLastLineThatMakesSense(t *testing.T) {
	pod := newPod(t)
	for content, want := range map[string]string{
		"": "", "1/2\n2/2": "2/2", "1/2\n3/2\n": "1/2", "1/2\n0/0\nwords\n2/": "1/2", "-1/2": "",
		strings.Repeat("10/100\n", 1000) + " 11/100 \r\n": "11/100",
	} {
		pod.write("progress", content)
		expect(t, readProgress(pod.path("progress")), want)
	}
}

func TestAllowanceSlowsAStepThatNeverPauses(t *testing.T) {
	var allowance Allowance
	start, granted := time.Now(), 0
	for elapsed := time.Duration(0); elapsed < 10*time.Second; elapsed += time.Millisecond {
		if allowance.take(start.Add(elapsed)) {
			granted++
		}
	}
	expect(t, granted, reportBurst+19)
}

func TestPatchesAResultThatExistsAlready(t *testing.T) {
	pod := newPod(t)
	pod.answer = func(method string, _ int) int {
		if method == http.MethodPost {
			return http.StatusConflict
		}
		return http.StatusOK
	}
	expect(t, pod.sh(pod.lone(nil), "true").exitCode(), 0)
	expect(t, pod.last().Metadata.Labels[completedLabel], "true")
}

func TestOutlastsPassingFaults(t *testing.T) {
	pod := newPod(t)
	pod.answer = func(_ string, nth int) int {
		return []int{http.StatusInternalServerError, http.StatusTooManyRequests, http.StatusOK}[min(nth, 2)]
	}
	expect(t, pod.sh(pod.lone(&OutputsSpec{Result: true}), "seq 5000").exitCode(), 0)
	expectPart(t, *pod.last().Outputs.Result, "4999\n5000")
}

func TestFallsBackOnTheTerminationMessage(t *testing.T) {
	pod := newPod(t)
	pod.answer = func(string, int) int { return http.StatusForbidden }
	expect(t, pod.sh(pod.lone(&OutputsSpec{Result: true}), "echo small").exitCode(), 0)
	expect(t, *pod.messageReport("main").Outputs.Result, "small")
}

func TestSaysWhyLargeOutputsAreLost(t *testing.T) {
	pod := newPod(t)
	os.Remove(pod.path("token"))
	expect(t, pod.sh(pod.lone(&OutputsSpec{Result: true}), "seq 5000").exitCode(), 0)
	report := pod.messageReport("main")
	expectPart(t, report.Outputs.Trouble, "no service account token")
	expect(t, *report.Containers["main"].ExitCode, 0)
}
