package main

import (
	"fmt"
	"runtime"

	"github.com/hanbeon-pay/hanbeon/internal/app"
)

type versionCommand struct{}

func (versionCommand) Run() error {
	_, err := fmt.Printf("%s %s %s %s/%s\n", name, app.Version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
	return err
}
