package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
)

// referencePage is a page of the manual that the rules command writes: docs/rules.md or docs/problems.md.
type referencePage struct {
	// name is the argument that selects the page.
	name, title, intro string
	topics             []rule.Topic
	// endings holds the Markdown that follows a topic's entries, by the topic's title.
	endings map[string]string
}

func referencePages() []referencePage {
	return []referencePage{
		{"findings", "Rules", aboutFindings, rule.FindingTopics(), nil},
		{"problems", "Problems", aboutProblems, rule.ProblemTopics(), map[string]string{rule.InRepository: aboutStrayKeys}},
	}
}

// writeReference writes the pages in Markdown. With no page, it writes the one entry.
func writeReference(w io.Writer, pages []referencePage, entries []rule.Entry) error {
	var blocks []string
	if len(pages) == 0 {
		blocks = append(blocks, entryInMarkdown(entries[0]))
	}
	for _, page := range pages {
		blocks = append(blocks, "# "+page.title, page.intro, fmt.Sprintf("`%s rules ID` prints one entry, and `%[1]s rules %s -o markdown` writes this page.", program, page.name))
		for _, topic := range page.topics {
			blocks = append(blocks, "## "+topic.Title)
			for _, entry := range topic.Entries {
				blocks = append(blocks, entryInMarkdown(entry))
			}
			if ending := page.endings[topic.Title]; ending != "" {
				blocks = append(blocks, ending)
			}
		}
	}
	_, err := io.WriteString(w, strings.Join(blocks, "\n\n")+"\n")
	return err
}

func entryInMarkdown(entry rule.Entry) string {
	return fmt.Sprintf("### %s\n%s<br>**Why:** %s<br>**Fix:** %s", entry.ID, strings.TrimSpace(meaningOf(entry)+" "+entry.Effect), entry.Why, entry.Fix)
}

const aboutFindings = "A finding is one change or fault on an upgrade, and names one of these rules. Faults that belong to no single upgrade are [problems](problems.md)."

const aboutProblems = "A problem is a fault that belongs to no single upgrade. It is reported, and the audit goes on. If it keeps a run from passing, a\n" +
	"[waiver](config.md#waivers) can name its kind as `rule`. [image-unavailable](rules.md#image-unavailable) and [image-not-checked](rules.md#image-not-checked) can be problems too."

const aboutStrayKeys = "### Stray keys\n" +
	"The audit builds the graph as opm and the pipeline would, without the stray key, and names the key with its line.\n" +
	"A near miss differs from a known key in one or two letters, or in `_` and `-`. opm reads keys in any letter case, and the pipeline does not.\n" +
	"\n" +
	"| In | What counts as `unknown-key` |\n" +
	"|---|---|\n" +
	"| A channel's entry in a basic or substitutes template | Any unknown key |\n" +
	"| The rest of such a template, and an `olm.channel` of a catalog | A near miss, and `replaces`, `skips` or `skipRange` outside an entry. In a template, also a near miss of an item's `schema` |\n" +
	"| `ci.yaml` | A near miss of `updateGraph`, `fbc`, `enabled`, `catalog_mapping`, `template_name`, `type` or `catalog_names`, or one of them at the wrong level |\n" +
	"\n" +
	"If `metadata/dependencies.yaml` or `properties.yaml` does not parse, or a misspelt key or a wrong shape loses a requirement, the bundle's upgrades\n" +
	"are unknown. That holds only for a bundle with no `olm.bundle` in a catalog, since OLM goes by that object's properties."
