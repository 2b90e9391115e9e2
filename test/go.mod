module github.com/hanbeon-pay/hanbeon/test

go 1.26.0
