package machine

import (
	"bufio"
	"encoding/csv"
	"strconv"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/render"
	"github.com/catalog-audit/catalog-audit/internal/render/plaintext"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/internal/render/view"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// CSV writes a row for each edge, and for each group of OpenShift releases. The leading problems get rows too.
func CSV(w *bufio.Writer, r *result.Report, _ render.Style) error {
	rows := [][]string{{
		"package", "from", "to", "from_version", "to_version", "channels", "via",
		"verdict", "preflight", "apiserver", "olmv0", "fails", "waived", "harmless", "change", "was",
		"reasons", "breaking", "rules", "hazards", "error", "note", "likely", "installv0", "installv1", "hypothetical", "openshift",
		"chosen", "own", "inherited", "inherited_from", "standing", "warned",
	}}
	rows = append(rows, problemRows(view.Overall(r), rows[0])...)
	for i := range r.Packages {
		v := view.Entry(r, &r.Packages[i])
		rows = append(rows, problemRows(v, rows[0])...)
		rules := func(findings []*result.Finding) string { return strings.Join(v.RulesOf(findings), " ") }
		for _, e := range v.Upgrades {
			breaking := lists.Filter(e.Meaning.Reasons, func(f *result.Finding) bool { return f.Impact == result.Breaking })
			own, inherited, standing := e.ByOrigin(e.Causes())
			releases := lists.Map(inherited, func(f *result.Finding) string { return e.OriginOf(f).Release })
			row := lists.Map([]string{
				v.Name, e.From, e.To, v.BundleNamed(e.From).Version, v.BundleNamed(e.To).Version, strings.Join(e.Channels, " "), strings.Join(e.Via, " "),
				string(e.Verdict), string(e.Gates.Preflight), string(e.Gates.APIServer), string(e.Gates.OLMv0),
				strconv.FormatBool(e.Fails), strconv.FormatBool(e.Waived), strconv.FormatBool(e.Harmless), string(e.Change), string(e.Was),
				strconv.Itoa(len(e.Meaning.Reasons)), strconv.Itoa(len(breaking)),
				rules(e.Meaning.Reasons), rules(e.Meaning.Hazards), e.Error,
				say.If(e.Assumed, e.Hop().Assumption()), strconv.FormatBool(e.Likely),
				string(e.Gates.InstallV0), string(e.Gates.InstallV1), strconv.FormatBool(e.Hypothetical), strings.Join(v.OpenShift, " "),
				strconv.FormatBool(v.IsChosen(e, "")), rules(own), rules(inherited), strings.Join(v.InVersionOrder(releases), " "), rules(standing), string(e.Warned),
			}, plaintext.Cell)
			row[0] = plaintext.LogLine(row[0])
			rows = append(rows, row)
		}
	}
	return csv.NewWriter(w).WriteAll(rows)
}

// problemRows leave empty the columns that only an edge has.
func problemRows(v *view.Package, columns []string) [][]string {
	return lists.Map(v.LeadingProblems(), func(p result.Problem) []string {
		cells := map[string]string{
			"package": v.Name, "channels": p.Channel, "verdict": say.If(p.Unchecked, string(result.Unknown)), "change": say.If(p.New, string(result.New)),
			"fails": strconv.FormatBool(p.Fails), "waived": strconv.FormatBool(p.Waived), "rules": p.Kind, "note": p.Message, "openshift": strings.Join(v.OpenShift, " "),
		}
		row := lists.Map(columns, func(column string) string { return plaintext.Cell(cells[column]) })
		row[0] = plaintext.LogLine(row[0])
		return row
	})
}
