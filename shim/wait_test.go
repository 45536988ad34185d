package main

import (
	"syscall"
	"testing"
)

func (p *testPod) waiter(containers []string, helper ...string) *testShim {
	return p.start(Spec{Name: "wait", Report: p.reporting(containers...)}, append([]string{"wait"}, helper...)...)
}

func TestASetRunsInOrderAndItsOutputsAreReadLast(t *testing.T) {
	pod := newPod(t)
	waiter := pod.waiter([]string{"first", "main", "last"})
	outputs := &OutputsSpec{After: []string{"last"}, Parameters: []ParameterSpec{{Name: "order", Path: "order"}}}
	pod.sh(Spec{Name: "last", After: []string{"main"}}, "echo last >>order")
	pod.sh(Spec{Name: "main", After: []string{"first"}, Outputs: outputs}, "echo main >>order")
	pod.sh(Spec{Name: "first"}, "echo first >>order")
	expect(t, waiter.exitCode(), 0)
	expect(t, pod.last().Outputs.Parameters, []Parameter{{"order", "first\nmain\nlast"}})
}

func TestAContainerWhoseShimIsKilledFailsItsDependants(t *testing.T) {
	pod := newPod(t)
	waiter := pod.waiter([]string{"a", "b"})
	dependant := pod.sh(Spec{Name: "b", After: []string{"a"}}, "touch ran")
	pod.sh(Spec{Name: "a"}, "kill -KILL $PPID")
	expect(t, dependant.exitCode(), exitTrouble)
	expect(t, waiter.exitCode(), 0)
	expect(t, exists(pod.path("ran")), false)
	expect(t, *pod.last().state("a").ExitCode, exitKilled)
	expect(t, pod.last().state("b").Message, `dependency "a" exited with code 137`)
}

func TestASidecarThatIgnoresSIGTERMIsKilledOnceMainHasEnded(t *testing.T) {
	pod := newPod(t)
	sidecar := pod.sh(Spec{Name: "side", EndsWith: []string{"main"}, GraceSeconds: 1}, "trap '' TERM; touch up; sleep 600")
	pod.awaitFile("up")
	pod.sh(Spec{Name: "main"}, "true")
	expect(t, sidecar.exitCode(), 0)
	expect(t, *Board{pod.dir}.state("side").ExitCode, exitKilled)
}

func TestTheWaiterGivesUpOnAContainerThatNeverStartsOnceItIsSignalled(t *testing.T) {
	pod := newPod(t)
	waiter := pod.waiter([]string{"main", "stillborn"})
	pod.sh(Spec{Name: "main"}, "true")
	pod.eventually("main's end", func() bool { return pod.last().state("main").ended() })
	waiter.Process.Signal(syscall.SIGTERM)
	expect(t, waiter.exitCode(), 0)
	expect(t, pod.last().Metadata.Labels[completedLabel], "true")
}

func TestArtifactsAreCopiedForTheHelperAndItsAnswerIsReported(t *testing.T) {
	pod := newPod(t)
	waiter := pod.waiter([]string{"main"}, "sh", "-c",
		`test -x staged/0/sub/tool && test -L staged/0/link && echo '{"artifacts":[{"name":"tree"}]}' >"$0"`)
	copies := []Copy{{From: "tree", To: pod.path("staged/0")}, {From: "absent", To: pod.path("staged/1")}}
	pod.sh(Spec{Name: "main", Outputs: &OutputsSpec{Copies: copies}},
		"mkdir -p tree/sub; touch tree/sub/tool; chmod +x tree/sub/tool; ln -s sub tree/link")
	expect(t, waiter.exitCode(), 0)
	expect(t, pod.last().Message, "")
	expect(t, pod.last().Outputs.Artifacts, []map[string]any{{"name": "tree"}})
}

func TestAHelperThatDiesIsTrouble(t *testing.T) {
	pod := newPod(t)
	waiter := pod.waiter([]string{"main"}, "sh", "-c", "exit 9")
	pod.sh(Spec{Name: "main"}, "true")
	expect(t, waiter.exitCode(), 0)
	expectPart(t, pod.last().Message, "exit code 9")
}
