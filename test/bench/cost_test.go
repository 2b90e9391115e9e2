package bench

import (
	"bufio"
	"encoding/binary"
	"io"
	"net"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/test/harness"
	"github.com/hanbeon-pay/hanbeon/test/seed"
)

// BenchmarkCost counts what a checkout asks of PostgreSQL, background work included.
func BenchmarkCost(b *testing.B) {
	var roundTrips atomic.Int64
	r := newRig(b, harness.Options{Via: func(_ *harness.Process, link harness.Link, addr string) string {
		if link != harness.ToPostgres {
			return addr
		}
		return countRoundTrips(b, addr, &roundTrips)
	}})
	db := seed.Open(b, r.Deployment)
	commits := func() (n int64) { // Only a transaction that writes is given an id.
		require.NoError(b, db.QueryRowContext(b.Context(), "SELECT txid_current()").Scan(&n))
		return n
	}
	measure := steady(b, r.restBuyers(b, buyers), anyProduct)
	commitsBefore, roundTripsBefore := commits(), roundTrips.Load()
	checkouts := float64(len(measure().checkouts))
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(commits()-commitsBefore)/checkouts, "commits/checkout")
	b.ReportMetric(float64(roundTrips.Load()-roundTripsBefore)/checkouts, "round-trips/checkout")
}

// countRoundTrips proxies PostgreSQL and counts its ReadyForQuery messages, one of which ends each round trip.
func countRoundTrips(b *testing.B, postgres string, count *atomic.Int64) string {
	b.Helper()
	listener, err := new(net.ListenConfig).Listen(b.Context(), "tcp", "127.0.0.1:0")
	require.NoError(b, err)
	b.Cleanup(func() { _ = listener.Close() })
	relay := func(client net.Conn) {
		defer client.Close()
		server, err := new(net.Dialer).DialContext(b.Context(), "tcp", postgres)
		if err != nil {
			return
		}
		go func() {
			_, _ = io.Copy(server, client)
			_ = server.Close()
		}()
		replies := bufio.NewReader(io.TeeReader(server, client))
		for head, err := replies.Peek(5); err == nil; head, err = replies.Peek(5) {
			if head[0] == 'Z' {
				count.Add(1)
			}
			_, _ = replies.Discard(1 + int(binary.BigEndian.Uint32(head[1:])))
		}
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go relay(client)
		}
	}()
	return listener.Addr().String()
}

// BenchmarkDevStart times `hanbeon dev` from launch to ready, on an empty data folder and then on its own data.
func BenchmarkDevStart(b *testing.B) {
	dev := harness.Start(b, harness.Options{Layout: harness.Dev, Unstarted: true}).Orders[0]
	b.ReportMetric(0, "ns/op")
	for _, name := range []string{"first-ms", "again-ms"} {
		began := time.Now()
		dev.Start(b)
		b.ReportMetric(time.Since(began).Seconds()*1000, name)
		dev.Stop()
	}
}
