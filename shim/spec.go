package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"
)

// Linux limits the size of one variable, so a spec comes in parts: HEADWAY_SHIM_0, HEADWAY_SHIM_1 and so on.
const specVariablePrefix = "HEADWAY_SHIM_"

// Spec tells the shim what to do in one container. controller/adapters/runners/pod/build/shim-spec.ts writes it.
type Spec struct {
	// Dir is shared by all containers of the pod.
	Dir  string `json:"dir"`
	Name string `json:"name"`
	// MessagePath is the container's termination message.
	MessagePath string `json:"messagePath"`
	// StopFile appears when the step is stopped, a second or two before the kubelet's SIGTERM.
	StopFile string `json:"stopFile"`
	// Args are appended to the command. They come this way when they are too large for a command line.
	Args   []string `json:"args"`
	Script *Script  `json:"script"`
	// After names the containers that must succeed before this one starts.
	After        []string `json:"after"`
	Retries      int      `json:"retries"`
	RetryDelayMs int      `json:"retryDelayMs"`
	// EndsWith makes this a sidecar: it is ended once those containers have ended.
	EndsWith     []string `json:"endsWith"`
	GraceSeconds int      `json:"graceSeconds"`
	KeepLog      bool     `json:"keepLog"`
	// Inputs are the paths of the input artifacts that are mounted by themselves.
	Inputs []string `json:"inputs"`
	// Outputs is set in the container that has the step's outputs.
	Outputs *OutputsSpec `json:"outputs"`
	// Report is set in the one container that speaks for the pod.
	Report *ReportSpec `json:"report"`
}

type Script struct {
	Path   string `json:"path"`
	Source string `json:"source"`
}

type OutputsSpec struct {
	// After names the containers that may still write outputs when this one has ended.
	After      []string        `json:"after"`
	Result     bool            `json:"result"`
	Parameters []ParameterSpec `json:"parameters"`
	// Copies bring artifacts to where the container that uploads them can see them.
	Copies []Copy `json:"copies"`
}

type ParameterSpec struct {
	Name    string  `json:"name"`
	Path    string  `json:"path"`
	Default *string `json:"default"`
}

type Copy struct {
	From string `json:"from"`
	To   string `json:"to"`
	// OnVolume says that the helper sees From too, and needs a copy only if it may not read that.
	OnVolume bool `json:"onVolume"`
}

type ReportSpec struct {
	Containers []string `json:"containers"`
	// CredentialsDir holds a service account's `token` and `ca.crt`.
	CredentialsDir string `json:"credentialsDir"`
	// Metadata is that of the WorkflowTaskResult.
	Metadata Metadata `json:"metadata"`
	// MessageLimit is how many bytes of a termination message the kubelet keeps.
	MessageLimit int `json:"messageLimit"`
}

type Metadata struct {
	Name            string            `json:"name"`
	Namespace       string            `json:"namespace"`
	Labels          map[string]string `json:"labels"`
	Annotations     map[string]string `json:"annotations,omitempty"`
	OwnerReferences json.RawMessage   `json:"ownerReferences,omitempty"`
}

// takeSpec reads the spec and takes it out of the environment, which the command inherits.
func takeSpec() (Spec, error) {
	var text strings.Builder
	for index := 0; ; index++ {
		name := specVariablePrefix + strconv.Itoa(index)
		part, found := os.LookupEnv(name)
		if !found {
			break
		}
		text.WriteString(part)
		os.Unsetenv(name)
	}
	var spec Spec
	if err := json.Unmarshal([]byte(text.String()), &spec); err != nil {
		return spec, fmt.Errorf("cannot read %s0: %w", specVariablePrefix, err)
	}
	return spec, nil
}
