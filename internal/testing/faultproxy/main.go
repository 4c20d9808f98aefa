// Command faultproxy stands in front of a plain-HTTP registry on loopback and
// makes it slow, flaky or incomplete. It prints its counts when interrupted.
//
//	faultproxy -listen 127.0.0.1:5001 -registry 127.0.0.1:5000 -rate 0.2
//	catalog-audit check ... --remap 127.0.0.1:5000=127.0.0.1:5001
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/netip"
	"net/url"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/catalog-audit/catalog-audit/internal/testing/registry"
)

func main() {
	var faults registry.Faults
	listen := flag.String("listen", "127.0.0.1:5001", "loopback `address` to serve on")
	upstream := flag.String("registry", "127.0.0.1:5000", "loopback `address` of the registry")
	missing := flag.String("missing", "", "comma-separated `digests` to answer with 404")
	flag.Float64Var(&faults.Rate, "rate", 0, "share of requests to answer with 429, 503 or a cut body")
	flag.Uint64Var(&faults.Seed, "seed", 1, "seed of the faults")
	flag.DurationVar(&faults.Latency, "latency", 0, "delay added to every request")
	flag.StringVar(&faults.RetryAfter, "retry-after", "", "`seconds` that a 429 asks for (default: no such header)")
	flag.Parse()
	faults.Missing = strings.Fields(strings.ReplaceAll(*missing, ",", " "))
	if err := run(*listen, *upstream, faults); err != nil {
		fmt.Fprintln(os.Stderr, "faultproxy:", err)
		os.Exit(2)
	}
}

func run(listen, upstream string, faults registry.Faults) error {
	for _, address := range []string{listen, upstream} {
		if parsed, err := netip.ParseAddrPort(address); err != nil || !parsed.Addr().IsLoopback() {
			return fmt.Errorf("%q is not a loopback IP address and port", address)
		}
	}
	listener, err := net.Listen("tcp", listen)
	if err != nil {
		return err
	}
	quiet := log.New(io.Discard, "", 0)
	forward := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: upstream})
	forward.Transport, forward.ErrorLog = &http.Transport{MaxIdleConnsPerHost: 256}, quiet
	proxy := registry.NewProxy(forward)
	proxy.SetFaults(faults)
	server := &http.Server{Handler: proxy, ConnState: proxy.ConnState, ErrorLog: quiet}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, func() { server.Close() })
	fmt.Fprintf(os.Stderr, "serving %s on %s\n", upstream, listener.Addr())
	if err := server.Serve(listener); ctx.Err() == nil {
		return err
	}
	c := proxy.TakeCounts()
	_, err = fmt.Fprintf(os.Stdout, "requests=%d manifests=%d blobs=%d faults=%d connections=%d\n",
		c.Requests, c.Manifests, c.Blobs, c.Faults, c.Connections)
	return err
}
