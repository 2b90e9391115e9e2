package testenv

import (
	"context"
	"errors"
	"math/rand/v2"
	"net"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// Ports come from below the range that the kernel hands to outgoing connections
// and to listeners on port 0, so nothing takes one while its server restarts.
const (
	firstPort = 12000
	lastPort  = 32000
	portTries = 200
)

// claims keeps the sockets that reserve ports open for the life of the process.
var claims sync.Map

// forks is held for reading while Spawn starts a child.
var forks sync.RWMutex

// FreeAddr returns a loopback address that stays free until the caller listens
// on it, and again whenever the caller stops.
func FreeAddr(t testing.TB) string {
	t.Helper()
	addr, err := freeAddr()
	require.NoError(t, err)
	return addr
}

func freeAddr() (string, error) {
	var config net.ListenConfig
	for range portTries {
		addr := net.JoinHostPort("127.0.0.1", strconv.Itoa(firstPort+rand.IntN(lastPort-firstPort)))
		// Holding the UDP port of the same number tells other test processes that this one is spoken for.
		claim, err := config.ListenPacket(context.Background(), "udp", addr)
		if err != nil {
			continue
		}
		claims.Store(addr, claim)
		if probe(config, addr) == nil {
			return addr, nil
		}
	}
	return "", errors.New("no free port on loopback")
}

// probe checks that addr can be listened on. It holds off forks meanwhile: a
// child would keep the socket open until its exec.
func probe(config net.ListenConfig, addr string) error {
	forks.Lock()
	defer forks.Unlock()
	listener, err := config.Listen(context.Background(), "tcp", addr)
	if err != nil {
		return err
	}
	return listener.Close()
}
