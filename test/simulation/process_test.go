package simulation

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/riverqueue/river/riverdriver/riversqlite"
	"google.golang.org/grpc"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	paymentv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/payment/v1"
	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/rpc"
	"github.com/hanbeon-pay/hanbeon/services/order"
	"github.com/hanbeon-pay/hanbeon/services/payment"
	"github.com/hanbeon-pay/hanbeon/services/webhook"
)

const (
	apiKey = "simulation-api-key-0123456789abcdefghijkl"
	// The product's timeouts run on the real clock, where a whole seed is over long before them.
	// The network's faults stand in for them.
	confirmWait = time.Hour
)

var errCrashed = errors.New("the process has crashed")

type service int

const (
	orderService service = iota
	paymentService
	webhookService
	services
)

func (s service) String() string { return [...]string{"order", "payment", "webhook"}[s] }

// process is one run of one replica of a service. After a crash its code still unwinds, but nothing
// that it does reaches a database, a lock, Toss or another service.
type process struct {
	*world
	name string
	dead bool
	busy bool // with a pass of its background work

	conn    *rpc.Local
	runOnce func(context.Context) (int, error)
	inbound http.Handler               // of webhook
	auditor orderv1.AuditServiceServer // of order
}

// replica returns one of a service's two replicas, and starts it if it is not running.
func (w *world) replica(s service) *process { return w.running(s, w.IntN(len(w.replicas[s]))) }

func (w *world) running(s service, i int) *process {
	if p := w.replicas[s][i]; p == nil || p.dead {
		w.quietly(func() { w.replicas[s][i] = w.start(s, fmt.Sprint(s, "-", i+1)) })
	}
	return w.replicas[s][i]
}

func (w *world) start(s service, name string) *process {
	p := &process{world: w, name: name}
	pool := sql.OpenDB(&connection{process: p, storage: w.storage[s]})
	w.pools = append(w.pools, pool)
	db := database.FromSQLite(pool, riversqlite.New(pool))
	if w.migrated {
		db = db.AsFound()
	}
	if err := [...]func(*database.DB) error{p.startOrder, p.startPayment, p.startWebhook}[s](db); err != nil {
		panic(err)
	}
	return p
}

func (p *process) startOrder(db *database.DB) error {
	s, err := order.New(p.ctx,
		order.Config{PublicURL: "https://shop.example", APIKey: apiKey, TossClientKey: tosssim.APIClientKey, ConfirmWait: confirmWait, PointsDelay: 5 * time.Minute},
		order.Deps{DB: db, Locks: p, Payment: paymentLink{p}, Keyring: p.keyring, Now: p.clock, Rand: p})
	if err != nil {
		return err
	}
	p.conn, p.runOnce = rpc.NewLocal(s.UnaryInterceptors()...), s.RunOnce
	s.Register(p)
	return nil
}

// RegisterService keeps the audit aside, since rpc.Local makes no streams.
func (p *process) RegisterService(desc *grpc.ServiceDesc, server any) {
	if desc.ServiceName == orderv1.AuditService_ServiceDesc.ServiceName {
		p.auditor, _ = server.(orderv1.AuditServiceServer)
	}
	p.conn.RegisterService(desc, server)
}

func (p *process) startPayment(db *database.DB) error {
	s, err := payment.New(p.ctx,
		payment.Config{TossURL: "http://toss.example", TossSecretKey: tosssim.APISecretKey, Rate: p.tossRate, ReconcilePageSize: p.tossPage},
		payment.Deps{DB: db, Keyring: p.keyring, Now: p.clock, Rand: p, Transport: tossLink{p}, NoBreaker: true})
	if err != nil {
		return err
	}
	p.conn, p.runOnce = rpc.NewLocal(), s.RunOnce
	s.Register(p.conn)
	return nil
}

func (p *process) startWebhook(db *database.DB) error {
	s, err := webhook.New(p.ctx, webhook.Config{},
		webhook.Deps{DB: db, Payments: paymentv1.NewPaymentServiceClient(paymentLink{p}), Locks: p, Now: p.clock, Rand: p})
	if err != nil {
		return err
	}
	p.inbound, p.runOnce = s.Handler(), s.RunOnce
	return nil
}

func (p *process) crash() {
	p.dead = true
	p.notef("%s crashes", p.name)
}

// pause is a point between two effects, at which a process may be overtaken, stand still or crash.
func (p *process) pause() { p.pauseUpTo(30 * time.Minute) }

func (p *process) pauseUpTo(longest time.Duration) {
	switch {
	case p.quiet || p.dead:
	case p.strikes(crashed):
		p.crash()
	case p.strikes(stalled):
		stall := p.between(2*time.Second, longest)
		p.notef("%s stands still for %s", p.name, stall)
		for range 2 {
			p.tickAfter(time.Duration(p.Int64N(int64(stall))))
		}
		p.sleep(stall)
	case p.storming && p.chance(0.5):
		p.sleep(p.between(time.Millisecond, 50*time.Millisecond))
	}
}

// pass does the process's background work once, unless its last pass is still going.
func (p *process) pass() int {
	if p.busy {
		return 0
	}
	p.busy = true
	defer func() { p.busy = false }()
	done, err := p.runOnce(p.ctx)
	if err != nil && !p.storming {
		p.failf("I7: with no fault, a pass of %s fails: %v", p.name, err)
	}
	return done
}
