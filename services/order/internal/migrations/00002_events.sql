-- +goose Up

-- The feed's last position. The sequencer holds this row's lock while it numbers a batch.
CREATE TABLE feed_head (
    id       BIGINT NOT NULL PRIMARY KEY CHECK (id = 1),
    position BIGINT NOT NULL
);
INSERT INTO feed_head (id, position) VALUES (1, 0);

CREATE UNIQUE INDEX events_feed ON events (position) WHERE position IS NOT NULL;
-- Every key is NULL, so PostgreSQL packs the entries into a page or two and reuses them. Keyed by
-- id, the index would grow a trail of dead entries for each poll to walk until the next vacuum.
CREATE INDEX events_unsequenced ON events (position) WHERE position IS NULL;
CREATE INDEX events_cash ON events (created_at, id) WHERE amount <> 0;

-- What the feed adds up to. A day is a Korean date, counted from 1970-01-01.
CREATE TABLE daily_totals (
    day         BIGINT NOT NULL,
    type        TEXT   NOT NULL,
    code        TEXT   NOT NULL,
    event_count BIGINT NOT NULL,
    cash_count  BIGINT NOT NULL, -- the events that moved cash
    amount      BIGINT NOT NULL,
    PRIMARY KEY (day, type, code)
);

CREATE TABLE endpoints (
    id            TEXT   NOT NULL PRIMARY KEY,
    url           TEXT   NOT NULL,
    description   TEXT   NOT NULL,
    event_types   TEXT   NOT NULL, -- separated by spaces; every type when empty
    created_at    BIGINT NOT NULL,
    failing_since BIGINT
);

CREATE TABLE deliveries (
    id              TEXT   NOT NULL PRIMARY KEY,
    endpoint_id     TEXT   NOT NULL,
    event_id        TEXT   NOT NULL,
    event_type      TEXT   NOT NULL,
    order_id        TEXT   NOT NULL,
    status          TEXT   NOT NULL,
    round           BIGINT NOT NULL DEFAULT 1, -- raised by a replay, which retires the earlier job
    attempts        BIGINT NOT NULL DEFAULT 0,
    response_status BIGINT NOT NULL DEFAULT 0,
    error           TEXT   NOT NULL DEFAULT '',
    created_at      BIGINT NOT NULL,
    queued_at       BIGINT NOT NULL, -- when this round began
    last_attempt_at BIGINT,
    next_attempt_at BIGINT
);
CREATE INDEX deliveries_by_endpoint ON deliveries (endpoint_id, status, id);
CREATE INDEX deliveries_by_age ON deliveries (queued_at);
