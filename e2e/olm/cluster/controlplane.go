package cluster

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"github.com/operator-framework/operator-lifecycle-manager/pkg/api/client/clientset/versioned"
	apiextensions "k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset/typed/apiextensions/v1"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
)

const loopback = "127.0.0.1"

// egress sends the API server's calls to webhooks and API services to a socket
// on which nothing listens, so that no address in a bundle is ever dialled.
const egress = `apiVersion: apiserver.k8s.io/v1beta1
kind: EgressSelectorConfiguration
egressSelections:
  - name: cluster
    connection: {proxyProtocol: HTTPConnect, transport: {uds: {udsName: %[1]q}}}
  - name: controlplane
    connection: {proxyProtocol: HTTPConnect, transport: {uds: {udsName: %[1]q}}}
`

// Reader is a user with no rights until a test binds a role to it.
const Reader = "reader"

const auditPolicy = `apiVersion: audit.k8s.io/v1
kind: Policy
rules: [{level: Metadata, users: [` + Reader + `]}]
`

func (c *Cluster) path(name string) string { return filepath.Join(c.dir, name) }

func (c *Cluster) startControlPlane(ctx context.Context) error {
	etcdPort, etcdErr := c.ports.port()
	peerPort, peerErr := c.ports.port()
	serverPort, serverErr := c.ports.port()
	if err := errors.Join(etcdErr, peerErr, serverErr); err != nil {
		return err
	}
	etcd, peer := "http://"+loopback+":"+etcdPort, "http://"+loopback+":"+peerPort
	if err := c.configure("https://" + loopback + ":" + serverPort); err != nil {
		return err
	}
	// A server that exits ends the wait for readiness.
	starting, exited := context.WithCancelCause(ctx)
	defer exited(nil)
	err := errors.Join(
		c.run(ctx, exited, "etcd", "--data-dir", c.path("etcd"), "--unsafe-no-fsync",
			"--listen-client-urls", etcd, "--advertise-client-urls", etcd,
			"--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer, "--initial-cluster", "default="+peer),
		c.run(ctx, exited, "kube-apiserver", "--etcd-servers", etcd,
			"--bind-address", loopback, "--advertise-address", loopback, "--secure-port", serverPort, "--endpoint-reconciler-type", "none",
			"--egress-selector-config-file", c.path("egress.yaml"), "--service-cluster-ip-range", "10.0.0.0/16",
			"--tls-cert-file", c.path("tls.crt"), "--tls-private-key-file", c.path("tls.key"),
			"--token-auth-file", c.path("tokens.csv"), "--authorization-mode", "RBAC", "--enable-priority-and-fairness=false", "--allow-privileged",
			"--audit-policy-file", c.path("audit.yaml"), "--audit-log-path", c.AuditLog,
			"--disable-admission-plugins", "MutatingAdmissionWebhook,ValidatingAdmissionWebhook",
			"--service-account-issuer", "https://"+loopback,
			"--service-account-key-file", c.path("tls.key"), "--service-account-signing-key-file", c.path("tls.key")),
	)
	if err != nil {
		return err
	}
	err = until(starting, "the API server", func() (bool, error) {
		return c.Kube.Discovery().RESTClient().Get().AbsPath("/readyz").Do(starting).Error() == nil, nil
	})
	if err != nil {
		return errors.Join(err, context.Cause(starting))
	}
	version, err := c.Kube.Discovery().ServerVersion()
	if err != nil {
		return err
	}
	c.Version = version.Major + "." + version.Minor
	return c.run(ctx, exited, "kube-controller-manager", "--kubeconfig", c.Kubeconfig, "--secure-port", "0", "--leader-elect=false",
		"--controllers", "clusterrole-aggregation,garbagecollector,namespace,serviceaccount")
}

// configure writes the servers' files, and makes the clients.
func (c *Cluster) configure(server string) error {
	certificate, key, err := cert.GenerateSelfSignedCertKey(loopback, nil, nil)
	if err != nil {
		return err
	}
	token, readerToken := rand.Text(), rand.Text()
	kubeconfig := clientcmdapi.Config{
		CurrentContext: "test",
		Contexts:       map[string]*clientcmdapi.Context{"test": {Cluster: "test", AuthInfo: "admin"}},
		Clusters:       map[string]*clientcmdapi.Cluster{"test": {Server: server, CertificateAuthorityData: certificate, DisableCompression: true}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"admin": {Token: token}, Reader: {Token: readerToken}},
	}
	err = errors.Join(
		cert.WriteCert(c.path("tls.crt"), certificate),
		keyutil.WriteKey(c.path("tls.key"), key),
		os.WriteFile(c.path("tokens.csv"), []byte(token+",admin,admin,system:masters\n"+readerToken+","+Reader+","+Reader+"\n"), 0o600),
		os.WriteFile(c.path("audit.yaml"), []byte(auditPolicy), 0o600),
		os.WriteFile(c.path("egress.yaml"), fmt.Appendf(nil, egress, c.path("egress.sock")), 0o600),
		clientcmd.WriteToFile(kubeconfig, c.Kubeconfig),
	)
	if err != nil {
		return err
	}
	c.Config, err = clientcmd.NewDefaultClientConfig(kubeconfig, nil).ClientConfig()
	if err != nil {
		return err
	}
	c.Config.QPS, c.Config.WarningHandler = -1, rest.NoWarnings{}
	c.Kube, c.Dynamic = kubernetes.NewForConfigOrDie(c.Config), dynamic.NewForConfigOrDie(c.Config)
	c.OLM, c.metadata = versioned.NewForConfigOrDie(c.Config), metadata.NewForConfigOrDie(c.Config)
	c.CRDs = apiextensions.NewForConfigOrDie(c.Config).CustomResourceDefinitions()
	return nil
}

// run starts a server that lives as long as ctx, and never outlives this process.
func (c *Cluster) run(ctx context.Context, exited func(error), program string, args ...string) error {
	if err := c.runAs(ctx, exited, program, program, args...); err != nil {
		return fmt.Errorf("%w (conda-forge has it, in the package etcd or kubernetes-server)", err)
	}
	return nil
}

func (c *Cluster) logOf(name string) string { return c.path(name + ".log") }

// runAs is run for a program that starts the named server.
func (c *Cluster) runAs(ctx context.Context, exited func(error), name, program string, args ...string) error {
	log, err := os.Create(c.logOf(name))
	if err != nil {
		return err
	}
	defer log.Close()
	command := exec.CommandContext(ctx, program, args...)
	command.Stdout, command.Stderr = log, log
	command.Env = append(os.Environ(), "GOGC=300") // Tests have more memory than time.
	command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err := command.Start(); err != nil {
		return err
	}
	c.running.Go(func() {
		err := command.Wait()
		output, _ := os.ReadFile(log.Name())
		exited(fmt.Errorf("%s ended: %w\n%s", name, err, output[max(0, len(output)-2000):]))
	})
	return nil
}
