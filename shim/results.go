package main

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

const (
	completedLabel       = "workflows.argoproj.io/report-outputs-completed"
	containersAnnotation = "headway.dev/containers"

	connectTimeout = 3 * time.Second
	requestTimeout = 20 * time.Second
)

// Refusal is an answer that trying again will not change.
type Refusal struct {
	status  int
	message string
}

func (r *Refusal) Error() string { return r.message }

func isRefusal(err error) bool {
	var refusal *Refusal
	return errors.As(err, &refusal)
}

func hasStatus(err error, status int) bool {
	var refusal *Refusal
	return errors.As(err, &refusal) && refusal.status == status
}

// Results writes one WorkflowTaskResult, with no other verbs than create and patch.
type Results struct {
	spec    *ReportSpec
	client  *http.Client
	created bool
}

func newResults(spec *ReportSpec) *Results { return &Results{spec: spec} }

func (r *Results) write(report Report) error {
	body, err := json.Marshal(r.taskResult(report))
	if err != nil {
		return err
	}
	if r.created {
		if err := r.patch(body); !hasStatus(err, http.StatusNotFound) {
			return err
		}
	}
	err = r.request(http.MethodPost, "", "application/json", body)
	if hasStatus(err, http.StatusConflict) {
		err = r.patch(body)
	}
	r.created = err == nil
	return err
}

func (r *Results) patch(body []byte) error {
	return r.request(http.MethodPatch, "/"+r.spec.Metadata.Name, "application/merge-patch+json", body)
}

// taskResult names every field, so that as a patch it also clears what an earlier attempt left.
func (r *Results) taskResult(report Report) map[string]any {
	containers, _ := json.Marshal(report.Containers)
	metadata := r.spec.Metadata
	metadata.Labels = map[string]string{completedLabel: strconv.FormatBool(report.Outputs != nil)}
	maps.Copy(metadata.Labels, r.spec.Metadata.Labels)
	metadata.Annotations = map[string]string{containersAnnotation: string(containers)}
	result := map[string]any{
		"apiVersion": "argoproj.io/v1alpha1", "kind": "WorkflowTaskResult", "metadata": metadata,
		"progress": report.Progress, "message": report.Hold, "outputs": nil,
	}
	if outputs := report.Outputs; outputs != nil {
		result["message"] = outputs.Trouble
		result["outputs"] = map[string]any{
			"parameters": outputs.Parameters, "artifacts": outputs.Artifacts, "result": outputs.Result,
		}
	}
	return result
}

func (r *Results) request(method, suffix, contentType string, body []byte) error {
	// Read each time, because the kubelet renews it.
	token, err := os.ReadFile(filepath.Join(r.spec.CredentialsDir, "token"))
	if err != nil {
		return &Refusal{message: "the pod has no service account token"}
	}
	if r.client == nil {
		if r.client, err = newClient(filepath.Join(r.spec.CredentialsDir, "ca.crt")); err != nil {
			return &Refusal{message: err.Error()}
		}
	}
	host := net.JoinHostPort(os.Getenv("KUBERNETES_SERVICE_HOST"), os.Getenv("KUBERNETES_SERVICE_PORT"))
	url := fmt.Sprintf("https://%s/apis/argoproj.io/v1alpha1/namespaces/%s/workflowtaskresults%s",
		host, r.spec.Metadata.Namespace, suffix)
	request, err := http.NewRequest(method, url, bytes.NewReader(body))
	if err != nil {
		return &Refusal{message: err.Error()}
	}
	request.Header.Set("Authorization", "Bearer "+strings.TrimSpace(string(token)))
	request.Header.Set("Content-Type", contentType)
	response, err := r.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	return errorOf(response)
}

// newClient uses no proxy: one in the container's environment is meant for the step.
func newClient(authorityPath string) (*http.Client, error) {
	authority, err := os.ReadFile(authorityPath)
	if err != nil {
		return nil, err
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(authority)
	return &http.Client{Timeout: requestTimeout, Transport: &http.Transport{
		DialContext:     (&net.Dialer{Timeout: connectTimeout}).DialContext,
		TLSClientConfig: &tls.Config{RootCAs: roots},
	}}, nil
}

func errorOf(response *http.Response) error {
	if response.StatusCode < 300 {
		// Read to the end, or the connection is not used again.
		io.Copy(io.Discard, response.Body)
		return nil
	}
	status := struct{ Message string }{Message: response.Status}
	json.NewDecoder(response.Body).Decode(&status)
	// etcd's size limit comes back as a server error.
	tooLarge := strings.Contains(status.Message, "too large") || strings.Contains(status.Message, "ResourceExhausted")
	if !tooLarge && (response.StatusCode >= 500 || response.StatusCode == http.StatusTooManyRequests) {
		return errors.New(status.Message)
	}
	return &Refusal{response.StatusCode, status.Message}
}
