module github.com/hanbeon-pay/hanbeon/test

go 1.26.0

require (
	github.com/hanbeon-pay/hanbeon v0.0.0
	github.com/stretchr/testify v1.12.1
	github.com/tidwall/gjson v1.20.0
	google.golang.org/grpc v1.85.0
	google.golang.org/protobuf v1.36.12
)

replace github.com/hanbeon-pay/hanbeon => ../
