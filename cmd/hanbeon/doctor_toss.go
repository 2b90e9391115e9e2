package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/status"

	"github.com/hanbeon-pay/hanbeon/devkit/embedded"
	paymentv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/payment/v1"
	"github.com/hanbeon-pay/hanbeon/internal/app"
	"github.com/hanbeon-pay/hanbeon/internal/config"
	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/rpc"
	"github.com/hanbeon-pay/hanbeon/internal/seal"
	"github.com/hanbeon-pay/hanbeon/services/webhook"
)

// Toss reports every payment, so a shop that sells daily hears from it more often than this.
const webhookSilence = 48 * time.Hour

// checkToss asks the payment service: the running one at PAYMENT_ADDR, or else one made here on db, which may be nil.
func (c *doctorCommand) checkToss(ctx context.Context, db *database.DB) {
	remote := len(c.PaymentAddr) > 0
	if !remote && c.TossSecretKey == "" && c.forDev() {
		c.ok("toss keys", "none, so dev uses the simulator")
		return
	}
	if c.CheckToss(!remote, true) != nil {
		return // Reported with the settings. A bad key or URL is not worth sending.
	}
	mode := "test keys: no real money moves"
	if c.Live() {
		mode = "live keys: real money moves"
	}
	c.ok("toss mode", mode)

	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	connect := c.localPayment
	if remote {
		connect = c.remotePayment
	}
	conn, err := connect(ctx, db)
	if err != nil {
		c.fail("toss keys", err)
		return
	}
	payments := paymentv1.NewPaymentServiceClient(conn)
	c.checkKeys(ctx, payments)
	if remote || db != nil {
		c.checkWebhooks(ctx, payments)
	}
}

// remotePayment's connection lasts until ctx ends.
func (c *doctorCommand) remotePayment(ctx context.Context, _ *database.DB) (grpc.ClientConnInterface, error) {
	transport, err := c.InternalTLS().Credentials()
	if err != nil {
		return nil, err
	}
	conn, err := rpc.Dial(c.PaymentAddr, rpc.Order.Credential(string(c.InternalToken)), transport)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	return conn, nil
}

// localPayment neither migrates db nor opens a stored secret, so any key will do.
func (c *doctorCommand) localPayment(ctx context.Context, db *database.DB) (grpc.ClientConnInterface, error) {
	keyring, err := seal.NewKeyring(make([]byte, seal.KeySize))
	if err != nil {
		return nil, err
	}
	if db == nil { // The keys can be tried before there is a database.
		if db, err = embedded.OpenSQLite(ctx, ":memory:"); err != nil {
			return nil, err
		}
		context.AfterFunc(ctx, func() { _ = db.Close() })
	}
	service, err := app.NewPayment(ctx, &c.Settings, db.AsFound(), nil, keyring)
	if err != nil {
		return nil, err
	}
	local := rpc.NewLocal()
	service.Register(local)
	return local, nil
}

func (c *doctorCommand) checkKeys(ctx context.Context, payments paymentv1.PaymentServiceClient) {
	const subject = "toss keys"
	answer, err := payments.CheckKeys(ctx, &paymentv1.CheckKeysRequest{})
	// With three binaries no process has both keys, so this is the only place where they meet.
	switch mismatch := config.CheckPair(answer.GetKeyPrefix(), c.TossClientKey); {
	case err != nil:
		c.fail(subject, errors.New("could not be tried: "+status.Convert(err).Message()))
	case mismatch != nil:
		c.fail(subject, mismatch)
	case !answer.GetAccepted():
		c.fail(subject, errors.New("a lookup with the secret key failed: "+answer.GetDetail()))
	default:
		c.ok(subject, "a lookup with the secret key was accepted (only a payment can prove that the client key is the same shop's)")
	}
}

func (c *doctorCommand) checkWebhooks(ctx context.Context, payments paymentv1.PaymentServiceClient) {
	const subject = "webhooks"
	advice := fmt.Sprintf("; register %sPUBLIC_URL + %s in Toss's developer center, or deposits wait for polling", config.Prefix, webhook.Path)
	state, err := payments.GetStatus(ctx, &paymentv1.GetStatusRequest{})
	switch silence := time.Since(state.GetLastWebhookTime().AsTime()).Round(time.Second); {
	case err != nil:
		c.warn(subject, "unknown, as it is until the payment service has started once: "+status.Convert(err).Message())
	case state.GetLastWebhookTime() == nil:
		c.warn(subject, "none has arrived"+advice)
	case silence > webhookSilence:
		c.warn(subject, fmt.Sprintf("none for %s%s", silence, advice))
	default:
		c.ok(subject, fmt.Sprintf("the last arrived %s ago", silence))
	}
}
