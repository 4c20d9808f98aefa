package catalog

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/memo"
)

// Copies reads the folders that hold one package for several releases. Most have
// the same files, and those are parsed once. The zero value is ready to use.
type Copies struct {
	read memo.Table[[2]string, copied] // by package and digest
}

type copied struct {
	pkg *Package
	err error
}

// Package reads a folder that may hold no other package. The result is a clone.
func (c *Copies) Package(ctx context.Context, fsys fs.FS, name string) (*Package, error) {
	digest, err := digestOfFolder(ctx, fsys)
	if err != nil { // reading it says more of the cause
		return solePackage(ctx, fsys, name)
	}
	first := c.read.Get([2]string{name, digest}, func() (first copied) {
		first.pkg, first.err = solePackage(ctx, fsys, name)
		return first
	})
	if first.err != nil {
		return nil, first.err
	}
	return first.pkg.Clone(), nil
}

func solePackage(ctx context.Context, fsys fs.FS, name string) (*Package, error) {
	opened, err := Open(ctx, fsys)
	if err != nil {
		return nil, err
	}
	if names := opened.Names(); len(names) > 1 || names[0] != name {
		return nil, fmt.Errorf("it defines %s, but may hold only the package %s", strings.Join(names, " and "), name)
	}
	return opened.Package(name)
}

// digestOfFolder is the Digest that Open would give. It parses nothing.
func digestOfFolder(ctx context.Context, fsys fs.FS) (string, error) {
	files, err := listFiles(ctx, fsys)
	if err != nil {
		return "", err
	}
	for _, f := range files {
		if err := f.hash(); err != nil {
			return "", err
		}
	}
	return digestOf(files), nil
}

func (f *file) hash() error {
	opened, err := f.open()
	if err != nil {
		return err
	}
	defer opened.Close()
	sum := sha256.New()
	_, err = io.Copy(sum, opened)
	f.sum = sum.Sum(nil)
	return err
}
