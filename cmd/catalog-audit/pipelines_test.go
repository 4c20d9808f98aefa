package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	batch "k8s.io/api/batch/v1"
	core "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/catalog-audit/catalog-audit/internal/testing/fbc"
	"github.com/catalog-audit/catalog-audit/internal/testing/fixture"
	"github.com/catalog-audit/catalog-audit/internal/testing/registry"
)

// pipeline is a working folder, and a registry that holds the bundles of testdata.
type pipeline struct {
	*testing.T
	registry *registry.Registry
	dir      string
	env      []string
}

func newPipeline(t *testing.T) *pipeline {
	t.Parallel()
	p := &pipeline{T: t, registry: registry.Start(t, registry.Options{}), dir: t.TempDir()}
	conf := filepath.Join(t.TempDir(), "registries.conf")
	check(t, os.WriteFile(conf, []byte("[[registry]]\nlocation = \""+p.registry.Host+"\"\ninsecure = true\n"), 0o644))
	p.env = append(isolated(t.TempDir()), "CONTAINERS_REGISTRIES_CONF="+conf)
	return p
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readFile(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	check(t, err)
	return string(data)
}

// catalog chains the versions in one channel. 1.2.0 to 1.3.0 and 1.3.1 to 2.0.0 are rejected.
func (p *pipeline) catalog(versions ...string) registry.Files {
	text := "schema: olm.package\nname: widgets\n---\nschema: olm.channel\npackage: widgets\nname: stable\nentries:\n"
	var blobs []byte
	for i, version := range versions {
		text += "- name: widgets.v" + version + "\n"
		if i > 0 {
			text += "  replaces: widgets.v" + versions[i-1] + "\n"
		}
		dir := repository + "/testdata/bundles/widgets.v" + version
		blob, err := fbc.Render(dir, p.registry.PushBundle("bundle:"+version, registry.ReadDir(p, dir)))
		check(p.T, err)
		blobs = append(blobs, blob...)
	}
	return registry.Files{"catalog.yaml": text + string(blobs)}
}

func (p *pipeline) publish(versions ...string) string {
	p.registry.PushCatalog("catalog:latest", p.catalog(versions...))
	return p.registry.Host + "/catalog:latest"
}

func (p *pipeline) propose(folder string, versions ...string) {
	check(p.T, os.MkdirAll(filepath.Join(p.dir, folder), 0o755))
	check(p.T, os.WriteFile(filepath.Join(p.dir, folder, "catalog.yaml"), []byte(p.catalog(versions...)["catalog.yaml"]), 0o644))
}

func (p *pipeline) run(wantCode int, command ...string) string {
	p.Helper()
	cmd := exec.CommandContext(p.Context(), command[0], command[1:]...)
	cmd.Dir, cmd.Env = p.dir, append(os.Environ(), p.env...)
	out, err := cmd.CombinedOutput()
	if exitCode(err) != wantCode {
		p.Fatalf("got %v, want exit code %d:\n%s", err, wantCode, out)
	}
	return string(out)
}

func (p *pipeline) requireText(text, want string) {
	p.Helper()
	if !strings.Contains(text, want) {
		p.Errorf("no %q in:\n%s", want, text)
	}
}

// runAction takes inputs by name, and the pull request's commits as base.sha and head.sha.
func (p *pipeline) runAction(wantCode int, inputs map[string]string) string {
	p.Helper()
	gate := actionStep(p.T, "check")
	p.env = append(p.env, "RUNNER_TEMP="+p.TempDir(), "GITHUB_STEP_SUMMARY=summary.md", "GITHUB_OUTPUT=outputs")
	for name, expression := range gate.Env {
		p.env = append(p.env, name+"="+inputs[regexp.MustCompile(`(?:inputs|pull_request)\.(\S+)`).FindStringSubmatch(expression)[1]])
	}
	return p.run(wantCode, "bash", "-eo", "pipefail", "-c", gate.Run)
}

// pullRequest checks out a branch that adds a bundle which fails on 4.18, and returns where it left main.
func (p *pipeline) pullRequest() (base string) {
	check(p.T, os.CopyFS(p.dir, os.DirFS(repository+"/testdata/repository")))
	fixture.Git(p, p.dir, "init", "-b", "main")
	base = fixture.Commit(p, p.dir)
	fixture.Git(p, p.dir, "switch", "-c", "topic")
	check(p.T, os.CopyFS(filepath.Join(p.dir, "operators/widgets/2.0.0"), os.DirFS(repository+"/testdata/bundles/widgets.v2.0.0")))
	fixture.Commit(p, p.dir)
	return base
}

func TestGitHubActionDefaultsToTheBaseOfThePullRequest(t *testing.T) {
	p := newPipeline(t)
	base := p.pullRequest()
	inputs := map[string]string{"source": ".", "base.sha": base, "head.sha": fixture.Git(t, p.dir, "rev-parse", "HEAD"), "flags": "--offline"}
	p.requireText(p.runAction(1, inputs), "::error file=operators/widgets/2.0.0/")
	p.requireText(readFile(t, p.dir, "summary.md"), "Since "+base[:12])

	// What actions/checkout gives by default is the merge commit.
	fixture.Git(t, p.dir, "switch", "--detach", "main")
	fixture.Git(t, p.dir, "merge", "--no-ff", "--no-edit", "topic")
	p.requireText(p.runAction(1, inputs), "Since HEAD^1")

	inputs["since"] = "none"
	p.runAction(0, inputs)
}

func TestGitHubActionNeedsNoInputsInAnOperatorsRepository(t *testing.T) {
	p := newPipeline(t)
	origin := p.dir
	fixture.Git(t, origin, "init", "-b", "main")
	commit := func(version string) string {
		check(t, os.RemoveAll(filepath.Join(origin, "bundle")))
		check(t, os.CopyFS(filepath.Join(origin, "bundle"), os.DirFS(repository+"/testdata/bundles/widgets.v"+version)))
		return fixture.Commit(t, origin)
	}
	base := commit("1.3.1")
	fixture.Git(t, origin, "switch", "-c", "topic")
	head := commit("2.0.0")
	fixture.Git(t, origin, "switch", "-c", "merged", "main")
	fixture.Git(t, origin, "merge", "--no-ff", "--no-edit", "topic")
	p.dir = t.TempDir()
	fixture.Git(t, p.dir, "clone", "--depth=2", "--no-tags", "file://"+origin, ".")
	said := p.runAction(1, map[string]string{"source": ".", "base.sha": base, "head.sha": head})
	p.requireText(said, "::error file=bundle/manifests/widgets.crd.yaml,line=")
	p.requireText(said, "the clone has no version tag")
}

func TestGitHubAction(t *testing.T) {
	p := newPipeline(t)
	runWith := p.runAction

	const folder = "my $(catalog)"
	published := p.publish("1.2.0", "1.3.0", "1.3.1")
	p.propose(folder, "1.2.0", "1.3.0", "1.3.1", "2.0.0")
	p.requireText(runWith(1, map[string]string{"source": folder, "baseline": published}), "::error ")
	p.requireText(readFile(t, p.dir, "summary.md"), "networkId")
	p.requireText(readFile(t, p.dir, "outputs"), "exit-code=1\n")
	runWith(0, map[string]string{"source": folder, "baseline": published, "flags": "--olm=v0\n--no-cache\n"})
	p.requireText(runWith(2, map[string]string{"source": "./missing"}), "no such file")
}

// tektonStep returns the example's command, with some parameters given as pairs of name and value.
func (p *pipeline) tektonStep(params ...string) []string {
	var task struct {
		Spec struct {
			Params []struct{ Name, Default string }
			Steps  []core.Container
		}
	}
	check(p.T, yaml.Unmarshal([]byte(readFile(p.T, repository, "examples/tekton-task.yaml")), &task))
	for _, param := range task.Spec.Params {
		params = append(params, param.Name, param.Default)
	}
	for i := 0; i < len(params); i += 2 {
		params[i] = "$(params." + params[i] + ")"
	}
	command := slices.Concat(task.Spec.Steps[0].Command, task.Spec.Steps[0].Args)
	for i := range command {
		command[i] = strings.NewReplacer(params...).Replace(command[i])
	}
	return command
}

func TestTektonTaskOnAPullRequest(t *testing.T) {
	p := newPipeline(t)
	p.pullRequest()
	p.requireText(p.run(1, p.tektonStep("since", "main")...), "networkId")
	p.requireText(readFile(t, p.dir, "catalog-audit.md"), "on OpenShift 4.18 only")
	p.run(0, p.tektonStep("since", "main", "fail-on", "never")...)
}

func TestTektonTaskAfterGitClone(t *testing.T) {
	p := newPipeline(t)
	p.pullRequest()
	origin := p.dir
	fixture.Git(t, origin, "update-ref", "refs/pull/1/head", "topic")
	fixture.Git(t, origin, "switch", "main")
	fixture.Git(t, origin, "branch", "-D", "topic")
	p.dir = t.TempDir()
	// These are the commands of the git-clone task.
	for _, command := range []string{"init", "remote add origin file://" + origin, "fetch --depth=1 origin --update-head-ok --force refs/pull/1/head", "checkout -f FETCH_HEAD"} {
		fixture.Git(t, p.dir, strings.Fields(command)...)
	}
	p.requireText(p.run(1, p.tektonStep()...), "Since origin/main")
}

func TestTektonTask(t *testing.T) {
	p := newPipeline(t)
	command := p.tektonStep("catalog", "catalog", "baseline", p.publish("1.2.0", "1.3.0", "1.3.1"))
	p.propose("catalog", "1.2.0", "1.3.0", "1.3.1", "1.3.2")
	p.run(0, command...)
	p.propose("catalog", "1.2.0", "1.3.0", "1.3.1", "2.0.0")
	p.requireText(p.run(1, command...), "networkId")
	p.requireText(readFile(t, p.dir, "catalog-audit.xml"), "<failure")
}

// cronJob returns the example's command, and sets it to audit a catalog of these versions.
func (p *pipeline) cronJob(versions ...string) []string {
	_, document, _ := bytes.Cut([]byte(readFile(p.T, repository, "examples/cronjob.yaml")), []byte("\n---\n"))
	var job batch.CronJob
	check(p.T, yaml.UnmarshalStrict(document, &job))
	container := job.Spec.JobTemplate.Spec.Template.Spec.Containers[0]
	p.env = append(p.env, container.Env[0].Name+"="+p.publish(versions...))
	return container.Command
}

// loseImages makes the registry deny that it has these bundles.
func (p *pipeline) loseImages(versions ...string) {
	images := regexp.MustCompile(`sha256:\w+`).FindAllString(p.catalog(versions...)["catalog.yaml"], -1)
	p.registry.SetFaults(registry.Faults{Missing: images})
}

func TestCronJobFailsOnWhatItsFirstNightCouldNotRead(t *testing.T) {
	p := newPipeline(t)
	night := p.cronJob("1.2.0", "1.3.0", "1.3.1")
	p.loseImages("1.2.0", "1.3.0", "1.3.1")
	p.requireText(p.run(3, night...), "first night")
	p.loseImages("1.3.1")
	p.requireText(p.run(1, night...), "not kept as the baseline")

	// An image that is gone for good can be waived.
	const waiver = "version: 1\nwaivers: [{to: widgets.v1.3.1, reason: The image is lost.}]\n"
	check(t, os.WriteFile(filepath.Join(p.dir, ".catalog-audit.yaml"), []byte(waiver), 0o644))
	p.run(1, night...)
	p.requireText(readFile(t, p.dir, "last.json"), `"bundlesRead": 2`)
	p.run(0, night...)
}

func TestCronJobKeepsItsBaselineWhenAFailureHidesAnOutage(t *testing.T) {
	p := newPipeline(t)
	night := p.cronJob("1.3.1")
	p.run(0, night...)
	last := readFile(t, p.dir, "last.json")
	p.publish("1.3.0", "1.3.1", "2.0.0")
	p.loseImages("1.3.0")
	p.requireText(p.run(1, night...), "networkId")
	if readFile(t, p.dir, "last.json") != last {
		t.Error("a report with an unread bundle replaced the baseline")
	}
}

func TestCronJob(t *testing.T) {
	p := newPipeline(t)
	night := p.cronJob("1.2.0", "1.3.0")
	p.run(0, night...)
	p.run(0, night...)

	// A night on which the new bundle cannot be pulled leaves the baseline alone.
	last := readFile(t, p.dir, "last.json")
	p.publish("1.2.0", "1.3.0", "2.0.0")
	p.loseImages("2.0.0")
	p.run(3, night...)
	if readFile(t, p.dir, "last.json") != last {
		t.Error("an incomplete report replaced the baseline")
	}

	p.registry.SetFaults(registry.Faults{})
	p.requireText(p.run(1, night...), "networkId")
	p.registry.TakeCounts()
	p.run(0, night...)
	if pulled := p.registry.TakeCounts().Blobs; pulled > 0 {
		t.Errorf("pulled %d layers that the volume should hold", pulled)
	}
}
