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
  - engine: postgresql
    schema: services/order/internal/migrations
    queries: services/order/internal/orderdb/queries.sql
    gen:
      go: &order
        package: sqlgen
        out: services/order/internal/orderdb/sqlgen
        omit_unused_structs: true
        overrides:
          - {db_type: pg_catalog.int8, nullable: true, go_type: {type: int64, pointer: true}}
          - {db_type: text, nullable: true, go_type: {type: string, pointer: true}}
  - engine: postgresql
    schema: services/order/internal/migrations
    queries: services/order/internal/catalog/queries.sql
    gen:
      go: {<<: *order, out: services/order/internal/catalog/sqlgen}
  - engine: postgresql
    schema: services/order/internal/migrations
    queries: services/order/internal/coupon/queries.sql
    gen:
      go: {<<: *order, out: services/order/internal/coupon/sqlgen}
  - engine: postgresql
    schema: services/order/internal/migrations
    queries: services/order/internal/points/queries.sql
    gen:
      go: {<<: *order, out: services/order/internal/points/sqlgen}
  - engine: postgresql
    schema: services/order/internal/migrations
    queries: services/order/internal/purchase/queries.sql
    gen:
      go: {<<: *order, out: services/order/internal/purchase/sqlgen}
  - engine: postgresql
    schema: services/order/internal/migrations
    queries: services/order/internal/cart/queries.sql
    gen:
      go: {<<: *order, out: services/order/internal/cart/sqlgen}
  - engine: postgresql
    schema: services/order/internal/migrations
    queries: services/order/internal/event
    gen:
      go: {<<: *order, out: services/order/internal/event/sqlgen}
  - engine: postgresql
    schema: services/order/internal/migrations
    queries: services/order/internal/vault/queries.sql
    gen:
      go: {<<: *order, out: services/order/internal/vault/sqlgen}
  - engine: postgresql
    schema: services/order/internal/migrations
    queries: services/order/internal/idempotency/queries.sql
    gen:
      go: {<<: *order, out: services/order/internal/idempotency/sqlgen}
  - engine: postgresql
    schema: services/order/internal/migrations
    queries: services/order/internal/report/queries.sql
    gen:
      go: {package: sqlgen, out: services/order/internal/report/sqlgen, omit_unused_structs: true}
  - engine: postgresql
    schema: services/order/internal/migrations
    queries: services/order/internal/delivery/queries.sql
    gen:
      go: {package: sqlgen, out: services/order/internal/delivery/sqlgen, omit_unused_structs: true}
  - engine: postgresql
    schema: services/payment/internal/store/migrations
    queries: services/payment/internal/store/queries.sql
    gen:
      go: {package: sqlgen, out: services/payment/internal/store/sqlgen, omit_unused_structs: true}
  - engine: postgresql
    schema: services/order/internal/migrations
    queries: services/order/internal/audit/queries.sql
    gen:
      go: {<<: *order, out: services/order/internal/audit/sqlgen}
