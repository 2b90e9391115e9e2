# What the OpenAPI file says beyond the .proto files.
openapiOptions:
  method: # Every POST takes the header.
    - method: hanbeon.order.v1.CatalogService.AdjustStock
      option: &idempotent
        parameters:
          headers:
            - name: Idempotency-Key
              type: STRING
              description: >-
                Makes the request safe to repeat. The same key and body answer with the same resource,
                and another body with IDEMPOTENCY_KEY_REUSED. A refund needs one unless it is a preview.
    - {method: hanbeon.order.v1.CustomerService.AdjustPoints, option: *idempotent}
    - {method: hanbeon.order.v1.EventService.CreateEndpoint, option: *idempotent}
    - {method: hanbeon.order.v1.EventService.ReplayDelivery, option: *idempotent}
    - {method: hanbeon.order.v1.OperationsService.ResolveCase, option: *idempotent}
    - {method: hanbeon.order.v1.OperationsService.StartReconciliation, option: *idempotent}
    - {method: hanbeon.order.v1.OrderService.CancelOrder, option: *idempotent}
    - {method: hanbeon.order.v1.OrderService.ConfirmOrder, option: *idempotent}
    - {method: hanbeon.order.v1.OrderService.CreateOrder, option: *idempotent}
    - {method: hanbeon.order.v1.OrderService.CreateRefund, option: *idempotent}
    - {method: hanbeon.order.v1.OrderService.EraseBuyer, option: *idempotent}
    - {method: hanbeon.order.v1.OrderService.FulfillOrder, option: *idempotent}
    - {method: hanbeon.order.v1.OrderService.IssueOrderToken, option: *idempotent}
    - {method: hanbeon.order.v1.OrderService.QuoteOrder, option: *idempotent}
    - {method: hanbeon.order.v1.OrderService.RefreshOrder, option: *idempotent}
    - {method: hanbeon.order.v1.OrderService.ReportCheckoutFailure, option: *idempotent}
    - {method: hanbeon.order.v1.OrderService.RetryRefund, option: *idempotent}
    - {method: hanbeon.order.v1.StaffService.ChangePassword, option: *idempotent}
    - {method: hanbeon.order.v1.StaffService.CreateApiKey, option: *idempotent}
    - {method: hanbeon.order.v1.StaffService.CreateStaffMember, option: *idempotent}
    - {method: hanbeon.order.v1.StaffService.RevokeApiKey, option: *idempotent}
    - {method: hanbeon.order.v1.StaffService.SignIn, option: *idempotent}
    - {method: hanbeon.order.v1.StaffService.SignOut, option: *idempotent}
  field: # Without this, generated clients send the year 1 for a time that was left out.
    - field: hanbeon.order.v1.CreateOrderRequest.expire_time
      option: &nullable
        extensions: {x-nullable: true}
    - {field: hanbeon.order.v1.CreateOrderRequest.deposit_deadline, option: *nullable}
    - {field: hanbeon.order.v1.PutCouponRequest.expire_time, option: *nullable}
