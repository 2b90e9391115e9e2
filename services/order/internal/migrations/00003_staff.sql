-- +goose Up

CREATE TABLE staff (
    login           TEXT    NOT NULL PRIMARY KEY,
    role            BIGINT  NOT NULL,
    password_hash   TEXT    NOT NULL,
    disabled        BOOLEAN NOT NULL DEFAULT FALSE,
    created_at      BIGINT  NOT NULL,
    last_sign_in_at BIGINT
);

CREATE TABLE staff_credentials (
    hash       TEXT   NOT NULL PRIMARY KEY,
    login      TEXT   NOT NULL REFERENCES staff (login),
    expires_at BIGINT NOT NULL
);

-- An empty account or address stands for all of them.
CREATE TABLE sign_in_attempts (
    account    TEXT   NOT NULL,
    address    TEXT   NOT NULL,
    attempts   BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (account, address)
);

CREATE TABLE console_sessions (
    hash       TEXT   NOT NULL PRIMARY KEY,
    sealed     BYTEA  NOT NULL,
    expires_at BIGINT NOT NULL
);

CREATE TABLE api_keys (
    id         TEXT   NOT NULL PRIMARY KEY,
    name       TEXT   NOT NULL,
    role       BIGINT NOT NULL,
    hash       TEXT   NOT NULL UNIQUE,
    hint       TEXT   NOT NULL,
    created_at BIGINT NOT NULL,
    revoked_at BIGINT
);
CREATE UNIQUE INDEX api_keys_live_name ON api_keys (name) WHERE revoked_at IS NULL;

CREATE TABLE audit_entries (
    id         TEXT   NOT NULL PRIMARY KEY,
    created_at BIGINT NOT NULL,
    actor      TEXT   NOT NULL,
    action     TEXT   NOT NULL,
    subject    TEXT   NOT NULL,
    detail     TEXT   NOT NULL,
    outcome    TEXT   NOT NULL,
    address    TEXT   NOT NULL,
    request_id TEXT   NOT NULL
);
CREATE INDEX audit_entries_by_actor ON audit_entries (actor, id);
CREATE INDEX audit_entries_by_subject ON audit_entries (subject, id);
