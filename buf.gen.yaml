version: v2
inputs:
  - directory: proto
plugins:
  - local: .cache/bin/protoc-gen-go
    out: gen
    opt: paths=source_relative
  - local: .cache/bin/protoc-gen-go-grpc
    out: gen
    opt: paths=source_relative
  - local: .cache/bin/protoc-gen-grpc-gateway
    out: gen
    opt: paths=source_relative
  - local: .cache/bin/protoc-gen-openapiv2
    out: gen/openapi
    strategy: all
    exclude_types: [hanbeon.payment.v1, hanbeon.webhook.v1, hanbeon.order.v1.AuditService]
    opt:
      - allow_merge=true
      - merge_file_name=hanbeon
      - disable_default_errors=true
      - openapi_naming_strategy=simple
      - simple_operation_ids=true
      - openapi_configuration=proto/openapi.yaml
      - proto3_optional_nullable=true
