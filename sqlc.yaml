version: "2"
sql:
  - engine: postgresql
    schema: services/webhook/internal/inbox/migrations
    queries: services/webhook/internal/inbox/queries.sql
    gen:
      go: {package: sqlgen, out: services/webhook/internal/inbox/sqlgen}
