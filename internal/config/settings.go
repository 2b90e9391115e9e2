// Package config reads and checks the settings. Each is a flag and a HANBEON_ variable.
package config

import (
	"log/slog"
	"time"
)

// Service is one of the three services. Its name is also its database schema.
type Service string

// The services.
const (
	Order   Service = "order"
	Payment Service = "payment"
	Webhook Service = "webhook"
)

// Settings holds every setting. A `for` tag names the services that read one;
// without it, all do. docs/settings.md describes each.
type Settings struct {
	Network  `embed:"" group:"Addresses"`
	Storage  `embed:"" group:"Storage"`
	Toss     `embed:"" group:"Toss Payments"`
	Shop     `embed:"" group:"The shop"`
	Limits   `embed:"" group:"Rate limits"`
	Secrets  `embed:"" group:"Secrets"`
	Internal `embed:"" group:"Between services"`
	Process  `embed:"" group:"Logs and shutdown"`
}

// Network says where the services listen and whom they believe.
type Network struct {
	HTTPAddr              string   `name:"http-addr" for:"order,webhook" default:"127.0.0.1:8080" help:"Where REST, the pages and webhooks are served."`
	GRPCAddr              string   `name:"grpc-addr" default:"127.0.0.1:9090" help:"Where gRPC is served."`
	OpsAddr               string   `name:"ops-addr" default:"127.0.0.1:9100" help:"Where /healthz, /readyz and /metrics are served."`
	PublicURL             string   `name:"public-url" for:"order" placeholder:"URL" help:"The address that buyers see. Default: HTTP_ADDR, if that is on loopback."`
	AllowedOrigins        []string `name:"allowed-origins" for:"order" placeholder:"ORIGIN" help:"Origins allowed by CORS and in a buyer's returnUrl."`
	TrustedProxies        Networks `name:"trusted-proxies" for:"order,webhook" placeholder:"CIDR,..." help:"Proxies whose X-Forwarded-For is believed."`
	WebhookSources        Networks `name:"webhook-sources" for:"webhook" placeholder:"CIDR,..." help:"The only addresses that may post webhooks. Default: any."`
	AllowPrivateEndpoints bool     `name:"allow-private-endpoints" for:"order" help:"Deliver events to loopback and private addresses too. Always on in dev."`
}

// Storage says where the data is.
type Storage struct {
	DatabaseURL   Secret        `name:"database-url" placeholder:"URL" help:"PostgreSQL. In dev, SQLite files when unset."`
	RedisURL      Secret        `name:"redis-url" placeholder:"URL" help:"Redis. In dev, an in-process one when unset."`
	RedisPatience time.Duration `name:"redis-patience" default:"80ms" help:"How long Redis may be silent before work carries on without it."`
}

// Toss says how to reach Toss Payments.
type Toss struct {
	TossURL            string        `name:"toss-url" for:"order,payment" default:"https://api.tosspayments.com" help:"Toss's API, or a simulator."`
	TossSDKURL         string        `name:"toss-sdk-url" for:"order" placeholder:"URL" help:"The script that browsers load. Default: Toss's SDK, or the simulator's when TOSS_URL is not Toss."`
	TossSecretKey      Secret        `name:"toss-secret-key" for:"payment" placeholder:"KEY" help:"The secret key, of either kind. In dev, the simulator is used when unset."`
	TossClientKey      string        `name:"toss-client-key" for:"order" placeholder:"KEY" help:"The client key of the same pair."`
	TossConnectTimeout time.Duration `name:"toss-connect-timeout" for:"payment" default:"2s" help:"Time allowed for connecting to Toss."`
	TossTimeout        time.Duration `name:"toss-timeout" for:"order,payment" default:"60s" help:"Time allowed for one call to Toss."`
	TossMaxInFlight    int           `name:"toss-max-in-flight" for:"payment" default:"2048" help:"Calls to Toss that one process may have in flight."`
	ReconcileEvery     time.Duration `name:"reconcile-every" for:"payment" default:"1h" help:"How often Toss's transaction list is reconciled. 0s: only on request."`
	ConfirmWait        time.Duration `name:"confirm-wait" for:"order" default:"10s" help:"How long confirm waits before it answers that the order is still confirming."`
}

// Shop holds the merchant's own choices.
type Shop struct {
	ShopName         string        `name:"shop-name" for:"order" placeholder:"NAME" help:"The name that buyers see on the checkout page."`
	ShippingFee      int64         `name:"shipping-fee" for:"order" default:"0" help:"Won added to an order of goods that a buyer creates."`
	FreeShippingFrom int64         `name:"free-shipping-from" for:"order" default:"0" help:"The price of goods from which that fee is waived. 0: never."`
	PointsDelay      time.Duration `name:"points-delay" for:"order" default:"168h" help:"How long after payment earned points become spendable."`
	DepositWait      time.Duration `name:"deposit-wait" for:"order" default:"168h" help:"How long after its expireTime an order with no depositDeadline waits for a deposit."`
	CheckoutSources  []string      `name:"checkout-sources" for:"order" placeholder:"ORIGIN" help:"Further origins that the checkout page's Content-Security-Policy allows."`
}

