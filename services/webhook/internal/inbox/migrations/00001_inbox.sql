-- +goose Up
-- One row for each order that is owed a lookup, however many events asked for it.
CREATE TABLE inbox (
    order_id    TEXT    NOT NULL PRIMARY KEY,
    -- Changes with every event. A lookup clears the row only if no event came after it began.
    last_event  TEXT    NOT NULL,
    -- Names the one job that answers for the row. A job with any other ticket has been replaced.
    ticket      TEXT    NOT NULL,
    vouched     BOOLEAN NOT NULL,
    failures    BIGINT  NOT NULL,
    trace_link  TEXT    NOT NULL,
    received_at BIGINT  NOT NULL,
    due_at      BIGINT  NOT NULL
);

CREATE INDEX inbox_due ON inbox (due_at);

-- +goose Down
DROP TABLE inbox;
