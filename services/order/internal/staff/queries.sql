-- name: CreateMember :one
INSERT INTO staff (login, role, password_hash, created_at) VALUES ($1, $2, $3, $4)
ON CONFLICT (login) DO NOTHING
RETURNING *;

-- name: GetMember :one
SELECT * FROM staff WHERE login = $1;

-- name: ListMembers :many
SELECT * FROM staff ORDER BY login;

-- name: UpdateMember :one
UPDATE staff SET
    role = coalesce(sqlc.narg(role), role),
    disabled = coalesce(sqlc.narg(disabled), disabled),
    password_hash = coalesce(sqlc.narg(password_hash), password_hash)
WHERE login = sqlc.arg(login)
RETURNING *;

-- name: RecordSignIn :one
UPDATE staff SET last_sign_in_at = $3 WHERE login = $1 AND password_hash = $2 AND NOT disabled
RETURNING role;

-- name: CreateCredential :exec
INSERT INTO staff_credentials (hash, login, expires_at) VALUES ($1, $2, $3);

-- name: FindCredential :one
SELECT staff.login, staff.role FROM staff_credentials JOIN staff ON staff.login = staff_credentials.login
WHERE hash = $1 AND expires_at > $2;

-- name: DeleteCredential :exec
DELETE FROM staff_credentials WHERE hash = $1;

-- name: DeleteOtherCredentials :exec
DELETE FROM staff_credentials WHERE login = $1 AND hash <> $2;

-- name: PurgeCredentials :exec
DELETE FROM staff_credentials WHERE expires_at <= $1;

-- name: CountAttempt :one
INSERT INTO sign_in_attempts (account, address, attempts, expires_at)
VALUES (sqlc.arg(account), sqlc.arg(address), 1, sqlc.arg(expires_at))
ON CONFLICT (account, address) DO UPDATE SET
    attempts = CASE WHEN sign_in_attempts.expires_at > sqlc.arg(now) THEN sign_in_attempts.attempts + 1 ELSE 1 END,
    expires_at = CASE WHEN sign_in_attempts.expires_at > sqlc.arg(now) THEN sign_in_attempts.expires_at ELSE excluded.expires_at END
RETURNING attempts, expires_at;

-- name: ForgiveAttempt :exec
UPDATE sign_in_attempts SET attempts = attempts - 1 WHERE account = $1 AND address = $2 AND attempts > 0;

-- name: ForgetAttempts :exec
DELETE FROM sign_in_attempts WHERE account = $1;

-- name: PurgeAttempts :exec
DELETE FROM sign_in_attempts WHERE expires_at <= $1;

-- name: PutSession :exec
INSERT INTO console_sessions (hash, sealed, expires_at) VALUES ($1, $2, $3)
ON CONFLICT (hash) DO UPDATE SET sealed = excluded.sealed, expires_at = excluded.expires_at;

-- name: FindSession :one
SELECT sealed FROM console_sessions WHERE hash = $1 AND expires_at > $2;

-- name: DeleteSession :exec
DELETE FROM console_sessions WHERE hash = $1;

-- name: PurgeSessions :exec
DELETE FROM console_sessions WHERE expires_at <= $1;

-- name: CreateKey :one
INSERT INTO api_keys (id, name, role, hash, hint, created_at) VALUES ($1, $2, $3, $4, $5, $6)
RETURNING *;

-- name: GetKey :one
SELECT * FROM api_keys WHERE id = $1;

-- name: FindKey :one
SELECT name, role FROM api_keys WHERE hash = $1 AND revoked_at IS NULL;

-- name: ListKeys :many
SELECT * FROM api_keys ORDER BY id DESC;

-- name: RevokeKey :one
UPDATE api_keys SET revoked_at = coalesce(revoked_at, sqlc.narg(now))
WHERE id = sqlc.arg(key) OR (name = sqlc.arg(key) AND revoked_at IS NULL)
RETURNING *;

-- name: CreateAuditEntry :exec
INSERT INTO audit_entries (id, created_at, actor, action, subject, detail, outcome, address, request_id)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9);

-- name: SetAuditOutcome :exec
UPDATE audit_entries SET outcome = $2 WHERE id = $1;

-- name: ListAuditEntries :many
SELECT * FROM audit_entries WHERE id < $1 ORDER BY id DESC LIMIT CAST(sqlc.arg(size) AS BIGINT);

-- name: ListAuditEntriesByActor :many
SELECT * FROM audit_entries WHERE actor = $1 AND id < $2 ORDER BY id DESC LIMIT CAST(sqlc.arg(size) AS BIGINT);

-- name: ListAuditEntriesBySubject :many
SELECT * FROM audit_entries WHERE subject = $1 AND id < $2 AND CAST(sqlc.arg(actor) AS TEXT) IN ('', actor)
ORDER BY id DESC LIMIT CAST(sqlc.arg(size) AS BIGINT);
