package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"unicode/utf8"
)

const (
	// The controller refuses a result over 256 KiB. The excess shows it a cut, even less a newline and a split character.
	resultLimitBytes = 256<<10 + 1 + utf8.UTFMax
	// Kubernetes stores no object much larger than this.
	parameterLimitBytes = 1 << 20
)

// Outputs is what a step leaves behind. Trouble says why it is not all there.
type Outputs struct {
	Parameters []Parameter      `json:"parameters,omitempty"`
	Result     *string          `json:"result,omitempty"`
	Artifacts  []map[string]any `json:"artifacts,omitempty"`
	Trouble    string           `json:"trouble,omitempty"`
}

type Parameter struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

func (o *Outputs) complain(format string, args ...any) {
	if o.Trouble == "" {
		o.Trouble = fmt.Sprintf(format, args...)
	}
}

func (c *Container) collectOutputs() *Outputs {
	if c.Outputs == nil {
		return nil
	}
	await(c.relay.ending, func() bool { return c.board.haveEnded(c.Outputs.After) })
	outputs := &Outputs{}
	if c.result != nil {
		result := strings.TrimSuffix(c.result.String(), "\n")
		outputs.Result = &result
	}
	for _, parameter := range c.Outputs.Parameters {
		if value, err := readParameter(parameter); err != nil {
			outputs.complain("output parameter %q: %v", parameter.Name, err)
		} else {
			outputs.Parameters = append(outputs.Parameters, Parameter{parameter.Name, value})
		}
	}
	for _, each := range c.Outputs.Copies {
		// Whether a missing artifact matters is for the helper that uploads them to say.
		if _, err := os.Stat(each.From); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err := c.handOver(each); err != nil {
			outputs.complain("output artifact at %s: %v", each.From, err)
		}
	}
	return outputs
}

func readParameter(parameter ParameterSpec) (string, error) {
	file, err := os.Open(parameter.Path)
	if err != nil {
		if parameter.Default != nil {
			return *parameter.Default, nil
		}
		return "", err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, parameterLimitBytes+1))
	if err != nil {
		return "", err
	}
	if len(content) > parameterLimitBytes {
		return "", fmt.Errorf("%s is larger than 1 MiB; pass it as an artifact", parameter.Path)
	}
	return strings.TrimSuffix(string(content), "\n"), nil
}

// Tail keeps the last bytes that were written to it.
type Tail struct {
	limit int
	kept  []byte
}

func (t *Tail) Write(chunk []byte) (int, error) {
	if len(t.kept) > 2*t.limit {
		t.kept = append(t.kept[:0], t.kept[len(t.kept)-t.limit:]...)
	}
	t.kept = append(t.kept, chunk...)
	return len(chunk), nil
}

func (t *Tail) String() string {
	start := max(0, len(t.kept)-t.limit)
	for start > 0 && start < len(t.kept) && !utf8.RuneStart(t.kept[start]) {
		start++
	}
	return string(t.kept[start:])
}

// readEnd gives the last bytes of a file, or nothing if it cannot be read.
func readEnd(path string, limit int64) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return ""
	}
	content, _ := io.ReadAll(io.NewSectionReader(file, max(0, info.Size()-limit), limit))
	return string(content)
}
