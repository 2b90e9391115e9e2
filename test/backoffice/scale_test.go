package backoffice

import (
	"cmp"
	_ "embed"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/internal/kst"
	"github.com/hanbeon-pay/hanbeon/test/harness"
	"github.com/hanbeon-pay/hanbeon/test/seed"
)

//go:embed history.sql
var history string

const (
	ordersVariable = "HANBEON_BENCH_ORDERS"
	samples        = 9
	target         = 100 * time.Millisecond
)

// BenchmarkBackOffice prints what each list call, console page and export costs with a million
// orders, or as many as HANBEON_BENCH_ORDERS says. It takes minutes and about 10 GB of disk:
//
//	go test ./test/backoffice -run '^$' -bench BackOffice -benchtime 1x -timeout 1h
func BenchmarkBackOffice(b *testing.B) {
	orders, err := strconv.Atoi(cmp.Or(os.Getenv(ordersVariable), "1000000"))
	require.NoError(b, err, ordersVariable)
	d := harness.Start(b, harness.Options{Layout: harness.Serve, Postgres: []string{"max_wal_size=4GB"}})
	began := time.Now()
	seed.Orders(b, d, orders)
	_, err = seed.Open(b, d).ExecContext(b.Context(), history)
	require.NoError(b, err)
	fmt.Printf("Seeded %d orders in %s.\n\n%9s %9s\n", orders, time.Since(began).Round(time.Second), "first", "median")

	browser := newBrowser(b, d)
	var slowest time.Duration
	for _, path := range pathsToTime(b, d, orders) {
		times := make([]time.Duration, samples)
		for i := range times {
			_, times[i] = browser.fetch(b, path)
		}
		first, note := times[0], ""
		slices.Sort(times)
		median := times[samples/2]
		if slowest = max(slowest, median); max(first, median) > target {
			note = "  OVER " + target.String()
		}
		fmt.Printf("%6.1f ms %6.1f ms  %.110s%s\n", first.Seconds()*1000, median.Seconds()*1000, path, note)
	}
	b.ReportMetric(slowest.Seconds()*1000, "slowest-ms")

	fmt.Println()
	for _, format := range []string{"csv", "xlsx"} {
		for _, days := range []int{37, 366} {
			browser.timeExport(b, d.Orders[0], format, days)
		}
	}
}

