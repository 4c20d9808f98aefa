package olm

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/assess/kubectl"
	"github.com/catalog-audit/catalog-audit/internal/testing/fixture"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// kinds tells, from a printed line, which method of internal/assess/kubectl spelt it.
var kinds = map[string]string{
	"Edit":                `^kubectl edit `,
	"SaveAndDelete":       `--cascade=orphan`,
	"Restore":             `kubectl apply --server-side`,
	"Save":                `echo "Saved to`,
	"Migrate":             `"storedVersions"`,
	"WriteStatus":         `"path":"/status"`,
	"ApproveManually":     `"installPlanApproval"`,
	"Approve":             `"approved":true`,
	"ServeNamespaces":     `"targetNamespaces"`,
	"ResumePlan":          `"RequiresApproval"`,
	"PointBack":           `"currentCSV"`,
	"RecreateDeployment":  `kubectl get csv/.* kubectl delete deployment/`,
	"RecreateInPlan":      `status\.message.*"installplan/\$plan"`,
	"RecreateInExtension": `kubectl delete .* kubectl annotate clusterextension/`,
	"Grant":               `^printf %s .* kubectl apply -f - `,
	"Pin":                 `"version":[^,{}]*}}}}`,
	"PinInChannel":        `"channels"`,
	"Await":               `kubectl wait clusterextension/`,
	"PreflightOff":        `"None"`,
	"PreflightOn":         `"Strict"`,
}

// witnessKind is the one kind that no plan prints. planKind is printed only in the ordered plan, which TestNamespaces follows.
// saveKind is for an upgrade that nothing blocks.
const witnessKind, planKind, saveKind = "WriteStatus", "Approve", "Save"

// TestEveryKindOfCommandIsReplayed goes by what the cases declare. Each case fails unless it runs just those kinds.
func TestEveryKindOfCommandIsReplayed(t *testing.T) {
	declared := sets.New(witnessKind, planKind, saveKind, grantKind)
	for _, b := range readCases[blocker](t, "testdata/blockers.yaml") {
		declared.Insert(b.Kinds...)
	}
	for _, e := range readCases[extensionCase](t, "testdata/extensions.yaml") {
		declared.Insert(e.Kinds...)
	}
	files, err := filepath.Glob("../../internal/assess/kubectl/*.go")
	must(t, err)
	spelt := sets.New[string]()
	for _, name := range filter(files, func(name string) bool { return !strings.HasSuffix(name, "_test.go") }) {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		must(t, err)
		for _, declaration := range file.Decls {
			if function, is := declaration.(*ast.FuncDecl); is && function.Recv != nil && function.Name.IsExported() {
				spelt.Insert(function.Name.Name)
			}
		}
	}
	if odd := spelt.SymmetricDifference(declared); len(odd) > 0 {
		t.Errorf("either no case replays these kinds of command, or they are gone: %s", sets.List(odd))
	}
}

func linesOf(o result.Installed) (lines []string) {
	for _, remedy := range o.Remedies {
		lines = append(lines, remedy.Commands...)
	}
	return lines
}

// twice runs each line twice, first folded as a report shows it, and checks after every run, as the admin might stop there.
func (a *admin) twice(lines []string, check func()) {
	a.Helper()
	for _, line := range lines {
		found := filter(slices.Collect(maps.Keys(kinds)), func(kind string) bool { return regexp.MustCompile(kinds[kind]).MatchString(line) })
		if len(found) != 1 {
			a.Fatalf("the kinds %s fit the command %s", found, line)
		}
		a.replayed.Insert(found...)
		for _, text := range []string{strings.Join(kubectl.Fold(line, 80), "\n"), line} {
			// The second run may come before OLM has taken back its refusal of an object that it has made anew.
			output, err := a.try(text)
			if spared := strings.HasPrefix(found[0], "Recreate") && strings.Contains(output, " differ: "); err != nil && !spared {
				a.Fatalf("%s: %v\n%s", line, err, output)
			}
			a.Logf("%s: %s", found[0], strings.TrimSpace(output))
			check()
		}
	}
}

func (a *admin) requireReplayed(want ...string) {
	a.Helper()
	if !a.replayed.Equal(sets.New(want...)) {
		a.Errorf("the kinds of command were %s, want %s", sets.List(a.replayed), want)
	}
}

