package browser

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
)

func testCluster(browser engine, t *testing.T) {
	b := openFile(browser, t, audit(t, 1, "cluster", demo, "--from", dump, "--to-openshift", "4.19"), "")
	b.wantText("main", "The audit fails: widgets needs attention.", "The move to OpenShift 4.19 is allowed by 1 of 1 operator.", "widgets-bundle:1.3.0")
	b.wantText(".operator", "widgets operators · classic OLM 1.2.0 → 1.3.0 × rejected")
	b.wantText("#plan", "The move", "Upgrade the cluster to OpenShift 4.19.", "After the move, on OpenShift 4.19", "kubectl edit widgets.v1.example.com/checkout -n shop")
	b.wantCount("#pick-olm", 0)
	b.resize(380, 800)
	if !evaluate[bool](b, `((words) => words.length > 0 && words.every((word) => word.getClientRects().length === 1))([...document.querySelectorAll('.command span')])`) {
		t.Error("a command wraps inside a word")
	}
	b.click(".operator")
	b.wantText(".route", "1.2.0 → 1.3.0 Rejected", `On this cluster shop/checkout spec.mode = "legacy"`, "1.3.0 → 1.3.1 Accepted")
	b.wantText(".news", "kubectl edit widgets.v1.example.com/checkout -n shop")
	b.click(".step a")
	b.wantText("#panel .verdict", "Rejected Fails on this cluster")
	b.wantNoText("#panel", "For later versions")
}

func testInstalledTwice(browser engine, t *testing.T) {
	first, err := os.ReadFile(dump)
	if err != nil {
		t.Fatal(err)
	}
	second, _, _ := bytes.Cut(first, []byte("---\napiVersion: operators.coreos.com/v1alpha1\nkind: CatalogSource"))
	second = bytes.ReplaceAll(bytes.ReplaceAll(second, []byte("namespace: operators"), []byte("namespace: staging")), []byte("1.2.0"), []byte("1.3.1"))
	path := filepath.Join(t.TempDir(), "dump.yaml")
	if err := os.WriteFile(path, bytes.Join([][]byte{first, second}, []byte("---\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	b := openFile(browser, t, audit(t, 1, "cluster", demo, "--from", path), "")
	b.wantCount(".operator", 2)
	b.click(".operator:last-child")
	b.reload()
	b.wantText(".title", "staging · classic OLM · runs 1.3.1")
	b.click("#overview")
	b.click(".operator")
	b.wantText(".title", "operators · classic OLM · runs 1.2.0")
}
