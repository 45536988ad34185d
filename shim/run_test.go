package main

import (
	"os"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestReportsTheExitCodeResultAndParameters(t *testing.T) {
	pod := newPod(t)
	fallback := "default"
	shim := pod.sh(pod.lone(&OutputsSpec{Result: true, Parameters: []ParameterSpec{
		{Name: "written", Path: "out"}, {Name: "absent", Path: "nowhere", Default: &fallback},
	}}), `printf 'a\n\n' >out; echo hello; echo why >main.message; exit 3`)

	expect(t, shim.exitCode(), 3)
	expect(t, shim.stdout.String(), "hello\n")
	last := pod.last()
	expect(t, last.Token, "Bearer test-token")
	expect(t, last.Metadata.Labels, map[string]string{"workflow": "wf", completedLabel: "true"})
	expect(t, *last.state("main").ExitCode, 3)
	expect(t, last.state("main").Message, "why")
	expect(t, *last.Outputs.Result, "hello")
	expect(t, last.Outputs.Parameters, []Parameter{{"written", "a\n"}, {"absent", "default"}})
}

func TestNamesAMissingParameterAndKeepsTheOthers(t *testing.T) {
	pod := newPod(t)
	parameters := []ParameterSpec{{Name: "gone", Path: "nowhere"}, {Name: "here", Path: "out"}}
	expect(t, pod.sh(pod.lone(&OutputsSpec{Parameters: parameters}), "echo 1 >out").exitCode(), 0)
	expectPart(t, pod.last().Message, `output parameter "gone"`)
	expect(t, pod.last().Outputs.Parameters, []Parameter{{"here", "1"}})
}

func TestSaysWhyACommandCannotStart(t *testing.T) {
	pod := newPod(t)
	expect(t, pod.start(pod.lone(nil), "run", "no-such-program").exitCode(), exitTrouble)
	expectPart(t, pod.last().state("main").Message, "no-such-program")
}

func TestWritesTheScriptAndHidesItsOwnVariables(t *testing.T) {
	pod := newPod(t)
	script := &Script{Path: pod.path("script"), Source: "#!/bin/sh\necho \"[$HEADWAY_SHIM_0$HEADWAY_SHIM_1]\""}
	shim := pod.start(Spec{Name: "main", Script: script}, "run", script.Path)
	expect(t, shim.exitCode(), 0)
	expect(t, shim.stdout.String(), "[]\n")
}

func TestPassesAnOverlongArgumentAsAFile(t *testing.T) {
	pod := newPod(t)
	long := strings.Repeat("x", 140_000)
	shim := pod.sh(Spec{Name: "main", Args: []string{"short", long}}, `echo $0; cat "${1#@}"`)
	expect(t, shim.exitCode(), 0)
	expect(t, shim.stdout.String(), "short\n"+long)
}

func TestAStopFileStandsForTheKubeletsSIGTERM(t *testing.T) {
	pod := newPod(t)
	spec := pod.lone(nil)
	spec.StopFile = pod.path("stop")
	shim := pod.sh(spec, `trap 'echo term; touch told' TERM; trap 'exit 7' ALRM; touch up; while :; do sleep 0.1; done`)
	pod.awaitFile("up")
	expect(t, pod.start(Spec{}, "stop", spec.StopFile).exitCode(), 0)
	pod.awaitFile("told")
	shim.Process.Signal(syscall.SIGTERM)
	// Time for a second SIGTERM to do its harm.
	time.Sleep(300 * time.Millisecond)
	shim.Process.Signal(syscall.SIGALRM)
	expect(t, shim.exitCode(), 7)
	expect(t, shim.stdout.String(), "term\n")
	expect(t, pod.last().state("main").Signalled, true)
}

func TestPassesSIGTERMToTheWholeGroup(t *testing.T) {
	pod := newPod(t)
	shim := pod.sh(pod.lone(nil), `trap 'wait; exit 7' TERM; (trap 'touch told; exit' TERM; touch up; while :; do sleep 1; done) & wait`)
	pod.awaitFile("up")
	shim.Process.Signal(syscall.SIGTERM)
	expect(t, shim.exitCode(), 7)
	expect(t, exists(pod.path("told")), true)
	expect(t, pod.last().state("main").Signalled, true)
}

func TestKillsWhatTheCommandLeavesBehind(t *testing.T) {
	pod := newPod(t)
	shim := pod.sh(pod.lone(&OutputsSpec{Result: true}), `sleep 600 & echo $!`)
	expect(t, shim.exitCode(), 0)
	pod.eventually("the orphan to die", func() bool {
		stat, err := os.ReadFile("/proc/" + *pod.last().Outputs.Result + "/stat")
		return err != nil || strings.Contains(string(stat), ") Z ")
	})
}

func TestRetriesAndKeepsTheLastResultButTheWholeLog(t *testing.T) {
	pod := newPod(t)
	spec := pod.lone(&OutputsSpec{Result: true})
	spec.Retries, spec.KeepLog = 2, true
	expect(t, pod.sh(spec, `echo >>tries; wc -l <tries; exit 1`).exitCode(), 1)
	expect(t, *pod.last().Outputs.Result, "3")
	expect(t, pod.read("ctr/main/combined"), "1\n2\n3\n")
}

func TestTailKeepsTheEndInWholeCharacters(t *testing.T) {
	tail := &Tail{limit: 5}
	for range 100 {
		tail.Write([]byte("é"))
	}
	expect(t, tail.String(), "éé")
}

func TestInstallCopiesTheShimAndBecomesTheHelper(t *testing.T) {
	pod := newPod(t)
	expect(t, pod.start(Spec{}, "install", pod.dir, "sh", "-c", "test -x shim && exit 5").exitCode(), 5)
}
