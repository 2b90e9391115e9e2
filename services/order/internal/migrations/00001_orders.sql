-- +goose Up
-- Times are microseconds since 1970, dates are Korean, and money is whole won.

-- An order is one JSON document, so that one version guards all of it. The other columns are
-- copies for finding it. Ids sort by time of creation.
CREATE TABLE orders (
    id               TEXT   NOT NULL PRIMARY KEY,
    version          BIGINT NOT NULL,
    status           TEXT   NOT NULL,
    due_at           BIGINT,
    customer_id      TEXT,
    reference        TEXT,
    held_reference   TEXT, -- the reference, while the order is confirming, awaiting a deposit or paid
    payment_key      TEXT,
    approval_number  TEXT,
    body             TEXT   NOT NULL
);
CREATE INDEX orders_due ON orders (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX orders_by_status ON orders (status, id);
CREATE INDEX orders_by_customer ON orders (customer_id, id) WHERE customer_id IS NOT NULL;
CREATE INDEX orders_by_reference ON orders (reference, id) WHERE reference IS NOT NULL;
CREATE INDEX orders_by_payment_key ON orders (payment_key) WHERE payment_key IS NOT NULL;
CREATE INDEX orders_by_approval_number ON orders (approval_number) WHERE approval_number IS NOT NULL;
CREATE UNIQUE INDEX orders_one_per_reference ON orders (held_reference) WHERE held_reference IS NOT NULL;

-- What else finds an order: the keys and approval numbers of payments that it did not end up with.
CREATE TABLE order_aliases (
    alias    TEXT NOT NULL,
    order_id TEXT NOT NULL REFERENCES orders (id),
    PRIMARY KEY (alias, order_id)
);

-- The orders that have entries in the failure log; the entries are in their documents.
CREATE TABLE failed_orders (
    order_id TEXT NOT NULL PRIMARY KEY REFERENCES orders (id)
);

CREATE TABLE cases (
    id          TEXT   NOT NULL PRIMARY KEY,
    order_id    TEXT   NOT NULL, -- not a foreign key: reconciliation can name an order that we have lost
    cause       TEXT   NOT NULL,
    kind        TEXT   NOT NULL,
    refund_id   TEXT   NOT NULL,
    summary     TEXT   NOT NULL,
    created_at  BIGINT NOT NULL,
    resolved_at BIGINT,
    resolved_by TEXT   NOT NULL DEFAULT '',
    note        TEXT   NOT NULL DEFAULT '',
    UNIQUE (order_id, cause)
);
CREATE INDEX cases_open ON cases (id) WHERE resolved_at IS NULL;

CREATE TABLE events (
    id              TEXT   NOT NULL PRIMARY KEY, -- the order's id and version, so an order's events are one range
    position        BIGINT,                      -- in the feed; given after the commit
    type            TEXT   NOT NULL,
    order_id        TEXT   NOT NULL,
    created_at      BIGINT NOT NULL,
    case_id         TEXT   NOT NULL,
    refund_id       TEXT   NOT NULL,
    amount          BIGINT NOT NULL,             -- the cash that this event moved; negative towards the buyer
    tax_free_amount BIGINT NOT NULL,
    code            TEXT   NOT NULL,             -- why a payment or refund was refused
    body            TEXT   NOT NULL              -- the order's document after the change
);

CREATE TABLE products (
    id             TEXT    NOT NULL PRIMARY KEY,
    name           TEXT    NOT NULL,
    kind           TEXT    NOT NULL,
    price          BIGINT  NOT NULL,
    stock          BIGINT CHECK (stock >= 0), -- what is left, or a stay's rooms; NULL is unlimited
    opening_stock  BIGINT,
    archived       BOOLEAN NOT NULL,
    purchase_limit BIGINT  NOT NULL,
    tax_free       BOOLEAN NOT NULL,
    earn_rate_bps  BIGINT  NOT NULL,
    cancel_window  BIGINT  NOT NULL           -- microseconds
);

CREATE TABLE stock_adjustments (
    product_id TEXT   NOT NULL REFERENCES products (id),
    id         TEXT   NOT NULL,
    delta      BIGINT NOT NULL,
    reason     TEXT   NOT NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (product_id, id)
);

CREATE TABLE nights (
    product_id TEXT    NOT NULL REFERENCES products (id),
    night      TEXT    NOT NULL,
    price      BIGINT, -- NULL is the product's
    blocked    BOOLEAN NOT NULL DEFAULT FALSE,
    booked     BIGINT  NOT NULL DEFAULT 0 CHECK (booked >= 0),
    PRIMARY KEY (product_id, night)
);

CREATE TABLE coupons (
    code                  TEXT   NOT NULL PRIMARY KEY, -- upper case, without spaces or hyphens
    display_code          TEXT   NOT NULL,
    amount_off            BIGINT NOT NULL,
    percent_off           BIGINT NOT NULL,
    max_discount          BIGINT NOT NULL,
    min_amount            BIGINT NOT NULL,
    max_uses              BIGINT NOT NULL,
    max_uses_per_customer BIGINT NOT NULL,
    product_ids           TEXT   NOT NULL,             -- a JSON array
    customer_id           TEXT   NOT NULL,
    expires_at            BIGINT,
    used                  BIGINT NOT NULL DEFAULT 0 CHECK (used >= 0)
);

CREATE TABLE coupon_uses (
    code        TEXT   NOT NULL REFERENCES coupons (code),
    customer_id TEXT   NOT NULL,
    used        BIGINT NOT NULL CHECK (used >= 0),
    PRIMARY KEY (code, customer_id)
);

CREATE TABLE point_totals (
    customer_id TEXT   NOT NULL PRIMARY KEY,
    total       BIGINT NOT NULL, -- the sum of the entries, pending ones included
    entries     BIGINT NOT NULL
);

CREATE TABLE point_entries (
    customer_id  TEXT   NOT NULL,
    number       BIGINT NOT NULL,
    delta        BIGINT NOT NULL,
    reason       TEXT   NOT NULL,
    order_id     TEXT   NOT NULL, -- empty for the merchant's adjustments
    created_at   BIGINT NOT NULL,
    spendable_at BIGINT,          -- set on earnings and on taking them back
    PRIMARY KEY (customer_id, number)
);
CREATE INDEX point_entries_pending ON point_entries (customer_id, spendable_at) WHERE spendable_at IS NOT NULL;

-- Units that a customer's orders hold, which is what a purchase limit counts.
CREATE TABLE purchase_counts (
    customer_id TEXT   NOT NULL,
    product_id  TEXT   NOT NULL,
    units       BIGINT NOT NULL CHECK (units >= 0),
    PRIMARY KEY (customer_id, product_id)
);

CREATE TABLE purchases (
    customer_id    TEXT NOT NULL,
    product_id     TEXT NOT NULL,
    first_order_id TEXT NOT NULL, -- stays when a later order revives the purchase
    order_id       TEXT NOT NULL,
    status         TEXT NOT NULL,
    PRIMARY KEY (customer_id, product_id, first_order_id)
);
CREATE INDEX purchases_refunded ON purchases (customer_id, product_id, first_order_id) WHERE status = 'REFUNDED';

CREATE TABLE carts (
    customer_id TEXT NOT NULL PRIMARY KEY,
    items       TEXT NOT NULL -- a JSON array
);

CREATE TABLE idempotency_keys (
    id           BYTEA  NOT NULL PRIMARY KEY, -- a hash of the caller and the key
    request_hash BYTEA  NOT NULL,
    resource_id  TEXT   NOT NULL,
    created_at   BIGINT NOT NULL
);

-- Everything that is encrypted at rest, apart from the records so that it can be erased or sealed anew.
CREATE TABLE vault (
    name   TEXT  NOT NULL PRIMARY KEY,
    key_id TEXT  NOT NULL,
    sealed BYTEA NOT NULL
);
CREATE INDEX vault_by_key ON vault (key_id);
