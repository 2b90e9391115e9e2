// Command merchant makes one call through the client that go-swagger generates beside it, and prints the result.
package main

import (
	"errors"
	"fmt"
	"log"
	"os"

	httptransport "github.com/go-openapi/runtime/client"

	"example.com/merchant/client"
	"example.com/merchant/client/order_service"
	"example.com/merchant/models"
)

func main() {
	result, err := call(os.Args[1], os.Args[2:])
	if refusal, ok := errors.AsType[*order_service.ConfirmOrderDefault](err); ok {
		result = fmt.Sprint(refusal.Code(), " ", refusal.Payload.Code)
	} else if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result)
}

func call(action string, args []string) (any, error) {
	orders := client.NewHTTPClientWithConfig(nil, client.DefaultTransportConfig().WithHost(os.Getenv("HOST"))).OrderService
	auth := httptransport.BearerToken(os.Getenv("API_KEY"))

	switch action {
	case "create":
		created, err := orders.CreateOrder(order_service.NewCreateOrderParams().
			WithBody(&models.CreateOrderRequest{Lines: []*models.LineInput{{ProductID: "teacup", Quantity: new(int32(3))}}}), auth)
		if err != nil {
			return nil, err
		}
		return created.Payload.OrderID, nil
	case "confirm":
		confirmed, err := orders.ConfirmOrder(order_service.NewConfirmOrderParams().WithOrderID(args[0]).
			WithBody(&models.ConfirmOrderBody{PaymentKey: args[1], Amount: args[2]}), auth)
		if err != nil {
			return nil, err
		}
		return *confirmed.Payload.Status, nil
	default:
		refund, err := orders.CreateRefund(order_service.NewCreateRefundParams().WithOrderID(args[0]).WithIdempotencyKey(&args[2]).
			WithBody(&models.CreateRefundBody{Lines: []*models.RefundLine{{LineID: args[1], Quantity: 1}}, Restock: new(false)}), auth)
		if err != nil {
			return nil, err
		}
		return *refund.Payload.Status, nil
	}
}
