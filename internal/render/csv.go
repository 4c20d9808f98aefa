package render

import (
	"bufio"
	"encoding/csv"
	"strconv"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/render/plaintext"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// CSV writes a row for each edge, and for each group of OpenShift releases. The leading problems get rows too.
func CSV(w *bufio.Writer, r *result.Report, _ Style) error {
	rows := [][]string{{
		"package", "from", "to", "from_version", "to_version", "channels", "via",
		"verdict", "preflight", "apiserver", "olmv0", "fails", "waived", "harmless", "change", "was",
		"reasons", "breaking", "rules", "hazards", "error", "note", "likely", "installv0", "installv1", "hypothetical", "openshift",
		"chosen", "own", "inherited", "inherited_from", "standing", "warned",
	}}
	rows = append(rows, overall(r).problemRows(rows[0])...)
	for i := range r.Packages {
		v := viewEntry(r, &r.Packages[i])
		rows = append(rows, v.problemRows(rows[0])...)
		rules := func(findings []*result.Finding) string { return strings.Join(v.rulesOf(findings), " ") }
		for _, e := range v.edges {
			breaking := lists.Filter(e.meaning.Reasons, func(f *result.Finding) bool { return f.Impact == result.Breaking })
			own, inherited, standing := e.byOrigin(e.causes())
			releases := lists.Map(inherited, func(f *result.Finding) string { return e.origin(f).Release })
			row := lists.Map([]string{
				v.Name, e.From, e.To, v.bundle(e.From).Version, v.bundle(e.To).Version, strings.Join(e.Channels, " "), strings.Join(e.Via, " "),
				string(e.Verdict), string(e.Gates.Preflight), string(e.Gates.APIServer), string(e.Gates.OLMv0),
				strconv.FormatBool(e.Fails), strconv.FormatBool(e.Waived), strconv.FormatBool(e.Harmless), string(e.Change), string(e.Was),
				strconv.Itoa(len(e.meaning.Reasons)), strconv.Itoa(len(breaking)),
				rules(e.meaning.Reasons), rules(e.meaning.Hazards), e.Error,
				when(e.Assumed, e.Hop().Assumption()), strconv.FormatBool(e.Likely),
				string(e.Gates.InstallV0), string(e.Gates.InstallV1), strconv.FormatBool(e.Hypothetical), strings.Join(v.OpenShift, " "),
				strconv.FormatBool(v.isChosen(e, "")), rules(own), rules(inherited), strings.Join(v.inVersionOrder(releases), " "), rules(standing), string(e.Warned),
			}, plaintext.Cell)
			row[0] = plaintext.LogLine(row[0])
			rows = append(rows, row)
		}
	}
	return csv.NewWriter(w).WriteAll(rows)
}

// problemRows leave empty the columns that only an edge has.
func (v *packageView) problemRows(columns []string) [][]string {
	return lists.Map(v.leadingProblems(), func(p result.Problem) []string {
		cells := map[string]string{
			"package": v.Name, "channels": p.Channel, "verdict": when(p.Unchecked, string(result.Unknown)), "change": when(p.New, string(result.New)),
			"fails": strconv.FormatBool(p.Fails), "waived": strconv.FormatBool(p.Waived), "rules": p.Kind, "note": p.Message, "openshift": strings.Join(v.OpenShift, " "),
		}
		row := lists.Map(columns, func(column string) string { return plaintext.Cell(cells[column]) })
		row[0] = plaintext.LogLine(row[0])
		return row
	})
}