// pathsToTime has each list at its start and deep in its pages.
func pathsToTime(b *testing.B, d *harness.Deployment, orders int) []string {
	b.Helper()
	nextPage := func(path string) string {
		token := d.REST.OK(b, "GET", path, nil).Text("nextPageToken")
		require.NotEmpty(b, token, path)
		return url.QueryEscape(token)
	}
	old := d.REST.OK(b, "GET", fmt.Sprint("/v1/orders?reference=ref-", orders/1000*100+92), nil).Get("orders.0")
	id, customer, day := old.Get("orderId").String(), old.Get("customerId").String(), kst.Date(old.Get("createTime").Time())
	year, deep := daysAgo(366), nextPage("/v1/orders?pageSize=1&endDate="+day)
	deepExport := nextPage("/v1/export?pageSize=1&startDate=" + daysAgo(30))
	pageAfter := func(rowID ...any) string { return base64.RawURLEncoding.EncodeToString(fmt.Append(nil, rowID...)) }
	deepAudit, deepCase, deepDelivery := pageAfter("aud_", id[4:]), pageAfter("case_", id[4:]), pageAfter("dlv_", 1000000000000+orders/3)

	paths := []string{
		"/v1/orders", "/v1/orders?pageSize=500", "/v1/orders?pageToken=" + deep, "/v1/orders?startDate=" + day + "&endDate=" + day,
		"/v1/orders?status=ORDER_STATUS_PAID&pageToken=" + deep, "/v1/orders?status=ORDER_STATUS_REFUNDED", "/v1/orders?status=ORDER_STATUS_FAILED",
		"/v1/orders?customerId=" + customer, "/v1/orders?reference=" + old.Get("reference").String(),
		"/v1/orders/" + id, "/v1/orders/" + id + "/timeline", "/v1/status",
		"/v1/events", fmt.Sprint("/v1/events?pageSize=500&after=", orders*2), "/v1/events?after=now",
		"/v1/overview", "/v1/overview?startDate=" + year,
		"/v1/export?startDate=" + year, "/v1/export?pageSize=1000&startDate=" + year + "&pageToken=" + deepExport,
		"/v1/failures", "/v1/failures?pageToken=" + deep,
		"/v1/cases", "/v1/cases?status=CASE_STATUS_OPEN", "/v1/cases?status=CASE_STATUS_RESOLVED&pageToken=" + deepCase, "/v1/cases?orderId=" + id,
		"/v1/deliveries", "/v1/deliveries?pageToken=" + deepDelivery, "/v1/deliveries?status=DELIVERY_STATUS_FAILED", "/v1/deliveries?endpointId=ep_quiet",
		"/v1/auditEntries", "/v1/auditEntries?pageToken=" + deepAudit, "/v1/auditEntries?actor=desk2", "/v1/auditEntries?actor=nobody", "/v1/auditEntries?subject=" + id,

		"/console/", "/console/?days=90", "/console/payments", "/console/payments?page=" + deep, "/console/payments?status=refunded&to=" + day,
		"/console/payments/" + id, "/console/payments/" + id + "/refund", "/console/customers/" + customer,
		"/console/failures", "/console/cases", "/console/cases?status=resolved&page=" + deepCase, "/console/reconciliations",
		"/console/export", "/console/export?from=" + year + "&page=" + deepExport, "/console/events", "/console/events?page=" + deepDelivery,
		"/console/products", "/console/coupons", "/console/staff", "/console/keys", "/console/audit", "/console/audit?page=" + deepAudit,
	}
	for _, term := range []string{id, customer, old.Get("reference").String(), old.Get("payment.paymentKey").String(), old.Get("payment.approvalNumber").String()} {
		require.Contains(b, d.REST.OK(b, "GET", "/v1/orders?query="+term, nil).Get("orders.#.orderId").Raw, id)
		paths = append(paths, "/v1/orders?query="+term, "/console/payments?q="+term)
	}
	return append(paths, "/console/payments?q=nothing")
}

func daysAgo(days int) string { return kst.Date(time.Now().AddDate(0, 0, -days)) }

// browser has an admin's session for the console, and the API key for REST.
type browser struct {
	*http.Client
	url string
}

func newBrowser(b *testing.B, d *harness.Deployment) browser {
	b.Helper()
	jar, err := cookiejar.New(nil)
	require.NoError(b, err)
	client := &http.Client{Jar: jar}
	password := d.REST.OK(b, "POST", "/v1/staff", harness.JSON{"login": "owner", "role": "ROLE_ADMIN"}).Text("password")
	form := url.Values{"login": {"owner"}, "password": {password}}
	request, err := http.NewRequestWithContext(b.Context(), http.MethodPost, d.URL+"/console/login", strings.NewReader(form.Encode()))
	require.NoError(b, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := client.Do(request)
	require.NoError(b, err)
	require.NoError(b, response.Body.Close())
	require.Equal(b, "/console/", response.Request.URL.Path)
	return browser{client, d.URL}
}

func (c browser) fetch(b *testing.B, path string) (size int64, took time.Duration) {
	b.Helper()
	request, err := http.NewRequestWithContext(b.Context(), http.MethodGet, c.url+path, nil)
	require.NoError(b, err)
	request.Header.Set("Authorization", "Bearer "+harness.APIKey)
	began := time.Now()
	response, err := c.Do(request)
	require.NoError(b, err)
	defer response.Body.Close()
	require.Equal(b, http.StatusOK, response.StatusCode, path)
	size, err = io.Copy(io.Discard, response.Body)
	require.NoError(b, err, path)
	return size, time.Since(began)
}

// timeExport starts from a fresh process, so that its peak of memory is this export's.
func (c browser) timeExport(b *testing.B, server *harness.Process, format string, days int) {
	b.Helper()
	server.Restart(b)
	size, took := c.fetch(b, "/v1/export."+format+"?startDate="+daysAgo(days))
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", server.PID())) // Linux only
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes int
	_, _ = fmt.Sscan(peak, &kibibytes)
	fmt.Printf("export.%-4s %3d days: %4d MiB in %5.1f s, peak memory %d MiB\n", format, days, size>>20, took.Seconds(), kibibytes>>10)
}
