package deploy_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/hanbeon-pay/hanbeon/test/harness"
)

const (
	alertsFile     = "deploy/monitoring/alerts.yaml"
	alertTestsFile = "deploy/monitoring/alerts_test.yaml"
)

var (
	metricName = regexp.MustCompile(`\b(?:hanbeon|http_server|rpc_server|process|go)_\w+`)
	// A metric, and the labels that a query selects it by or groups it by.
	selectedLabel = regexp.MustCompile(`(\w+)\{(\w+)[=!]`)
	groupedLabel  = regexp.MustCompile(`by \((?:le, )?(\w+)\) \((?:\w+\()?(\w+)`)
)

func alerts(t *testing.T) []gjson.Result {
	t.Helper()
	return parse(t, readFile(t, alertsFile))[0].Get("groups.#.rules|@flatten").Array()
}

func dashboardQueries(t *testing.T) []string {
	t.Helper()
	queries := texts(gjson.GetBytes(readFile(t, "deploy/monitoring/dashboard.json"), "panels.#.targets.#.expr|@flatten"))
	require.NotEmpty(t, queries)
	return queries
}

func TestAlertsFireWhenTheyShould(t *testing.T) {
	t.Parallel()
	run(t, "promtool", "check", "rules", "--lint-fatal", alertsFile)
	run(t, "promtool", "test", "rules", alertTestsFile)
}

func TestTheDashboardsQueriesParse(t *testing.T) {
	t.Parallel()
	var rules []harness.JSON
	for i, query := range dashboardQueries(t) {
		rules = append(rules, harness.JSON{"record": fmt.Sprint("panel", i), "expr": strings.ReplaceAll(query, "$__rate_interval", "5m")})
	}
	file, err := json.Marshal(harness.JSON{"groups": []harness.JSON{{"name": "dashboard", "rules": rules}}})
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "rules.json")
	require.NoError(t, os.WriteFile(path, file, 0o600))
	run(t, "promtool", "check", "rules", path)
}

func TestEachAlertHasARunbookEntryAndATest(t *testing.T) {
	t.Parallel()
	var names, entries []string
	for _, alert := range alerts(t) {
		name := alert.Get("alert").Str
		names = append(names, name)
		require.Equal(t, "docs/runbook.md#"+strings.ToLower(name), alert.Get("annotations.runbook").Str)
		require.Contains(t, []string{"page", "ticket"}, alert.Get("labels.severity").Str, name)
		require.Contains(t, string(readFile(t, alertTestsFile)), `alertname="`+name+`"`, "no test makes it fire")
	}
	for _, heading := range regexp.MustCompile(`(?m)^## (Hanbeon\w+)$`).FindAllSubmatch(readFile(t, "docs/runbook.md"), -1) {
		entries = append(entries, string(heading[1]))
	}
	require.Equal(t, names, entries)
}

func TestTheBinariesExportEveryMetricThatIsUsed(t *testing.T) {
	t.Parallel()
	queries := dashboardQueries(t)
	for _, alert := range alerts(t) {
		queries = append(queries, alert.Get("expr").Str)
	}
	var samples []string // Each is a pattern for a line of /metrics.
	for _, text := range append(queries, string(readFile(t, "docs/runbook.md")), string(readFile(t, "docs/operations.md"))) {
		for _, name := range metricName.FindAllString(text, -1) {
			samples = append(samples, name+`[ {]`)
		}
		for _, match := range selectedLabel.FindAllStringSubmatch(text, -1) {
			if metricName.MatchString(match[1]) {
				samples = append(samples, match[1]+`\{.*\b`+match[2]+`=`)
			}
		}
		for _, match := range groupedLabel.FindAllStringSubmatch(text, -1) {
			if label := match[1]; label != "le" && label != "instance" && metricName.MatchString(match[2]) {
				samples = append(samples, match[2]+`\{.*\b`+label+`=`)
			}
		}
	}

	d := harness.Start(t, harness.Options{Layout: harness.Split, Replicas: 1})
	refundInDashboard(t, d, d.Pay(t, harness.OneLine(15000)))
	var exported strings.Builder
	for _, process := range d.Processes() {
		exported.WriteString(process.Metrics(t))
	}
	for _, sample := range samples {
		assert.True(t, regexp.MustCompile(`(?m)^`+sample).MatchString(exported.String()), "nothing exports %s", sample)
	}
}
