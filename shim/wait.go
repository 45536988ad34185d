package main

import (
	"os"
	"path/filepath"
)

// waitForContainers speaks for a pod whose own containers cannot: they are several, or have no token, or leave
// artifacts to upload. It outlasts a SIGTERM, so that a step that is stopped still has its outputs saved.
func waitForContainers(spec Spec, helper []string) (int, error) {
	board, relay := Board{spec.Dir}, startRelay()
	lock, err := board.join(spec.Name)
	if err != nil {
		return 0, err
	}
	defer lock.Close()
	reporter := startReporter(spec, board)
	await(nil, func() bool {
		return every(spec.Report.Containers, func(name string) bool {
			return board.hasLeft(name) || (isClosed(relay.ending) && !board.hasJoined(name))
		})
	})
	outputs := &Outputs{}
	readJSON(board.outputsFile(), outputs)
	if len(helper) > 0 {
		saveArtifacts(helper, filepath.Join(spec.Dir, "saved.json"), outputs)
	}
	reporter.finish(outputs)
	return 0, nil
}

// saveArtifacts runs the helper, which writes what it has saved to the file that it is given.
func saveArtifacts(helper []string, answerPath string, outputs *Outputs) {
	os.Remove(answerPath)
	unsignalled := &Relay{ending: make(chan struct{})}
	code, err := execute(append(helper, answerPath), unsignalled, nil, nil)
	var answer Outputs
	switch {
	case err != nil:
		outputs.complain("cannot save the artifacts: %v", err)
	case !readJSON(answerPath, &answer):
		outputs.complain("cannot save the artifacts: the helper ended with exit code %d", code)
	default:
		outputs.Artifacts = answer.Artifacts
		outputs.complain("%s", answer.Trouble)
	}
}