// Limits are the token buckets: a refill per second and a capacity for each.
type Limits struct {
	TossRate              *float64      `name:"toss-rate" for:"payment" placeholder:"N" help:"Calls a second to Toss, by all replicas together. Default: 200, or 1.5 with test keys at Toss itself."`
	TossBurst             *int          `name:"toss-burst" for:"payment" placeholder:"N" help:"Capacity of that bucket. Default: one second's worth, or 10 with test keys at Toss itself."`
	PaymentReplicas       int           `name:"payment-replicas" for:"payment" default:"2" help:"While Redis is away, each replica takes TOSS_RATE divided by this."`
	InboundRate           float64       `name:"inbound-rate" for:"order" default:"5000" help:"Public requests a second, for each process."`
	InboundBurst          int           `name:"inbound-burst" for:"order" default:"5000" help:"Capacity of that bucket."`
	OverloadWait          time.Duration `name:"overload-wait" for:"order" default:"3s" help:"How long a new order may queue for the database before new orders get 429."`
	CallerRate            float64       `name:"caller-rate" for:"order" default:"50" help:"Requests a second, for each buyer or address."`
	CallerBurst           int           `name:"caller-burst" for:"order" default:"200" help:"Capacity of that bucket."`
	WebhookRate           float64       `name:"webhook-rate" for:"webhook" default:"2000" help:"Webhooks a second, for each process."`
	WebhookBurst          int           `name:"webhook-burst" for:"webhook" default:"4000" help:"Capacity of that bucket."`
	WebhookUnvouchedRate  float64       `name:"webhook-unvouched-rate" for:"webhook" default:"20" help:"Lookups a second for webhooks that no stored secret vouches for."`
	WebhookUnvouchedBurst int           `name:"webhook-unvouched-burst" for:"webhook" default:"200" help:"Capacity of that bucket."`
}

// Secrets are the credentials of callers and the keys of stored data.
type Secrets struct {
	APIKey            Secret   `name:"api-key" for:"order" placeholder:"KEY" help:"The merchant's API key, 32 bytes or more."`
	EncryptionKey     Secret   `name:"encryption-key" for:"order,payment" placeholder:"KEY" help:"Encrypts stored secrets: 32 bytes in base64."`
	OldEncryptionKeys []Secret `name:"old-encryption-keys" for:"order,payment" placeholder:"KEY" help:"Earlier keys, kept to read what they encrypted."`
	JWTSecret         Secret   `name:"jwt-secret" for:"order" placeholder:"SECRET" help:"Verifies buyers' tokens signed with HMAC, 32 bytes or more."`
	JWKSURL           string   `name:"jwks-url" for:"order" placeholder:"URL" help:"Verifies buyers' tokens with these public keys instead."`
	JWTIssuer         string   `name:"jwt-issuer" for:"order" placeholder:"ISS" help:"The issuer that a buyer's token must name."`
	JWTAudience       string   `name:"jwt-audience" for:"order" placeholder:"AUD" help:"The audience that a buyer's token must name."`
}

// Internal says how the services find and trust each other.
type Internal struct {
	PaymentAddr       []string `name:"payment-addr" for:"order,webhook" placeholder:"HOST:PORT" help:"Where payment is when it runs apart: one name for all its replicas, or a list."`
	InternalToken     Secret   `name:"internal-token" placeholder:"TOKEN" help:"Authenticates calls between services, 32 bytes or more."`
	OldInternalTokens []Secret `name:"old-internal-tokens" for:"payment" placeholder:"TOKEN" help:"Other tokens to accept during a rotation."`
	InternalTLSCert   string   `name:"internal-tls-cert" placeholder:"FILE" help:"This service's certificate for mutual TLS."`
	InternalTLSKey    string   `name:"internal-tls-key" placeholder:"FILE" help:"Its private key."`
	InternalTLSCA     string   `name:"internal-tls-ca" placeholder:"FILE" help:"The authority that signs the services' certificates."`
}

// Process says how the process logs and stops.
type Process struct {
	LogLevel        slog.Level    `name:"log-level" default:"info" help:"debug, info, warn or error."`
	LogFormat       string        `name:"log-format" placeholder:"FORMAT" help:"json or text. Default: json, or text in dev."`
	Profiling       bool          `name:"profiling" help:"Serve /debug/pprof/ on OPS_ADDR."`
	DrainDelay      time.Duration `name:"drain-delay" default:"5s" help:"How long a stopping process keeps serving while /readyz fails. None in dev."`
	ShutdownTimeout time.Duration `name:"shutdown-timeout" default:"75s" help:"How long it then waits for work in flight."`
}
