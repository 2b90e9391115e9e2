// Package deploy_test checks what ships beside the binaries: the manifests, the alerts and the operator's procedures.
package deploy_test

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"

	"github.com/hanbeon-pay/hanbeon/internal/testenv"
	"github.com/hanbeon-pay/hanbeon/test/harness"
)

const (
	dev        = "deploy/overlays/dev"
	production = "deploy/overlays/production"
	mutualTLS  = "test/deploy/testdata/mutual-tls"
)

var services = []string{"order", "payment", "webhook"}

// run runs an installed program at the top of the checkout, and returns what it printed.
func run(t *testing.T, program string, args ...string) []byte {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), testenv.Program(t, program), args...)
	var complaints bytes.Buffer
	cmd.Dir, cmd.Stderr = harness.Root(t), &complaints
	output, err := cmd.Output()
	require.NoError(t, err, "%s%s", output, &complaints)
	return output
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(harness.Root(t), path))
	require.NoError(t, err)
	return content
}

// documents are the objects of a YAML stream.
type documents []gjson.Result

func parse(t *testing.T, stream []byte) (docs documents) {
	t.Helper()
	for decoder := yaml.NewDecoder(bytes.NewReader(stream)); ; {
		var doc any
		err := decoder.Decode(&doc)
		if errors.Is(err, io.EOF) {
			return docs
		}
		require.NoError(t, err)
		text, err := json.Marshal(doc)
		require.NoError(t, err)
		docs = append(docs, gjson.ParseBytes(text))
	}
}

func render(t *testing.T, overlay string) documents {
	t.Helper()
	return parse(t, run(t, "kustomize", "build", overlay))
}

func (docs documents) ofKind(kinds ...string) documents {
	return slices.DeleteFunc(slices.Clone(docs), func(doc gjson.Result) bool { return !slices.Contains(kinds, doc.Get("kind").Str) })
}

// find returns an object that does not exist if there is none of that name.
func (docs documents) find(kind, name string) gjson.Result {
	for _, doc := range docs.ofKind(kind) {
		if doc.Get("metadata.name").Str == name {
			return doc
		}
	}
	return gjson.Result{}
}

func (docs documents) container(deployment string) gjson.Result {
	return docs.find("Deployment", deployment).Get("spec.template.spec.containers.0")
}

// settings returns the HANBEON_ variables that a Deployment's container can be given. A secret that the overlay does not hold is empty.
func (docs documents) settings(t *testing.T, deployment string) harness.Settings {
	t.Helper()
	settings := harness.Settings{}
	set := func(variable, value string) {
		if name, ours := strings.CutPrefix(variable, "HANBEON_"); ours {
			settings[name] = value
		}
	}
	container := docs.container(deployment)
	for _, source := range container.Get("envFrom").Array() {
		configMap := docs.find("ConfigMap", source.Get("configMapRef.name").Str)
		require.True(t, configMap.Exists(), "%s: secrets are named one by one", source)
		for variable, value := range configMap.Get("data").Map() {
			set(variable, value.Str)
		}
	}
	for _, variable := range container.Get("env").Array() {
		ref := variable.Get("valueFrom.secretKeyRef")
		secret, err := base64.StdEncoding.DecodeString(docs.find("Secret", ref.Get("name").Str).Get("data." + ref.Get("key").Str).Str)
		require.NoError(t, err)
		set(variable.Get("name").Str, variable.Get("value").Str+string(secret))
	}
	return settings
}

func texts(list gjson.Result) (values []string) {
	for _, value := range list.Array() {
		values = append(values, value.String())
	}
	return values
}
