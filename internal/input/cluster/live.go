package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/dynamic"
	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc" // kubectl takes such kubeconfigs
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

const (
	pageSize = 500
	// A CRD or a CSV may take a megabyte.
	largePageSize = 50
	// maxRestarts bounds how often one list begins again, as its continue token has expired.
	maxRestarts = 5
)

type live struct {
	client rest.Interface
	host   string
}

// Connect finds a cluster as kubectl does, and dials nothing yet. The first two may be empty.
func Connect(kubeconfig, contextName, userAgent string) (Source, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath, rules.MigrationRules = kubeconfig, nil
	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: contextName}).ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errors.New("no cluster is configured: pass --kubeconfig or --context, set KUBECONFIG, or read a dump with --from")
	}
	if err != nil {
		return nil, fmt.Errorf("kubeconfig: %w", err)
	}
	config.UserAgent, config.WarningHandler = userAgent, rest.NoWarnings{}
	config.QPS, config.Burst, config.Timeout = 50, 100, 2*time.Minute
	client, err := rest.UnversionedRESTClientFor(dynamic.ConfigFor(config))
	if err != nil {
		return nil, fmt.Errorf("kubeconfig: %w", err)
	}
	return &live{client, config.Host}, nil
}

func (*live) Close() {}

func (l *live) Server(ctx context.Context) (Server, error) {
	var info version.Info
	var groups metav1.APIGroupList
	if err := l.get(ctx, "/apis", &groups); err != nil {
		return Server{}, err
	}
	if err := l.get(ctx, "/version", &info); err != nil {
		return Server{}, err
	}
	server := Server{Version: info.GitVersion, APIs: []string{"v1"}}
	for _, group := range groups.Groups {
		for _, served := range group.Versions {
			server.APIs = append(server.APIs, served.GroupVersion)
		}
	}
	return server, nil
}

func (l *live) get(ctx context.Context, path string, into any) error {
	data, err := patiently(ctx, func() ([]byte, error) { return l.client.Get().AbsPath(path).DoRaw(ctx) })
	if err == nil {
		err = json.Unmarshal(data, into)
	}
	if err != nil {
		return fmt.Errorf("the cluster at %s: %w", l.host, err)
	}
	return nil
}

func (l *live) List(ctx context.Context, kind Kind, each func(*unstructured.Unstructured) error) error {
	resource := dynamic.New(l.client).Resource(schema.GroupVersionResource{Group: kind.Group, Version: kind.Version, Resource: kind.Plural})
	options := metav1.ListOptions{Limit: pageSize}
	if kind == crds || kind == csvs {
		options.Limit = largePageSize
	}
	if kind == csvs {
		options.LabelSelector = "!" + v1alpha1.CopiedLabelKey
	}
	// A list is ordered by key, so one that begins again can pass over what it has given.
	var last, given string
	for restarts := 0; ; {
		page, err := patiently(ctx, func() (*unstructured.UnstructuredList, error) { return resource.List(ctx, options) })
		if expired, is := errors.AsType[*apierrors.StatusError](err); is && expired.ErrStatus.Code == http.StatusGone && restarts < maxRestarts {
			options.Continue, given = expired.ErrStatus.Continue, last
			restarts++
			continue
		}
		if err != nil {
			return listError(err, last != "" || options.Continue != "")
		}
		for i := range page.Items {
			key := keyOf(&page.Items[i])
			if key <= given {
				continue
			}
			last, restarts = key, 0
			if err := each(&page.Items[i]); err != nil {
				return err
			}
		}
		options.Continue = page.GetContinue()
		if options.Continue == "" {
			return nil
		}
	}
}

func keyOf(object *unstructured.Unstructured) string {
	return object.GetNamespace() + "/" + object.GetName()
}

func nameOf(object *unstructured.Unstructured) string { return strings.TrimPrefix(keyOf(object), "/") }

// listError repeats nothing that the server sent, as a conversion webhook's message or a broken answer may quote an object.
func listError(err error, laterPage bool) error {
	const failed = "listing them failed"
	if status, answered := errors.AsType[*apierrors.StatusError](err); answered {
		switch code := int(status.ErrStatus.Code); {
		case laterPage:
			return fmt.Errorf("%s on a later page, with status %d (%s)", failed, code, http.StatusText(code))
		case code == http.StatusNotFound:
			return errNotServed
		case code == http.StatusForbidden:
			return errForbidden
		case strings.Contains(status.ErrStatus.Message, "conversion webhook"):
			return errors.New(failed + " in their conversion webhook")
		default:
			return fmt.Errorf("%s with status %d (%s)", failed, code, http.StatusText(code))
		}
	}
	if _, unanswered := errors.AsType[*url.Error](err); unanswered {
		return errors.New(failed + ", as the server did not answer")
	}
	return errors.New(failed + ", as the server's answer could not be read")
}

// patiently asks again while the server is busy. client-go does so only if it is told for how long to wait.
func patiently[T any](ctx context.Context, ask func() (T, error)) (T, error) {
	backoff := wait.Backoff{Duration: 200 * time.Millisecond, Factor: 2, Jitter: 0.2, Steps: 6}
	for {
		answer, err := ask()
		busy := apierrors.IsTooManyRequests(err) || apierrors.IsServiceUnavailable(err) || apierrors.IsTimeout(err) || apierrors.IsServerTimeout(err)
		if !busy || backoff.Steps == 0 {
			return answer, err
		}
		select {
		case <-ctx.Done():
			return answer, ctx.Err()
		case <-time.After(backoff.Step()):
		}
	}
}
