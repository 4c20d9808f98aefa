package e2e

import (
	"context"
	"io"
	"net"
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
	"k8s.io/apiextensions-apiserver/pkg/cmd/server/options"
	genericserver "k8s.io/apiserver/pkg/server"
	servercompatibility "k8s.io/apiserver/pkg/util/compatibility"
	"k8s.io/apiserver/pkg/util/feature"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/component-base/compatibility"
	"k8s.io/klog/v2"
)

func TestMain(m *testing.M) {
	klog.SetLogger(logr.Discard())
	os.Exit(m.Run())
}

// startServer runs an API server until the test ends. It does without the
// upstream fixtures, which listen on every interface and poll a fixed address.
func startServer(t *testing.T, etcd *embed.Etcd) *rest.Config {
	t.Helper()
	o := options.NewCustomResourceDefinitionsServerOptions(io.Discard, io.Discard)
	o.ServerRunOptions.ComponentGlobalsRegistry = compatibility.NewComponentGlobalsRegistry()
	must(t, o.ServerRunOptions.ComponentGlobalsRegistry.Register(compatibility.DefaultKubeComponent,
		servercompatibility.DefaultBuildEffectiveVersion(), feature.DefaultMutableFeatureGate.DeepCopy()))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	r := o.RecommendedOptions
	r.SecureServing.Listener, r.SecureServing.ExternalAddress = listener, net.IPv4(127, 0, 0, 1)
	r.SecureServing.ServerCert.CertDirectory = t.TempDir()
	r.Etcd.StorageConfig.Transport.ServerList = []string{"http://" + etcd.Clients[0].Addr().String()}
	r.Etcd.StorageConfig.Prefix = etcdPrefix
	// A cache would turn requests away while it starts, after every change of a CRD.
	r.Etcd.EnableWatchCache = false
	// These would all consult a core API server.
	r.Authentication, r.Authorization, r.Admission, r.Features.EnablePriorityAndFairness = nil, nil, nil, false
	r.CoreAPI.CoreAPIKubeconfigPath = stubKubeconfig(t)
	must(t, o.Complete())
	config, err := o.Config()
	must(t, err)
	// Publishing schemas takes much of the server's time, and judges nothing.
	config.GenericConfig.SkipOpenAPIInstallation = true
	server, err := config.Complete().New(genericserver.NewEmptyDelegate())
	must(t, err)

	ctx, stop := context.WithCancel(context.Background())
	stopped := make(chan error)
	go func() { stopped <- server.GenericAPIServer.PrepareRun().RunWithContext(ctx) }()
	t.Cleanup(func() {
		stop()
		must(t, <-stopped)
	})
	client := rest.CopyConfig(server.GenericAPIServer.LoopbackClientConfig)
	client.WarningHandler = rest.NoWarnings{}
	return client
}

const etcdPrefix = "/registry"

// startEtcd keeps etcd's default limits, as clusters do.
func startEtcd(t *testing.T) *embed.Etcd {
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
	return etcd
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
