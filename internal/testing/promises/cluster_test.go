package promises

import (
	"fmt"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/catalog-audit/catalog-audit/internal/base/shellword"
	"github.com/catalog-audit/catalog-audit/internal/testing/fixture"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// installation is a catalog, and a cluster that runs some of it.
type installation struct {
	Name     string          `json:"name"`
	Packages fixture.Catalog `json:"packages"`
	fixture.Cluster
	// APIs are served beside those that have objects.
	APIs  []string `json:"apis"`
	Flags []string `json:"flags"`
}

func (t *trial) installation(text string) (in installation) {
	t.must(yaml.UnmarshalStrict([]byte(text), &in))
	return in
}

// prepare gives the cluster's dump, and the command that audits it, less the flag that says where it is.
func (t *trial) prepare(in installation) (dump []byte, command []string) {
	if in.Operators == nil {
		in.Operators = []fixture.Operator{{}}
	}
	catalog, bundles := in.Packages.Write(t, t.newPath())
	return in.Packages.Dump(t, in.Cluster), slices.Clip(append(words("cluster", catalog, "--bundles", bundles, "--offline", "--no-cache"), in.Flags...))
}

func (t *trial) goLive(in installation) (*apiServer, []string) {
	dump, command := t.prepare(in)
	server := t.serve(dump, in.APIs...)
	return server, slices.Clip(append(command, "--kubeconfig", server.kubeconfig))
}

func TestNoClusterPassesForARequestThatFailed(test *testing.T) {
	text, err := os.ReadFile("testdata/clusters.yaml")
	var all []installation
	if err == nil {
		err = yaml.UnmarshalStrict(text, &all)
	}
	if err != nil {
		test.Fatal(err)
	}
	for _, in := range all {
		test.Run(in.Name, func(test *testing.T) {
			test.Parallel()
			eachSeed(test, 1, func(t *trial) { t.failEachRequest(in) })
		})
	}
}

func (t *trial) failEachRequest(in installation) {
	// Sound objects move the cause to another page.
	for i := range 2 + t.IntN(3) {
		in.Objects = append(slices.Clip(in.Objects), fmt.Appendf(nil, `{"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"namespace": "shop", "name": "%s-%d"}}`, pick(t, "a", "a", "z"), i))
	}
	server, command := t.goLive(in)
	if code, stdout, stderr := t.exec(command...); code != 1 {
		t.Fatalf("the whole run exits with %d:\n%s%s", code, stdout, stderr)
	}
	for _, request := range server.fail("", 0) {
		statuses := []int{http.StatusUnauthorized, http.StatusForbidden, http.StatusInternalServerError}
		if !strings.Contains(request+" ", "? ") {
			statuses = append(statuses, http.StatusNotFound) // on a first page, that means that the cluster has no such kind
		}
		for _, status := range statuses {
			server.fail(request, status)
			code, stdout, stderr := t.exec(command...)
			if code == 0 || strings.Contains(stdout+stderr, marker) {
				t.Errorf("with %d for %s, it exits with %d:\n%s%s", status, request, code, stdout, stderr)
			}
		}
	}
}

func TestAFailedRequestCountsOnlyIfItCanDecide(test *testing.T) {
	const (
		upgradable = "packages: {widgets: [{}, {}]}"
		atHead     = "packages: {widgets: [{}]}"
		openShift  = "\napis: [config.openshift.io/v1]"
		conditions = "/apis/operators.coreos.com/v2/operatorconditions?"
		version    = "/apis/config.openshift.io/v1/clusterversions?"
		extensions = "/apis/olm.operatorframework.io/v1/clusterextensions?"
		widgets    = "/apis/example.com/v1/widgets?"
		crds       = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions?"
	)
	for _, c := range []struct {
		cluster, forbidden string
		code               int
		verdict            result.Verdict
	}{
		{upgradable, "", 0, result.Accepted},
		{upgradable, conditions, 3, result.Unknown},
		{atHead, conditions, 0, ""},
		{upgradable, widgets, 3, result.Unknown},
		{upgradable + "\noperators: [{olm: v1}]", widgets, 0, result.Accepted},
		{upgradable, crds, 3, result.Unknown},
		{atHead, crds, 0, ""},
		{upgradable, version, 0, result.Accepted},
		{upgradable + openShift, version, 3, result.Unknown},
		{upgradable + openShift + "\nflags: [--openshift, '4.18']", version, 0, result.Accepted},
		{upgradable, extensions, 0, result.Accepted},
		{upgradable + "\napis: [olm.operatorframework.io/v1]", extensions, 3, result.Accepted},
	} {
		t := newTrial(test, 0)
		server, command := t.goLive(t.installation(c.cluster))
		server.fail(c.forbidden, http.StatusForbidden)
		saved := t.write(nil)
		code, text, _ := t.exec(append(command, "--save", saved, "-o", "json")...)
		var live result.Report
		t.must(yaml.Unmarshal([]byte(text), &live))
		if code != c.code || live.Installed[0].Verdict != c.verdict {
			t.Errorf("%s, with %s forbidden: exit code %d and %q, want %d and %q", c.cluster, c.forbidden, code, live.Installed[0].Verdict, c.code, c.verdict)
		}
		_, again, _ := t.exec(slices.Concat(command[:len(command)-2], words("--from", saved, "-o", "json"))...)
		if diff := cmp.Diff(withoutKubeconfig(text), again); diff != "" {
			t.Errorf("%s, with %s forbidden (-live +saved):\n%s", c.cluster, c.forbidden, diff)
		}
	}
}

func TestCommandsNameTheClusterThatWasAudited(test *testing.T) {
	t := newTrial(test, 0)
	server, command := t.goLive(t.installation("packages: {widgets: [{fields: {size: {type: integer}}}, {fields: {size: {type: integer, maximum: 10}}}]}\n" +
		"objects: [{apiVersion: example.com/v1, kind: Widget, metadata: {namespace: shop, name: large}, spec: {size: 50}}]"))
	t.expect(1, append(command, "--context", "c"), "kubectl edit widgets.v1.example.com/large -n shop "+shellword.Quote("--kubeconfig="+server.kubeconfig)+" --context=c")
}

func (t *trial) waivers(list string) []string {
	return words("--config", t.write([]byte("version: 1\nwaivers: ["+list+"]\n")))
}

func TestWhatWasNotSeenTakesAWaiverThatNamesIt(test *testing.T) {
	t := newTrial(test, 0)
	dump, command := t.prepare(t.installation("packages: {widgets: [{fields: {size: {type: integer}}}, {fields: {size: {type: integer, maximum: 10}}}]}"))
	for waiver, code := range map[string]int{
		"package: widgets": 3, "crd: widgets.example.com": 3, "rule: bound-tightened": 3, "rule: not-seen, crd: gadgets.example.com": 3,
		"rule: not-seen, crd: widgets.example.com": 0, "to: widgets.v2.0.0": 0,
	} {
		t.expect(code, slices.Concat(command, words("--from", t.write(dump)), t.waivers("{reason: r, "+waiver+"}")))
	}
}

func TestALossFailsUntilItIsWaived(test *testing.T) {
	const (
		first  = "\nobjects:\n- {apiVersion: example.com/v1, kind: Widget, metadata: {namespace: shop, name: first}, spec: {size: 1}}"
		second = "\n- {apiVersion: example.com/v1, kind: Widget, metadata: {namespace: shop, name: second}, spec: {size: 1}}"
	)
	for rule, cluster := range map[string]string{
		"object-loses-field": "packages: {widgets: [{fields: {size: {type: integer}}}, {fields: {colour: {type: string}}}]}",
		"crd-removed":        "packages: {widgets: [{fields: {size: {type: integer}}}, {noCRD: true}]}\noperators: [{olm: v1}]",
	} {
		t := newTrial(test, 0)
		dump, command := t.prepare(t.installation(cluster + first))
		audit, baseline := slices.Clip(append(command, "--from", t.write(dump))), t.write(nil)
		for _, level := range words("rejected", "likely", "conditional", "breaking") {
			t.expect(1, append(audit, "--fail-on", level), "shop/first")
		}
		_, table := t.run(append(audit, "-o", "table", "-o", "json="+baseline)...)
		printed := regexp.MustCompile(`\{(finding:\s+"\w+")\}`).FindStringSubmatch(table)
		if printed == nil {
			t.Fatalf("no waiver is printed:\n%s", table)
		}
		t.expect(0, slices.Concat(audit, t.waivers("{reason: r, "+strings.Join(strings.Fields(printed[1]), " ")+"}")))
		t.expect(0, slices.Concat(audit, t.waivers("{reason: r, package: widgets, rule: "+rule+"}")))
		t.expect(0, append(audit, "--baseline", baseline))
		more, _ := t.prepare(t.installation(cluster + first + second))
		t.expect(1, append(command, "--from", t.write(more), "--baseline", baseline), "shop/second")
	}
}
