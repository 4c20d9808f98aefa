// Command catalog-audit reports which upgrades of an OLM File-Based Catalog
// would be rejected.
package main

import (
	"context"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/catalog-audit/catalog-audit/internal/cli"
)

// ballastSize spaces out garbage collections while the heap is small, which is
// most of an audit. A higher GOGC would multiply a large heap too.
const ballastSize = 64 << 20

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the program at once
	var ballast []byte
	if os.Getenv("GOGC")+os.Getenv("GOMEMLIMIT") == "" {
		ballast = make([]byte, ballastSize) // never touched, so never resident
	}
	code := cli.Run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
	runtime.KeepAlive(ballast)
	os.Exit(code)
}
