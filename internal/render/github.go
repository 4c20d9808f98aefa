package render

import (
	"bufio"
	"fmt"
	"strconv"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/render/plaintext"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// GitHub shows no more annotations than this for a job.
const shownAnnotations = 50

// GitHub writes workflow commands, then the outcome as a plain line.
func GitHub(w *bufio.Writer, r *result.Report, style Style) error {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
	all := alerts(r, style)
	shown, _ := firstOf(filtered(all, func(a alert) bool { return style.All || !a.old }), style.limit(shownAnnotations))
	for _, a := range shown {
		level := string(a.severity)
		if a.severity == severityNote {
			level = "notice"
		}
		fmt.Fprintf(w, "::%s %s::%s\n", level, joined(",",
			when(a.at.File != "", "file="+property.Replace(plaintext.Line(strings.TrimPrefix(a.at.File, "./")))),
			when(a.at.Line > 0, "line="+strconv.Itoa(a.at.Line)),
			"title="+property.Replace(plaintext.Line(a.title))), data.Replace(a.text()))
	}
	if rest := len(all) - len(shown); rest > 0 {
		fmt.Fprintf(w, "Not shown: %s. --all shows %s.\n", counted(rest, "more annotation"), agree(rest, "it", "them"))
	}
	word, reason := outcomeWords(r)
	_, err := fmt.Fprintf(w, "%s: %s\n", word, plaintext.Line(reason))
	return err
}
