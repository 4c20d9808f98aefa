package cluster

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"testing/fstest"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/pkg/api"
	"github.com/operator-framework/operator-registry/pkg/cache"
	"github.com/operator-framework/operator-registry/pkg/server"
	"google.golang.org/grpc"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Catalog is a File-Based Catalog, and what stands in for its bundle images.
type Catalog struct {
	declcfg.DeclarativeConfig
	// Folders holds each bundle's folder by the bundle's name.
	Folders map[string]string
}

// Serve offers a catalog in the namespace, through opm's own server and a
// CatalogSource of the given name, in place of any earlier one of that name.
// It fails on a catalog that opm refuses.
func (n *Namespace) Serve(ctx context.Context, name string, catalog Catalog) error {
	for _, bundle := range catalog.Bundles {
		if folder, known := catalog.Folders[bundle.Name]; known {
			n.cluster.folders.Store(bundle.Image, folder)
		}
	}
	address, err := n.cluster.serve(ctx, catalog.DeclarativeConfig)
	if err != nil {
		return fmt.Errorf("serving the catalog %s: %w", name, err)
	}
	sources := n.cluster.OLM.OperatorsV1alpha1().CatalogSources(n.Name)
	source, err := json.Marshal(v1alpha1.CatalogSource{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.CatalogSourceCRDAPIVersion, Kind: v1alpha1.CatalogSourceKind},
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec:       v1alpha1.CatalogSourceSpec{SourceType: v1alpha1.SourceTypeGrpc, Address: address},
	})
	if err != nil {
		return err
	}
	if _, err := sources.Patch(ctx, name, types.ApplyPatchType, source, metav1.PatchOptions{FieldManager: "test"}); err != nil {
		return err
	}
	return until(ctx, "OLM to connect to the catalog "+name, func() (bool, error) {
		live, err := sources.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return false, err
		}
		state := live.Status.GRPCConnectionState
		return state != nil && state.Address == address && state.LastObservedState == "READY", nil
	})
}

func (c *Cluster) serve(ctx context.Context, config declcfg.DeclarativeConfig) (address string, err error) {
	var text bytes.Buffer
	if err := declcfg.WriteJSON(config, &text); err != nil {
		return "", err
	}
	dir, err := os.MkdirTemp(c.dir, "catalog-")
	if err != nil {
		return "", err
	}
	store, err := cache.New(dir, cache.WithFormat(cache.FormatJSON))
	if err != nil {
		return "", err
	}
	if err := cache.LoadOrRebuild(ctx, store, fstest.MapFS{"catalog.json": {Data: text.Bytes()}}); err != nil {
		return "", errors.Join(err, store.Close())
	}
	listener, err := net.Listen("tcp", loopback+":0")
	if err != nil {
		return "", errors.Join(err, store.Close())
	}
	registry := grpc.NewServer()
	api.RegisterRegistryServer(registry, server.NewRegistryServer(store))
	c.running.Go(func() {
		_ = registry.Serve(listener)
		_ = store.Close()
	})
	c.catalogs = append(c.catalogs, registry.Stop)
	return listener.Addr().String(), nil
}

func (c *Cluster) stopCatalogs() {
	for _, stop := range c.catalogs {
		stop()
	}
	c.catalogs = nil
	c.folders.Clear()
}
