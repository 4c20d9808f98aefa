package report

import (
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// mostRemembered bounds the findings whose text is kept. Those that repeat lie close together, in the entries of one package.
const mostRemembered = 20_000

// unmarshal decodes a report. If that covers several OpenShift releases, a package has several entries, and
// most of the text is findings that those entries repeat. So each distinct finding is decoded only once.
func unmarshal(data []byte, r *result.Report) error {
	lenient := json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true), json.MatchCaseInsensitiveNames(true))
	known := map[string]*result.Finding{}
	finding := func(in *jsontext.Decoder, f *result.Finding) error {
		text, err := in.ReadValue()
		if err != nil {
			return err
		}
		if earlier := known[string(text)]; earlier != nil {
			*f = *earlier
			return nil
		}
		if len(known) >= mostRemembered {
			clear(known)
		}
		err = json.Unmarshal(text, f, lenient)
		known[string(text)] = new(*f)
		return err
	}
	entry := func(in *jsontext.Decoder, p *result.Package) error {
		type plain result.Package // so that this function is not called for it again
		err := json.UnmarshalDecode(in, (*plain)(p))
		// The lists grew by doubling, and the copies have no such room to spare.
		p.Edges, p.Findings = slices.Clone(p.Edges), slices.Clone(p.Findings)
		return err
	}
	return json.Unmarshal(data, r, lenient, json.WithUnmarshalers(json.JoinUnmarshalers(json.UnmarshalFromFunc(finding), json.UnmarshalFromFunc(entry))))
}
