package cluster

import (
	"context"
	"errors"
	"io"
	"os"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"github.com/operator-framework/api/crds"
	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/operator-lifecycle-manager/pkg/api/client/clientset/versioned"
	"github.com/operator-framework/operator-lifecycle-manager/pkg/api/client/informers/externalversions"
	"github.com/operator-framework/operator-lifecycle-manager/pkg/controller/operators/catalog"
	"github.com/operator-framework/operator-lifecycle-manager/pkg/controller/operators/olm"
	"github.com/operator-framework/operator-lifecycle-manager/pkg/lib/operatorclient"
	"github.com/operator-framework/operator-lifecycle-manager/pkg/lib/queueinformer"
	"github.com/sirupsen/logrus"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	"k8s.io/utils/clock"
	controllerlog "sigs.k8s.io/controller-runtime/pkg/log"
)

// logVariable names the environment variable that, if set, shows OLM's log.
const logVariable = "OLM_LOG"

// prepareProcess sets the global state that OLM's own programs would.
var prepareProcess = sync.OnceValue(func() error {
	klog.SetLogger(logr.Discard())
	controllerlog.SetLogger(logr.Discard())
	logrus.SetOutput(io.Discard)
	return errors.Join(
		silence(),
		// With CI set, OLM turns on assertions for its own tests, which panic.
		os.Unsetenv("CI"),
		apiextensionsv1.AddToScheme(scheme.Scheme),
		apiregistrationv1.AddToScheme(scheme.Scheme),
	)
})

// silence is for the loggers that OLM makes by itself, which write to os.Stderr.
// Panics and the log package still reach the real one.
func silence() (err error) {
	if os.Getenv(logVariable) == "" {
		os.Stderr, err = os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	}
	return err
}

func (c *Cluster) installOLM(ctx context.Context) error {
	for _, crd := range olmCRDs() {
		if err := c.AddCRD(ctx, crd); err != nil {
			return err
		}
	}
	_, err := c.OLM.OperatorsV1().OLMConfigs().Create(ctx, &operatorsv1.OLMConfig{
		ObjectMeta: metav1.ObjectMeta{Name: "cluster"},
		Spec:       operatorsv1.OLMConfigSpec{Features: &operatorsv1.Features{DisableCopiedCSVs: &c.options.NoCopiedCSVs}},
	}, metav1.CreateOptions{})
	return err
}

var olmCRDs = sync.OnceValue(func() []*apiextensionsv1.CustomResourceDefinition {
	return []*apiextensionsv1.CustomResourceDefinition{
		crds.CatalogSource(), crds.ClusterServiceVersion(), crds.InstallPlan(), crds.OLMConfig(),
		crds.Operator(), crds.OperatorCondition(), crds.OperatorGroup(), crds.Subscription(),
	}
})

// startOperators does without OLM's own programs, which listen on every interface.
func (c *Cluster) startOperators(ctx context.Context) error {
	const resync, noImage, globalCatalogs, anyUser = time.Hour, "registry.invalid/none", "olm", -1
	logger := logrus.New()
	logger.SetLevel(logrus.PanicLevel)
	if os.Getenv(logVariable) != "" {
		logger.SetLevel(logrus.InfoLevel)
	}
	catalogOperator, err := catalog.NewOperator(ctx, c.Kubeconfig, clock.RealClock{}, logger, resync,
		noImage, noImage, noImage, globalCatalogs, scheme.Scheme, c.options.PlanRetry, patience, anyUser)
	if err != nil {
		return err
	}
	// While a CSV is being replaced, this operator works on it as fast as it may.
	limited := rest.CopyConfig(c.Config)
	limited.QPS, limited.Burst = 15, 30
	client, err := operatorclient.NewClientFromRestConfig(limited)
	if err != nil {
		return err
	}
	olmOperator, err := olm.NewOperator(ctx, olm.WithLogger(logger), olm.WithWatchedNamespaces(metav1.NamespaceAll),
		olm.WithResyncPeriod(func() time.Duration { return resync }), olm.WithRestConfig(c.Config),
		olm.WithExternalClient(versioned.NewForConfigOrDie(limited)), olm.WithMetadataClient(c.metadata), olm.WithOperatorClient(client))
	if err != nil {
		return err
	}
	for _, operator := range []queueinformer.Operator{catalogOperator, olmOperator} {
		// Only the informers stop with ctx. Stopping the workers closes a channel on which they may still send, and that panics.
		operator.RunInformers(ctx)
		operator.Run(context.WithoutCancel(ctx))
		select {
		case <-operator.Ready():
		case <-time.After(patience):
			return errors.New("OLM did not start")
		}
	}
	return nil
}

// watchOLM keeps OLM's objects at hand, so that waiting on them costs the server nothing.
func (c *Cluster) watchOLM(ctx context.Context) error {
	factory := externalversions.NewSharedInformerFactory(c.OLM, 0)
	informers := factory.Operators().V1alpha1()
	c.csvs, c.plans = informers.ClusterServiceVersions().Lister(), informers.InstallPlans().Lister()
	factory.Start(ctx.Done())
	factory.WaitForCacheSync(ctx.Done())
	return nil
}
