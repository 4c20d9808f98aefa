package e2e

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"go.etcd.io/etcd/server/v3/embed"
	"go.uber.org/zap"
	servertesting "k8s.io/apiextensions-apiserver/pkg/cmd/server/testing"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/klog/v2"
)

func TestMain(m *testing.M) {
	klog.SetLogger(logr.Discard())
	os.Exit(m.Run())
}

// startServer runs an API server until the test ends. It does without the
// upstream fixtures, which listen on every interface and poll a fixed address.
func startServer(t *testing.T) *rest.Config {
	t.Helper()
	kubeconfig := stubKubeconfig(t)
	server, err := servertesting.StartTestServer(t, nil, []string{
		"--etcd-servers", startEtcd(t),
		"--kubeconfig", kubeconfig, "--authentication-kubeconfig", kubeconfig, "--authorization-kubeconfig", kubeconfig,
		"--authentication-skip-lookup", "--enable-priority-and-fairness=false",
		"--disable-admission-plugins",
		"NamespaceLifecycle,MutatingAdmissionWebhook,ValidatingAdmissionWebhook,ValidatingAdmissionPolicy,MutatingAdmissionPolicy",
		// A cache would turn requests away while it starts, after every change of a CRD.
		"--watch-cache=false",
	}, nil)
	must(t, err)
	t.Cleanup(server.TearDownFn)
	config := rest.CopyConfig(server.ClientConfig)
	config.WarningHandler = rest.NoWarnings{}
	return config
}

// startEtcd keeps etcd's default limits, as clusters do.
func startEtcd(t *testing.T) (address string) {
	t.Helper()
	anyPort := []url.URL{{Scheme: "http", Host: "127.0.0.1:0"}}
	config := embed.NewConfig()
	config.Dir, config.UnsafeNoFsync, config.EnableGRPCGateway = t.TempDir(), true, false
	config.ListenClientUrls, config.AdvertiseClientUrls = anyPort, anyPort
	config.ListenPeerUrls, config.AdvertisePeerUrls = nil, anyPort
	config.InitialCluster = config.InitialClusterFromName(config.Name)
	config.ZapLoggerBuilder = embed.NewZapLoggerBuilder(zap.NewNop())
	etcd, err := embed.StartEtcd(config)
	must(t, err)
	t.Cleanup(etcd.Close)
	select {
	case <-etcd.Server.ReadyNotify():
	case <-time.After(patience):
		t.Fatal("etcd did not start")
	}
	return "http://" + etcd.Clients[0].Addr().String()
}

// stubKubeconfig names a core API that has nothing, where the server looks in
// vain for the Services of conversion webhooks.
func stubKubeconfig(t *testing.T) (path string) {
	t.Helper()
	stub := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(stub.Close)
	path = filepath.Join(t.TempDir(), "kubeconfig")
	must(t, clientcmd.WriteToFile(clientcmdapi.Config{
		CurrentContext: "stub",
		Contexts:       map[string]*clientcmdapi.Context{"stub": {Cluster: "stub"}},
		Clusters:       map[string]*clientcmdapi.Cluster{"stub": {Server: stub.URL}},
	}, path))
	return path
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
