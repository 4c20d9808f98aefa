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

// CSV writes a row for each edge, and for each group of OpenShift releases.
func CSV(w *bufio.Writer, r *result.Report, _ Style) error {
	rows := [][]string{{
		"package", "from", "to", "from_version", "to_version", "channels", "via",
		"verdict", "preflight", "apiserver", "olmv0", "fails", "waived", "harmless", "change", "was",
		"reasons", "breaking", "rules", "hazards", "error", "note", "likely", "installv0", "installv1", "hypothetical", "openshift",
		"chosen", "own", "inherited", "inherited_from", "standing",
	}}
	for i := range r.Packages {
		v := viewEntry(r, &r.Packages[i])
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
				strconv.FormatBool(v.isChosen(e, "")), rules(own), rules(inherited), strings.Join(v.inVersionOrder(releases), " "), rules(standing),
			}, plaintext.Cell)
			row[0] = plaintext.LogLine(row[0])
			rows = append(rows, row)
		}
	}
	return csv.NewWriter(w).WriteAll(rows)
}
