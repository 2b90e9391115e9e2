package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/redis/go-redis/v9/logging"

	"github.com/hanbeon-pay/hanbeon/internal/config"
)

const checkTimeout = 15 * time.Second

// doctorCommand takes the settings of serve, of the order service or of dev. It
// changes nothing, and needs no running service unless PAYMENT_ADDR is set.
type doctorCommand struct {
	DataDir         dataDir `default:".hanbeon" help:"The data folder of dev, checked when DATABASE_URL is unset."`
	config.Settings `embed:""`

	failures int
}

func (c *doctorCommand) Run(ctx context.Context) error {
	// The report says everything once.
	slog.SetDefault(slog.New(slog.DiscardHandler))
	logging.Disable()

	c.checkSettings()
	db := c.checkDatabase(ctx)
	if db != nil {
		defer db.Close()
	}
	c.checkRedis(ctx)
	c.checkToss(ctx, db)
	if c.failures > 0 {
		return fmt.Errorf("%d of the checks failed", c.failures)
	}
	return nil
}

// forDev reports whether the settings are those of a dev that has run in this folder.
func (c *doctorCommand) forDev() bool {
	return c.DatabaseURL == "" && !c.Live() && c.DataDir.hasDatabase(config.Payment)
}

func (c *doctorCommand) checkSettings() {
	var err error
	switch {
	case c.forDev():
		err = c.CheckToss(c.TossSecretKey != "", c.TossSecretKey != "")
	case len(c.PaymentAddr) > 0:
		err = errors.Join(c.CheckStorage(), c.Check(config.Order))
	default:
		err = errors.Join(c.CheckStorage(), c.Check(allServices...))
	}
	if err != nil {
		c.fail("settings", err)
		return
	}
	c.ok("settings", "complete")
	if !c.forDev() && strings.HasPrefix(c.PublicURL, "https://") && len(c.TrustedProxies) == 0 {
		c.warn("settings", config.Prefix+"TRUSTED_PROXIES is not set, so all anonymous callers behind your proxy share one rate limit")
	}
}

func (*doctorCommand) ok(subject, finding string)   { printFinding("ok", subject, finding) }
func (*doctorCommand) warn(subject, finding string) { printFinding("warn", subject, finding) }

func (c *doctorCommand) fail(subject string, err error) {
	c.failures++
	for line := range strings.Lines(err.Error()) {
		printFinding("FAIL", subject, strings.TrimSpace(line))
	}
}

func printFinding(verdict, subject, finding string) {
	fmt.Printf("%-4s  %-9s  %s\n", verdict, subject, finding)
}
