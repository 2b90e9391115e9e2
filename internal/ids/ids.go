// Package ids makes identifiers that cannot be guessed and that sort by time of creation, which
// keeps new rows together in an index and lets a range of dates be read as a range of ids.
package ids

import (
	"encoding/base32"
	"encoding/binary"
	"io"
	"strings"
	"time"
)

// OrderPrefix starts every orderId.
const OrderPrefix = "ord_"

// An id is 48 bits of milliseconds and 112 random bits.
const (
	timeBytes = 6
	idBytes   = 20
)

// Digits and one case of letters sort alike under every database collation.
var encoding = base32.NewEncoding("0123456789abcdefghijklmnopqrstuv").WithPadding(base32.NoPadding)

// New returns prefix followed by 32 characters.
func New(prefix string, now time.Time, random io.Reader) string {
	id := stamp(now)
	if _, err := io.ReadFull(random, id[timeBytes:]); err != nil {
		panic("ids: the random source failed: " + err.Error())
	}
	return prefix + encoding.EncodeToString(id)
}

// Floor returns a value above every id made before t and not above any made at t or later.
func Floor(prefix string, t time.Time) string { return prefix + encoding.EncodeToString(stamp(t)) }

// IsOrder reports whether id has the form of our orderIds.
func IsOrder(id string) bool {
	rest, ok := strings.CutPrefix(id, OrderPrefix)
	raw, err := encoding.DecodeString(rest)
	return ok && err == nil && len(raw) == idBytes
}

func stamp(t time.Time) []byte {
	id := make([]byte, idBytes)
	binary.BigEndian.PutUint64(id, uint64(max(t.UnixMilli(), 0))<<16)
	return id
}
