package render

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/render/jsonfmt"
	"github.com/catalog-audit/catalog-audit/internal/render/plaintext"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

type sarifLog struct {
	Schema  string     `json:"$schema"`
	Version string     `json:"version"`
	Runs    []sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool struct {
		Driver sarifDriver `json:"driver"`
	} `json:"tool"`
	Invocations []sarifInvocation `json:"invocations,omitempty"`
	Results     []sarifResult     `json:"results"`
}

type sarifInvocation struct {
	Successful    bool                `json:"executionSuccessful"`
	Notifications []sarifNotification `json:"toolConfigurationNotifications"`
}

type sarifNotification struct {
	Level   severity  `json:"level"`
	Message sarifText `json:"message"`
}

type sarifDriver struct {
	Name    string      `json:"name"`
	Version string      `json:"version,omitempty"`
	Rules   []sarifRule `json:"rules"`
}

type sarifRule struct {
	ID    string    `json:"id"`
	Short sarifText `json:"shortDescription"`
	Full  sarifText `json:"fullDescription,omitzero"`
	Help  sarifText `json:"help,omitzero"`
}

type sarifText struct {
	Text string `json:"text"`
}

type sarifResult struct {
	RuleID        string             `json:"ruleId"`
	RuleIndex     int                `json:"ruleIndex"`
	Level         severity           `json:"level"`
	Message       sarifText          `json:"message"`
	Locations     []sarifLocation    `json:"locations"`
	Fingerprints  map[string]string  `json:"partialFingerprints"`
	BaselineState string             `json:"baselineState,omitempty"`
	Suppressions  []sarifSuppression `json:"suppressions,omitempty"`
}

type sarifLocation struct {
	Physical struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region struct {
			StartLine int `json:"startLine"`
		} `json:"region"`
	} `json:"physicalLocation"`
	Logical [1]struct {
		Name string `json:"fullyQualifiedName"`
	} `json:"logicalLocations"`
}

type sarifSuppression struct {
	Kind          string `json:"kind"`
	Justification string `json:"justification"`
}

// SARIF writes the alerts for code scanning.
func SARIF(w *bufio.Writer, r *result.Report, style Style) error {
	run := sarifRun{Results: []sarifResult{}}
	driver := sarifDriver{Name: "catalog-audit", Version: r.Tool.Version, Rules: []sarifRule{}}
	index := map[string]int{}
	var notifications []sarifNotification
	for _, a := range alerts(r, style) {
		// A stale waiver is a fault of the configuration, and has no place in the catalog.
		if a.rule == alertWaiver {
			notifications = append(notifications, sarifNotification{a.severity, sarifMessage(a.text())})
			continue
		}
		if _, ok := index[a.rule]; !ok {
			index[a.rule] = len(driver.Rules)
			rule := alertRule(r, a.rule)
			driver.Rules = append(driver.Rules, sarifRule{
				ID: rule.ID, Short: sarifMessage(cmp.Or(rule.Meaning, rule.ID, "A finding.")), Full: sarifMessage(rule.Why), Help: sarifMessage(rule.Fix),
			})
		}
		run.Results = append(run.Results, a.sarif(index[a.rule], sourceURI(r)))
	}
	if len(notifications) > 0 {
		run.Invocations = []sarifInvocation{{true, notifications}}
	}
	run.Tool.Driver = driver
	compact, err := jsonfmt.Marshal(sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}})
	if err != nil {
		return err
	}
	_, err = w.Write(append(jsonfmt.Layout{Levels: 6}.Append(nil, compact), '\n'))
	return err
}

func (a alert) sarif(ruleIndex int, source string) sarifResult {
	var location sarifLocation
	location.Logical[0].Name = plaintext.Line(a.name)
	location.Physical.Artifact.URI, location.Physical.Region.StartLine = source, max(a.at.Line, 1)
	if a.at.File != "" {
		location.Physical.Artifact.URI = fileURI(a.at.File)
	}
	out := sarifResult{
		RuleID: a.rule, RuleIndex: ruleIndex, Level: a.severity, Message: sarifMessage(a.text()), Locations: []sarifLocation{location},
		Fingerprints: map[string]string{"catalogAudit/v1": fmt.Sprintf("%.12x", sha256.Sum256([]byte(location.Logical[0].Name)))},
		Suppressions: mapped(grouped(a.waivedFor, plaintext.Prose), func(same []string) sarifSuppression {
			return sarifSuppression{"external", plaintext.Prose(same[0])}
		}),
	}
	switch a.change {
	case result.New, result.Unchanged:
		out.BaselineState = string(a.change)
	case result.Fixed:
		out.BaselineState = "updated"
	}
	return out
}

var sarifPlaceholder = regexp.MustCompile(`\{\d+\}`)

// sarifMessage breaks up the links and placeholders that SARIF finds even in plain text.
func sarifMessage(text string) sarifText {
	return sarifText{sarifPlaceholder.ReplaceAllString(strings.ReplaceAll(text, "](", "] ("), "{$0}")}
}

var windowsDrive = regexp.MustCompile(`^[A-Za-z]:/`)

// sourceURI stands in for a file, as code scanning refuses a result that names none.
func sourceURI(r *result.Report) string {
	if r.Catalog.Kind == result.FromPair || r.Catalog.Kind == result.FromStdin {
		return string(r.Catalog.Kind)
	}
	return fileURI(strings.TrimPrefix(r.Catalog.Source, "docker://"))
}

// fileURI keeps a relative path relative, as code scanning resolves it against the repository.
func fileURI(file string) string {
	// A saved report has lost any bytes that are not UTF-8, and must give the same URI.
	u := url.URL{Path: path.Clean(string([]rune(file)))}
	if windowsDrive.MatchString(u.Path) {
		u.Path = "/" + u.Path
	}
	if path.IsAbs(u.Path) {
		u.Scheme = "file"
	}
	return u.String()
}
