package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/catalog-audit/catalog-audit/internal/base/scratch"
	"github.com/catalog-audit/catalog-audit/internal/cli"
)

// After a signal, the run has timeToStop to end by itself, and tidying up has timeToTidy.
// Together they stay under the two seconds that the manual promises.
const (
	timeToStop = 500 * time.Millisecond
	timeToTidy = 1200 * time.Millisecond
)

// interruptibly returns the exit code of run, or gives it up soon after SIGINT or SIGTERM. So a run
// need not heed its context: it may be deep in a parser, or blocked on a pipe. The program must exit next.
func interruptibly(run func(context.Context) int) int {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	// A shell that execs this program leaves it children, such as the one behind >(tee log). They are not ours to end.
	inherited := childrenOf(os.Getpid())
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	ended := make(chan int, 1)
	go func() { ended <- run(ctx) }()
	select {
	case code := <-ended:
		return code
	case <-signals:
	}

	// These are listed first, as cancelling kills git, and git's own children could not be traced after that.
	started := descendantsOf(os.Getpid(), inherited)
	cancel()
	signalAll(started, syscall.SIGTERM)
	code := cli.ExitInterrupted
	select {
	case code = <-ended:
	case <-time.After(timeToStop):
	}

	tidied := make(chan struct{})
	go func() { // a disk or standard error may block too
		defer close(tidied)
		signalAll(append(started, descendantsOf(os.Getpid(), inherited)...), os.Kill)
		scratch.Sweep()
		if code == cli.ExitInterrupted {
			fmt.Fprintln(os.Stderr, "catalog-audit: interrupted")
		}
	}()
	select {
	case <-tidied:
	case <-time.After(timeToTidy):
	}
	return code
}
