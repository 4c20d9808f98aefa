// Package cluster runs both OLMs on a real Kubernetes control plane, for tests.
//
// It starts etcd, kube-apiserver and kube-controller-manager from the PATH, on
// loopback, and classic OLM's two operators in this process. OLM v1's controller
// runs where a test asks for it. There is no node, so the
// package stands in for pods: it unpacks bundles from folders, and reports every
// Deployment as available. Admission webhooks are not called. Calls to conversion
// webhooks and API services fail.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/operator-framework/operator-lifecycle-manager/pkg/api/client/clientset/versioned"
	listers "github.com/operator-framework/operator-lifecycle-manager/pkg/api/client/listers/operators/v1alpha1"
	apiextensions "k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset/typed/apiextensions/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
)

// patience bounds every wait. It is long because a busy machine is no failure.
const patience = 2 * time.Minute

// Cluster is a running control plane with OLM. It serves one test at a time.
type Cluster struct {
	// Kubeconfig is the path of an administrator's kubeconfig, and Config its content.
	// It also has the user Reader, whose requests the file AuditLog records.
	Kubeconfig string
	AuditLog   string
	Config     *rest.Config
	Kube       kubernetes.Interface
	Dynamic    dynamic.Interface
	OLM        versioned.Interface
	CRDs       apiextensions.CustomResourceDefinitionInterface
	// Version is the server's release, as in 1.34.
	Version string

	dir      string
	options  Options
	ports    reservation
	metadata metadata.Interface
	stop     context.CancelFunc
	running  sync.WaitGroup

	csvs  listers.ClusterServiceVersionLister
	plans listers.InstallPlanLister

	builtIn    sets.Set[types.UID] // what Reset leaves alone
	folders    sync.Map            // bundle folders by image
	namespaces []string
	catalogs   []func() // each stops a catalog's server
	v1         *V1      // nil unless a test has installed it
}

// Options are settings of OLM.
type Options struct {
	// PlanRetry is how long an InstallPlan that meets an error is retried before it
	// fails. OLM's default is a minute.
	PlanRetry time.Duration
	// NoCopiedCSVs sets OLM's disableCopiedCSVs, which spares the server much work.
	NoCopiedCSVs bool
}

// Start returns a cluster that is ready.
func Start(options Options) (*Cluster, error) {
	if err := prepareProcess(); err != nil {
		return nil, err
	}
	// Not a test's folder, whose path may be too long for a socket.
	dir, err := os.MkdirTemp("", "olm-cluster-")
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	c := &Cluster{dir: dir, options: options, stop: stop, Kubeconfig: filepath.Join(dir, "kubeconfig"), AuditLog: filepath.Join(dir, "audit.log")}
	for _, step := range []func(context.Context) error{
		c.startControlPlane,
		c.installOLM,
		c.startOperators,
		c.standInForPods,
		c.watchOLM,
		c.noteBuiltIn,
	} {
		if err := step(ctx); err != nil {
			return nil, errors.Join(err, c.Stop())
		}
	}
	return c, nil
}

// Stop ends the servers and removes their files.
func (c *Cluster) Stop() error {
	if c.v1 != nil {
		c.v1.Stop()
	}
	c.stopCatalogs()
	c.stop()
	c.running.Wait()
	return errors.Join(c.ports.release(), os.RemoveAll(c.dir))
}

// until waits for done, which ends the wait early if it returns an error.
func until(ctx context.Context, what string, done func() (bool, error)) error {
	err := wait.PollUntilContextTimeout(ctx, 200*time.Millisecond, patience, true, func(context.Context) (bool, error) { return done() })
	if err != nil {
		return fmt.Errorf("waiting for %s: %w", what, err)
	}
	return nil
}
