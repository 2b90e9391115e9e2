package delivery

import (
	"net/netip"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hanbeon-pay/hanbeon/internal/problem"
)

func TestIsPublic(t *testing.T) {
	for addr := range strings.FieldsSeq(`0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.1 127.0.0.1 169.254.1.1 172.16.0.1 192.0.0.8 192.168.0.1
		198.18.0.1 224.0.0.1 255.255.255.255 :: ::1 ::10.0.0.1 ::ffff:10.0.0.1 64:ff9b::a00:1 2001::1 2002:a00:1::1 fd00::1 fe80::1%eth0 fec0::1 ff02::1`) {
		assert.False(t, isPublic(netip.MustParseAddr(addr)), addr)
	}
	for addr := range strings.FieldsSeq(`203.0.113.7 ::ffff:203.0.113.7 100.128.0.1 172.32.0.1 2001:db8::1`) {
		assert.True(t, isPublic(netip.MustParseAddr(addr)), addr)
	}
}

func TestCheckURL(t *testing.T) {
	clean, err := checkURL(" HTTPS://shop.example.com/events?shop=1 ", false)
	assert.NoError(t, err)
	assert.Equal(t, "https://shop.example.com/events?shop=1", clean)

	for _, typed := range []string{"http://shop.example.com", "https://127.0.0.1:8443", "https://[::1]/", "https://LocalHost/"} {
		_, err := checkURL(typed, false)
		assert.ErrorContains(t, err, "HANBEON_ALLOW_PRIVATE_ENDPOINTS", typed)
		_, err = checkURL(typed, true)
		assert.NoError(t, err, typed)
	}
	for _, typed := range []string{"shop.example.com", "ftp://shop.example.com", "https://", "https://me:secret@shop.example.com", "https://a b"} {
		_, err := checkURL(typed, true)
		assert.Equal(t, problem.InvalidArgument, problem.CodeOf(err), typed)
	}
}
