package tosssim

import (
	"crypto/sha256"
	"encoding/hex"
	"time"
)

const (
	maxIdempotencyKey   = 300
	idempotencyLifetime = 15 * 24 * time.Hour
)

// replay is the first reply given under an idempotency key, errors included.
type replay struct {
	// Scope is a digest of the key, the secret key and the URL. The body is no part of it.
	Scope   string `json:"scope"`
	FirstAt int64  `json:"firstAt"` // Unix seconds
	Reply   reply  `json:"reply"`
	running bool
}

// claimKey answers a call whose key has been used, and otherwise marks the key as running.
func (s *Simulator) claimKey(c *call) {
	key := c.logged.IdempotencyKey
	if key == "" {
		return
	}
	if len(key) > maxIdempotencyKey {
		c.answer(reply{Error: refusal("INVALID_IDEMPOTENCY_KEY")})
		return
	}

	digest := sha256.Sum256([]byte(c.secretKey + " " + c.logged.Path + " " + key))
	scope := hex.EncodeToString(digest[:16])
	switch first := s.replays[scope]; {
	case first == nil || s.now.Sub(time.Unix(first.FirstAt, 0)) > idempotencyLifetime:
		c.claimed = &replay{Scope: scope, FirstAt: s.now.Unix(), running: true}
		s.replays[scope] = c.claimed
	case first.running:
		c.answer(reply{Error: refusal("IDEMPOTENT_REQUEST_PROCESSING")})
	default:
		c.answer(first.Reply)
		c.logged.Replayed = true
	}
}

func (s *Simulator) recordOutcome(c *call, outcome reply) {
	if c.claimed != nil {
		c.claimed.Reply = outcome
		s.journal.add(change{Replay: c.claimed})
	}
}
