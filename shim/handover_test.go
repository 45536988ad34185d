package main

import (
	"encoding/hex"
	"io/fs"
	"os"
	"testing"
)

func TestAPrivateOutputIsCopiedReadableWithItsModesBesideIt(t *testing.T) {
	pod := newPod(t)
	copies := []Copy{{From: "tree", To: pod.path("outputs/0/tree")}}
	expect(t, pod.sh(Spec{Name: "main", Outputs: &OutputsSpec{Copies: copies}},
		"mkdir -m 755 tree; touch tree/key tree/open; chmod 600 tree/key; chmod 644 tree/open").exitCode(), 0)
	info, _ := os.Stat(pod.path("outputs/0/tree/key"))
	expect(t, info.Mode().Perm(), 0o644)
	var modes map[string]fs.FileMode
	readJSON(pod.path("outputs/0.modes"), &modes)
	expect(t, modes, map[string]fs.FileMode{hex.EncodeToString([]byte("key")): 0o600})
}

func TestAnOutputOnAVolumeIsNotCopiedForAHelperOfTheSameUser(t *testing.T) {
	pod := newPod(t)
	waiter := pod.waiter([]string{"main"})
	copies := []Copy{{From: "key", To: pod.path("outputs/0/key"), OnVolume: true}}
	pod.sh(Spec{Name: "main", Outputs: &OutputsSpec{Copies: copies}}, "umask 077; touch key")
	expect(t, waiter.exitCode(), 0)
	expect(t, []bool{exists(pod.path("key")), exists(pod.path("outputs"))}, []bool{true, false})
}
