package tosssim

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// journal is the state file: one line of JSON for each step, appended before its
// reply is sent. That survives kill -9 with no fsync, and a line cut short by
// the kill is a step that never happened. A nil journal saves nothing.
type journal struct {
	file    *os.File
	changes []change
	err     error
}

// change is one thing that a step did.
type change struct {
	Payment      *Payment       `json:"payment,omitempty"`
	Transaction  *transaction   `json:"transaction,omitempty"`
	Unsettled    string         `json:"unsettled,omitempty"`
	Replay       *replay        `json:"replay,omitempty"`
	Webhook      *webhook       `json:"webhook,omitempty"`
	WebhookEnded int            `json:"webhookEnded,omitempty"`
	ClockOffset  *time.Duration `json:"clockOffset,omitempty"`
}

func (j *journal) add(c change) {
	if j != nil && j.err == nil {
		j.changes = append(j.changes, c)
	}
}

func (j *journal) flush() {
	if j == nil || len(j.changes) == 0 {
		return
	}
	// After a failed write nothing more is added, so that the file stays a true prefix of the history.
	if _, j.err = j.file.Write(append(encode(j.changes), '\n')); j.err != nil {
		slog.Error("the simulator can no longer save its state", "error", j.err)
	}
	j.changes = j.changes[:0]
}

func (j *journal) close() error {
	if j == nil {
		return nil
	}
	j.flush()
	return errors.Join(j.err, j.file.Close())
}

func (s *Simulator) restore(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(filepath.Clean(path), os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	whole, err := s.load(bufio.NewReader(file))
	if err == nil {
		err = file.Truncate(whole)
	}
	if err != nil {
		return errors.Join(err, file.Close())
	}
	s.journal = &journal{file: file}
	return nil
}

// load applies every whole line, and returns their length.
func (s *Simulator) load(reader *bufio.Reader) (int64, error) {
	var length int64
	pending := map[int]*webhook{}
	for number := 1; ; number++ {
		line, err := reader.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			break
		}
		var changes []change
		if err == nil {
			err = json.Unmarshal(line, &changes)
		}
		if err != nil {
			return 0, fmt.Errorf("line %d: %w", number, err)
		}
		for _, c := range changes {
			s.redo(c, pending)
		}
		length += int64(len(line))
	}
	for _, id := range slices.Sorted(maps.Keys(pending)) {
		s.queueWebhook(pending[id])
	}
	s.webhooks.pending = len(pending)
	return length, nil
}

func (s *Simulator) redo(c change, pending map[int]*webhook) {
	switch {
	case c.Payment != nil:
		s.store(c.Payment)
	case c.Transaction != nil:
		s.ledger.insert(c.Transaction)
	case c.Unsettled != "":
		s.unsettle(c.Unsettled)
	case c.Replay != nil:
		s.replays[c.Replay.Scope] = c.Replay
	case c.Webhook != nil:
		pending[c.Webhook.ID] = c.Webhook
		s.webhooks.lastID = max(s.webhooks.lastID, c.Webhook.ID)
	case c.WebhookEnded != 0:
		delete(pending, c.WebhookEnded)
	case c.ClockOffset != nil:
		s.offset = *c.ClockOffset
	}
}
