// The shim stands between the kubelet and a step's command. It is static, so it runs in any image, and it
// reports progress and results the moment they exist, which is seconds before the kubelet notices an exit.
//
//	headway-shim install DIR [HELPER...]   copy the shim into DIR, then become HELPER
//	headway-shim run COMMAND...            run one of the step's containers
//	headway-shim wait [HELPER...]          report for containers that cannot, running HELPER once they have ended
//	headway-shim stop FILE                 tell the containers that watch for FILE to end
package main

import (
	"errors"
	"fmt"
	"os"
)

// exitTrouble says that the command did not get to run. Argo uses the same code.
const exitTrouble = 64

func main() {
	code, err := dispatch(os.Args[1:])
	if err != nil {
		warn("%v", err)
		code = exitTrouble
	}
	os.Exit(code)
}

func dispatch(args []string) (int, error) {
	switch {
	case len(args) >= 2 && args[0] == "install":
		return 0, install(args[1], args[2:])
	case len(args) >= 2 && args[0] == "run":
		return withSpec(runContainer, args[1:])
	case len(args) >= 1 && args[0] == "wait":
		return withSpec(waitForContainers, args[1:])
	case len(args) == 2 && args[0] == "stop":
		return 0, writeFile(args[1], nil, sharedFileMode)
	}
	return 0, errors.New("usage: install DIR [HELPER...] | run COMMAND... | wait [HELPER...] | stop FILE")
}

func withSpec(role func(Spec, []string) (int, error), argv []string) (int, error) {
	spec, err := takeSpec()
	if err != nil {
		return 0, err
	}
	return role(spec, argv)
}

func warn(format string, args ...any) {
	fmt.Fprintf(os.Stderr, "headway: "+format+"\n", args...)
}
