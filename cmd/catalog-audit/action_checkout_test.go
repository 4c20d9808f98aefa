package main

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/catalog-audit/catalog-audit/internal/testing/fixture"
)

// pullRequestInputs describes the pull request from main to the branch that is checked out.
func (p *pipeline) pullRequestInputs() map[string]string {
	return map[string]string{
		"source": ".", "flags": "--offline",
		"base.sha": fixture.Git(p, p.dir, "rev-parse", "main"), "head.sha": fixture.Git(p, p.dir, "rev-parse", "HEAD"),
	}
}

func TestGitHubActionRefusesACheckoutThatLacksThePullRequest(t *testing.T) {
	p := newPipeline(t)
	p.pullRequest()
	inputs, origin := p.pullRequestInputs(), p.dir
	fixture.Git(t, origin, "switch", "--detach", "main")
	fixture.Git(t, origin, "merge", "--no-ff", "--no-edit", "topic")
	fixture.Git(t, origin, "update-ref", "refs/pull/1/merge", "HEAD")
	p.dir, p.env = t.TempDir(), append(p.env, "GITHUB_EVENT_NAME=pull_request_target")
	fixture.Git(t, p.dir, "init")
	checkOut := func(ref string) {
		fixture.Git(t, p.dir, "fetch", "--depth=2", origin, ref)
		fixture.Git(t, p.dir, "switch", "--detach", "FETCH_HEAD")
	}

	checkOut("main")
	for _, since := range []string{inputs["base.sha"], "none", ""} {
		inputs["since"] = since
		p.requireText(p.runAction(2, inputs), "ref: refs/pull/NUMBER/merge")
	}
	p.requireText(readFile(t, p.dir, "outputs"), "exit-code=2\n")

	// A candidate in that checkout is the base's too. One that an earlier step has built is not.
	const published = "operators/widgets/1.2.0"
	p.requireText(p.runAction(2, map[string]string{"source": ".", "head.sha": inputs["head.sha"], "candidate": published, "flags": "--offline"}), "ref: refs/pull/NUMBER/merge")
	p.requireText(p.runAction(2, map[string]string{"source": ".", "head.sha": inputs["head.sha"], "flags": "--offline\n--candidate=" + published}), "ref: refs/pull/NUMBER/merge")
	built := filepath.Join(t.TempDir(), "bundle")
	check(t, os.CopyFS(built, os.DirFS(repository+"/testdata/bundles/widgets.v2.0.0")))
	p.requireText(p.runAction(1, map[string]string{"source": ".", "head.sha": inputs["head.sha"], "candidate": built, "flags": "--offline"}), "2.0.0")

	checkOut("refs/pull/1/merge")
	p.requireText(p.runAction(1, inputs), "::error file=operators/widgets/2.0.0/")
}

func TestGitHubActionShowsDubiousOwnership(t *testing.T) {
	p := newPipeline(t)
	p.pullRequest()
	inputs := p.pullRequestInputs()
	p.env = append(p.env, "GIT_TEST_ASSUME_DIFFERENT_OWNER=1", "GIT_CONFIG_NOSYSTEM=1")
	said := p.runAction(2, inputs)
	p.requireText(said, "dubious ownership")
	p.run(0, "sh", "-c", regexp.MustCompile(`git config --global .*`).FindString(said))
	p.requireText(p.runAction(1, inputs), "::error file=operators/widgets/2.0.0/")
}

func TestGitHubActionTakesNoBaselineFromThePullRequest(t *testing.T) {
	p := newPipeline(t)
	p.pullRequest()
	commit := func(name, text string) {
		check(t, os.WriteFile(filepath.Join(p.dir, name), []byte(text), 0o644))
		fixture.Commit(t, p.dir)
	}
	commit(".catalog-audit.yaml", "version: 1\ndefaults:\n  since: HEAD\n")
	p.requireText(p.runAction(1, p.pullRequestInputs()), "The change edits defaults.since")

	// The base's own config does choose, until the pull request replaces the report that it names.
	saveBaseline := func() {
		commit("last.json", p.run(0, "sh", "-c", "echo version: 1 | catalog-audit check . --offline --fail-on never --config /dev/stdin -o json 2>/dev/null"))
	}
	fixture.Git(t, p.dir, "clean", "--force")
	fixture.Git(t, p.dir, "switch", "main")
	commit(".catalog-audit.yaml", "version: 1\ndefaults:\n  baseline: 'last.json'\n")
	saveBaseline()
	fixture.Git(t, p.dir, "switch", "topic")
	fixture.Git(t, p.dir, "merge", "--no-edit", "--strategy-option=theirs", "main")
	p.requireText(p.runAction(3, p.pullRequestInputs()), "Against last.json") // which cannot judge a folder that is not rendered
	saveBaseline()
	p.requireText(p.runAction(1, p.pullRequestInputs()), "Since ")
}