// faulty makes call number $FAULT of kubectl fail. A get then breaks off in the middle of its output.
const faulty = `kubectl() {
	echo >> "$CALLS"
	[ "$(wc -l < "$CALLS")" -eq "$FAULT" ] || { command kubectl "$@"; return; }
	[ "$1" = get ] && whole=$(command kubectl "$@") && printf %s "$whole" | head -c $((${#whole} / 2))
	return 1
}
`

// withEachFault pastes lines once for each call of kubectl that they make, and has that call fail. The shell then goes on with rest.
// Last, it pastes the lines alone, and no call fails.
func (a *admin) withEachFault(lines, rest []string, before, check func()) {
	a.Helper()
	script := faulty + strings.Join(slices.Concat(lines, []string{`unset -f kubectl; [ "$(wc -l < "$CALLS")" -ge "$FAULT" ] || exit`}, rest), "\n")
	for fault := 1; ; fault++ {
		before()
		calls := filepath.Join(a.TempDir(), "calls")
		_, _ = a.try(script, "CALLS="+calls, fmt.Sprint("FAULT=", fault)) // It is meant to fail.
		check()
		made, err := os.ReadFile(calls)
		must(a, err)
		if len(made) < fault {
			return
		}
	}
}

func TestAWitnessGetsItsStatus(t *testing.T) {
	t.Parallel()
	c := writeCatalog(t, fixture.Catalog{fixture.PackageName: readCases[fixture.Release](t, "testdata/status.yaml")})
	a := newAdmin(t, c)
	from, to := c.folder(c.bundle(fixture.BundleName(0))), c.folder(c.bundle(fixture.BundleName(1)))
	must(t, a.on.AddCRD(t.Context(), c.manifests(fixture.BundleName(0)).CRDs[0]))
	binary, err := filepath.Abs(*program)
	must(t, err)
	printed, _ := a.try(`"$PROGRAM" diff "$FROM" "$TO" --offline --no-cache`, "PROGRAM="+binary, "FROM="+from, "TO="+to) // The exit code is a verdict.
	witness := regexp.MustCompile(`(?ms)^apiVersion:.*?\n\n`).FindString(printed)
	a.shell(`printf %s "$WITNESS" | kubectl apply -f -`, "WITNESS="+witness)
	a.twice(regexp.MustCompile(`kubectl patch .*`).FindAllString(printed, -1), func() {
		if phase := a.shell(`printf %s "$WITNESS" | kubectl apply -f - -o 'jsonpath={.status.phase}'`, "WITNESS="+witness); phase != "Lost" {
			t.Errorf("the phase is %q", phase)
		}
	})
	a.requireReplayed(witnessKind)
}

func TestObjectsThatLoseDataAreSaved(t *testing.T) {
	t.Parallel()
	a, _, _ := subscribedAtFirst(t, readCases[fixture.Release](t, "testdata/loss.yaml"))
	a.shell(`echo '{"apiVersion": "example.com/v1beta1", "kind": "Widget", "metadata": {"name": "one"}, "spec": {"valve": "left"}}' | kubectl create -n "$NS" -f -`)
	a.twice(linesOf(a.audit().Installed[0]), func() {})
	a.requireReplayed(saveKind)
	if saved := a.shell(`find . -name 'v1beta1.widgets.example.com.yaml.*' -perm 600 -exec grep -c '^    valve: left$' {} \;`); saved != "1\n1\n" {
		t.Errorf("each run must leave a private file with the value, but the counts are %q", saved)
	}
}

// followTheManual runs the manual's own kubectl commands twice. Creating what exists is refused, and harms nothing.
func (a *admin) followTheManual() {
	a.Helper()
	manual, err := os.ReadFile("../../docs/admins.md")
	must(a, err)
	lines := regexp.MustCompile(`(?m)^(kubectl|mkdir) .*`).FindAllString(string(manual), -1)
	lines = filter(lines, func(line string) bool { return !strings.HasSuffix(line, "# on OpenShift") })
	for _, line := range lines {
		a.shell(line)
		if output, err := a.try(line); err != nil && !strings.Contains(output, "already exists") {
			a.Errorf("the second run of %s: %v\n%s", line, err, output)
		}
	}
	dumped := ask[*result.Report](a.T, "cluster", a.dir, "--bundles", a.bundles, "--from", filepath.Join(a.home, "dump"))
	if got, want := dumped.Installed, a.audit().Installed[0]; len(got) != 1 || got[0].Bundle != want.Bundle || got[0].Status != want.Status {
		a.Errorf("the manual's dump shows %+v, and the cluster %+v", got, want)
	}
}
