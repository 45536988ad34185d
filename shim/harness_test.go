package main

import (
	"bytes"
	"encoding/json"
	"encoding/pem"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"
)

// The tests start their own binary as the shim, so that signals and exit codes are real.
func TestMain(m *testing.M) {
	if os.Getenv("BE_THE_SHIM") != "" {
		main()
	}
	os.Exit(m.Run())
}

type written struct {
	Method, Token, Progress, Message string
	Metadata                         Metadata
	Outputs                          *Outputs
}

func (w written) state(container string) State {
	var states map[string]State
	json.Unmarshal([]byte(w.Metadata.Annotations[containersAnnotation]), &states)
	return states[container]
}

// testPod is a shared folder, and a server on loopback that stands for the API server.
type testPod struct {
	t      *testing.T
	dir    string
	server *httptest.Server

	mutex    sync.Mutex
	accepted []written
	// answer gives the status for the nth request, from 0.
	answer   func(method string, nth int) int
	requests int
}

func newPod(t *testing.T) *testPod {
	t.Parallel()
	pod := &testPod{t: t, dir: t.TempDir(), answer: func(string, int) int { return http.StatusOK }}
	pod.server = httptest.NewTLSServer(http.HandlerFunc(pod.serve))
	t.Cleanup(pod.server.Close)
	pod.write("ca.crt", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: pod.server.Certificate().Raw})))
	pod.write("token", "test-token\n")
	return pod
}

func (p *testPod) serve(response http.ResponseWriter, request *http.Request) {
	body, _ := io.ReadAll(request.Body)
	p.mutex.Lock()
	defer p.mutex.Unlock()
	status := p.answer(request.Method, p.requests)
	p.requests++
	if status == http.StatusOK {
		each := written{Method: request.Method, Token: request.Header.Get("Authorization")}
		json.Unmarshal(body, &each)
		p.accepted = append(p.accepted, each)
	}
	response.WriteHeader(status)
	json.NewEncoder(response).Encode(map[string]string{"message": http.StatusText(status)})
}

func (p *testPod) last() written {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if len(p.accepted) == 0 {
		return written{}
	}
	return p.accepted[len(p.accepted)-1]
}

func (p *testPod) path(name string) string { return filepath.Join(p.dir, name) }

func (p *testPod) write(name, content string) {
	if err := os.WriteFile(p.path(name), []byte(content), 0o644); err != nil {
		p.t.Fatal(err)
	}
}

func (p *testPod) read(name string) string {
	content, _ := os.ReadFile(p.path(name))
	return string(content)
}

func (p *testPod) reporting(containers ...string) *ReportSpec {
	return &ReportSpec{
		Containers: containers, CredentialsDir: p.dir, MessageLimit: 4096,
		Metadata: Metadata{Name: "node", Namespace: "tests", Labels: map[string]string{"workflow": "wf"}},
	}
}

type testShim struct {
	*exec.Cmd
	stdout bytes.Buffer
}

func (p *testPod) start(spec Spec, args ...string) *testShim {
	spec.Dir, spec.MessagePath = p.dir, p.path(spec.Name+".message")
	text, _ := json.Marshal(spec)
	host, port, _ := net.SplitHostPort(p.server.Listener.Addr().String())
	shim := &testShim{Cmd: exec.Command(os.Args[0], args...)}
	shim.Dir, shim.Stdout = p.dir, &shim.stdout
	shim.Env = []string{
		"BE_THE_SHIM=1", "PATH=" + os.Getenv("PATH"), "KUBERNETES_SERVICE_HOST=" + host, "KUBERNETES_SERVICE_PORT=" + port,
		specVariablePrefix + "0=" + string(text[:len(text)/2]), specVariablePrefix + "1=" + string(text[len(text)/2:]),
	}
	if err := shim.Start(); err != nil {
		p.t.Fatal(err)
	}
	p.t.Cleanup(func() { shim.Process.Kill() })
	return shim
}

func (p *testPod) sh(spec Spec, script string) *testShim {
	return p.start(spec, "run", "sh", "-c", script)
}

// lone is the spec of a pod's only container.
func (p *testPod) lone(outputs *OutputsSpec) Spec {
	return Spec{Name: "main", Outputs: outputs, Report: p.reporting("main")}
}

func (p *testPod) messageReport(container string) Report {
	var report Report
	if err := json.Unmarshal([]byte(strings.TrimPrefix(p.read(container+".message"), messagePrefix)), &report); err != nil {
		p.t.Fatal(err)
	}
	return report
}

func (p *testPod) eventually(what string, condition func() bool) {
	p.t.Helper()
	for deadline := time.Now().Add(time.Minute); !condition(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.t.Fatalf("timed out waiting for %s", what)
		}
	}
}

func (p *testPod) awaitFile(name string) {
	p.t.Helper()
	p.eventually(name, func() bool { return exists(p.path(name)) })
}

func (s *testShim) exitCode() int {
	s.Wait()
	return s.ProcessState.ExitCode()
}

func expect[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got %.300v, want %.300v", any(got), any(want))
	}
}

func expectPart(t *testing.T, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Fatalf("%q does not contain %q", text, part)
	}
}
