package olm

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"log"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/catalog-audit/catalog-audit/e2e/olm/cluster"
)

var program = flag.String("program", "../../bin/catalog-audit", "the built program, whose verdicts are tested")

// pool holds idle clusters. There are as many as tests run side by side.
var pool struct {
	sync.Mutex
	idle []*cluster.Cluster
}

func TestMain(m *testing.M) {
	code := m.Run()
	for _, c := range pool.idle {
		if err := c.Stop(); err != nil {
			log.Print(err)
			code = 1
		}
	}
	os.Exit(code)
}

// lease gives a test a cluster to itself.
func lease(t *testing.T) *cluster.Cluster {
	t.Helper()
	c := take(t)
	t.Cleanup(func() { giveBack(t, c) })
	return c
}

func serverVersion(t *testing.T) string {
	t.Helper()
	c := take(t)
	defer giveBack(t, c)
	return c.Version
}

func take(t *testing.T) *cluster.Cluster {
	t.Helper()
	if c := takeIdle(); c != nil {
		return c
	}
	c, err := cluster.Start(cluster.Options{PlanRetry: time.Minute, NoCopiedCSVs: true})
	must(t, err)
	return c
}

func giveBack(t *testing.T, c *cluster.Cluster) {
	t.Helper()
	if err := c.Reset(context.Background()); err != nil {
		t.Error(errors.Join(err, c.Stop()))
		return
	}
	pool.Lock()
	defer pool.Unlock()
	pool.idle = append(pool.idle, c)
}

func takeIdle() *cluster.Cluster {
	pool.Lock()
	defer pool.Unlock()
	if len(pool.idle) == 0 {
		return nil
	}
	c := pool.idle[0]
	pool.idle = pool.idle[1:]
	return c
}

// ask runs the program, and decodes what it prints.
func ask[T any](t *testing.T, args ...string) T {
	t.Helper()
	return askWith[T](t, nil, args...)
}

func askWith[T any](t *testing.T, environment []string, args ...string) T {
	t.Helper()
	var complaints strings.Builder
	command := exec.CommandContext(t.Context(), *program, append(args, "--offline", "--no-cache", "-o", "json")...)
	command.Stderr, command.Env = &complaints, append(os.Environ(), environment...)
	// Most exit codes are verdicts, so the output tells whether it ran.
	output, exit := command.Output()
	var answer T
	if err := json.Unmarshal(output, &answer); err != nil {
		t.Fatalf("%s: %v\n%s", command, errors.Join(exit, err), &complaints)
	}
	return answer
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
