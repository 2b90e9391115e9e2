version: "2"
sql:
  - engine: postgresql
    schema: services/webhook/internal/inbox/migrations
    queries: services/webhook/internal/inbox/queries.sql
    gen:
      go: {package: sqlgen, out: services/webhook/internal/inbox/sqlgen}
  - engine: postgresql
    schema: services/order/internal/migrations
    queries: services/order/internal/staff/queries.sql
    gen:
      go: {package: sqlgen, out: services/order/internal/staff/sqlgen, omit_unused_structs: true}
