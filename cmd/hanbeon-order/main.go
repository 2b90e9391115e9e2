// Command hanbeon-order runs the order service alone.
package main

import (
	"github.com/hanbeon-pay/hanbeon/internal/app"
	"github.com/hanbeon-pay/hanbeon/internal/config"
)

func main() { app.Main(config.Order) }
