-- +goose Up
-- Times are microseconds since 1970.

-- One row for each order. Every write is conditional on `version`.
CREATE TABLE records (
    order_id       TEXT NOT NULL PRIMARY KEY,
    version        BIGINT NOT NULL,
    -- The last version with a change that order has to be told of, until it acknowledges that.
    marked_version BIGINT,
    -- When the oldest pending attempt was made, and whether it has been sent.
    pending_since  BIGINT,
    pending_sent   BOOLEAN NOT NULL,
    -- The encryption keys that values in `body` are sealed under.
    sealed_under   TEXT NOT NULL,
    body           TEXT NOT NULL
);
CREATE INDEX records_marked ON records (order_id) WHERE marked_version IS NOT NULL;
CREATE INDEX records_pending ON records (pending_since) WHERE pending_since IS NOT NULL;

-- Cancels that a foreign wallet completes later, with a webhook that names only the transaction.
CREATE TABLE running_cancels (
    transaction_key TEXT NOT NULL PRIMARY KEY,
    order_id        TEXT NOT NULL
);

-- The webhooks that an order has had. Every column of the key comes from a short list,
-- so forged and repeated events cannot grow it.
CREATE TABLE webhook_notes (
    order_id   TEXT NOT NULL,
    event_type TEXT NOT NULL,
    status     TEXT NOT NULL,
    verdict    TEXT NOT NULL,
    first_time BIGINT NOT NULL,
    PRIMARY KEY (order_id, event_type, status, verdict)
);

CREATE TABLE last_webhook (
    arrive_time BIGINT NOT NULL
);
INSERT INTO last_webhook (arrive_time) VALUES (0);

CREATE TABLE runs (
    run_id            TEXT NOT NULL PRIMARY KEY,
    date              TEXT NOT NULL,
    -- Which scheduled run this is. NULL when somebody asked for it.
    slot              TEXT UNIQUE,
    -- Raised by the replica that takes the run over, and with each piece of progress.
    version           BIGINT NOT NULL,
    -- When the lease or the backoff ends. NULL once the run is done.
    due_time          BIGINT,
    progress          TEXT NOT NULL,
    create_time       BIGINT NOT NULL,
    finish_time       BIGINT
);
CREATE INDEX runs_due ON runs (due_time) WHERE due_time IS NOT NULL;
CREATE UNIQUE INDEX runs_requested ON runs (date) WHERE due_time IS NOT NULL AND slot IS NULL;

CREATE TABLE findings (
    finding_id      TEXT NOT NULL PRIMARY KEY,
    kind            TEXT NOT NULL,
    order_id        TEXT NOT NULL,
    payment_key     TEXT NOT NULL,
    transaction_key TEXT NOT NULL,
    amount          BIGINT NOT NULL,
    detail          TEXT NOT NULL,
    -- Order has yet to act on it. It is never opened again.
    is_open         BOOLEAN NOT NULL
);
CREATE INDEX findings_open ON findings (finding_id) WHERE is_open;

CREATE TABLE run_findings (
    run_id     TEXT NOT NULL,
    finding_id TEXT NOT NULL,
    PRIMARY KEY (run_id, finding_id)
);

CREATE TABLE settlements (
    payment_key     TEXT NOT NULL,
    transaction_key TEXT NOT NULL,
    cancel          BOOLEAN NOT NULL,
    amount          BIGINT NOT NULL,
    fee             BIGINT NOT NULL,
    fee_vat         BIGINT NOT NULL,
    payout_amount   BIGINT NOT NULL,
    payout_date     TEXT NOT NULL,
    PRIMARY KEY (payment_key, transaction_key)
);
