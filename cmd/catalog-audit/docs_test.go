package main

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// eachPage runs a test for every page of the manual, in a folder that holds testdata.
func eachPage(t *testing.T, test func(p *pipeline, path, text string)) {
	pages, _ := filepath.Glob(repository + "/docs/*.md")
	for _, path := range append(pages, repository+"/README.md", repository+"/CHANGELOG.md", repository+"/CONTRIBUTING.md") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			p := &pipeline{T: t, dir: t.TempDir(), env: append(isolated(t.TempDir()), "COLUMNS=100")}
			p.env = append(p.env, "GIT_AUTHOR_NAME=test", "GIT_COMMITTER_NAME=test", "EMAIL=test@example.com")
			check(t, os.CopyFS(filepath.Join(p.dir, "testdata"), os.DirFS(repository+"/testdata")))
			test(p, path, readFile(t, path))
		})
	}
}

func fenced(language, text string) (blocks []string) {
	for _, match := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```$").FindAllStringSubmatch(text, -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

// TestDocsShowRealOutput runs each command of a console block, and compares what
// follows it. A line of three dots stands for any lines.
func TestDocsShowRealOutput(t *testing.T) {
	eachPage(t, func(p *pipeline, _, text string) {
		for _, block := range fenced("console", text) {
			if _, err := exec.LookPath("git"); err != nil && strings.Contains(block, "git ") {
				continue
			}
			for _, turn := range strings.Split("\n"+strings.ReplaceAll(block, "\\\n", ""), "\n$ ")[1:] {
				command, shown, _ := strings.Cut(turn, "\n")
				cmd := exec.CommandContext(p.Context(), "sh", "-c", command)
				cmd.Dir, cmd.Env = p.dir, append(os.Environ(), p.env...)
				out, err := cmd.CombinedOutput()
				if code := exitCode(err); code == 2 || code > 3 || !matchesShown(strings.TrimSpace(string(out))+"\n", strings.TrimSpace(shown)+"\n") {
					p.Errorf("%s: %v\nprints:\n%s\nbut the page shows:\n%s", command, err, out, shown)
				}
			}
		}
	})
}

func matchesShown(output, shown string) bool {
	pattern := ""
	for line := range strings.Lines(shown) {
		if line == "...\n" {
			pattern += `(.*\n)*`
		} else {
			pattern += regexp.QuoteMeta(line)
		}
	}
	return regexp.MustCompile(`^` + pattern + `$`).MatchString(output)
}

// TestDocsNameRealFlags covers the commands that need a registry or the reader's own files.
func TestDocsNameRealFlags(t *testing.T) {
	eachPage(t, func(p *pipeline, _, text string) {
		for _, block := range fenced("(?:sh)?", text) {
			for _, line := range regexp.MustCompile(`(?m)^catalog-audit [^#>|\n]*`).FindAllString(strings.ReplaceAll(block, "\\\n", ""), -1) {
				p.run(0, append(strings.Fields(line), "--help")...)
			}
		}
	})
}

func TestDocsConfigsLoad(t *testing.T) {
	eachPage(t, func(p *pipeline, _, text string) {
		for _, block := range fenced("yaml", text) {
			if regexp.MustCompile(`(?m)^version: 1$`).MatchString(block) {
				check(p.T, os.WriteFile(filepath.Join(p.dir, ".catalog-audit.yaml"), []byte(block), 0o644))
				p.run(0, "catalog-audit", "cache", "info")
			}
		}
	})
}

func TestDocsLinksResolve(t *testing.T) {
	eachPage(t, func(p *pipeline, path, text string) {
		for _, link := range regexp.MustCompile(`\]\(([^:#)\s]*)(?:#([^)]*))?\)`).FindAllStringSubmatch(text, -1) {
			file, anchor := filepath.Join(filepath.Dir(path), cmp.Or(link[1], filepath.Base(path))), link[2]
			if _, err := os.Stat(file); err != nil {
				p.Error(err)
			} else if anchor != "" && !slices.Contains(anchors(readFile(p.T, file)), anchor) {
				p.Errorf("%s has no heading for #%s", file, anchor)
			}
		}
	})
}

// anchors lists the names by which GitHub links to the headings of a page.
func anchors(page string) (names []string) {
	dropped := regexp.MustCompile(`[^\w -]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)$`).FindAllStringSubmatch(page, -1) {
		names = append(names, strings.ReplaceAll(dropped.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return names
}

func TestReferencePagesAreCurrent(t *testing.T) {
	for name, page := range map[string]string{"findings": "docs/rules.md", "problems": "docs/problems.md"} {
		if p := (&pipeline{T: t}); p.run(0, "catalog-audit", "rules", name, "-o", "markdown") != readFile(t, repository, page) {
			t.Errorf("run: go run ./cmd/catalog-audit rules %s -o markdown=%s", name, page)
		}
	}
}

func TestEveryHelpHasExamples(t *testing.T) {
	p := &pipeline{T: t}
	commands := [][]string{{}}
	for i := 0; i < len(commands); i++ {
		help := p.run(0, append(append([]string{"catalog-audit"}, commands[i]...), "--help")...)
		p.requireText(help, "Examples:\n")
		_, listed, _ := strings.Cut(help, "Available Commands:\n")
		listed, _, _ = strings.Cut(listed, "\n\n")
		for line := range strings.Lines(listed) {
			commands = append(commands, append(commands[i][:len(commands[i]):len(commands[i])], strings.Fields(line)[0]))
		}
	}
	if len(commands) < 10 {
		t.Errorf("found only %v", commands)
	}
}
