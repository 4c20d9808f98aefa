package witness_test

import (
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/json"

	"github.com/catalog-audit/catalog-audit/internal/base/memo"
	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
	"github.com/catalog-audit/catalog-audit/internal/proof/impact"
	"github.com/catalog-audit/catalog-audit/internal/proof/witness"
	"github.com/catalog-audit/catalog-audit/internal/testing/plainserver"
)

type object = map[string]any

// referee checks witnesses against whole schemas.
type referee struct {
	servers memo.Table[serverKey, *plainserver.Server]
}

type serverKey struct {
	shape       schema.Digest
	keepUnknown bool
}

func (r *referee) server(def *crd.CRD, version string) *plainserver.Server {
	return r.servers.Get(serverKey{def.Version(version).Schema.Shape, def.Head().Spec.PreserveUnknownFields}, func() *plainserver.Server {
		server, _ := plainserver.New(def, version) // nil fails the witness
		return server
	})
}

func (r *referee) confirm(c impact.Case, w *witness.Witness) error {
	before, after := r.server(c.Old, c.OldVersion), r.server(c.New, c.NewVersion)
	var sent, update object
	if err := json.Unmarshal(w.Object, &sent); err != nil || before == nil || after == nil {
		return fmt.Errorf("no object, or a schema that the server cannot load: %w", err)
	}
	if spec := c.Old.Head().Spec; sent["apiVersion"] != spec.Group+"/"+c.OldVersion || sent["kind"] != spec.Names.Kind || sent["metadata"] == nil {
		return fmt.Errorf("%s is incomplete", w.Object)
	}
	stored, refusals := before.Write(sent, nil)
	if len(refusals) > 0 || !contains(stored, sent) {
		return fmt.Errorf("the old CRD stores %s as %v, with refusals %q", w.Object, stored, refusals)
	}
	storedAfter, refusals := after.Write(readdress(sent, c), nil)
	if json.Unmarshal(w.Update, &update) == nil {
		if _, refusals := before.Write(update, stored); len(refusals) > 0 {
			return fmt.Errorf("the old CRD refuses the update %s: %q", w.Update, refusals)
		}
		_, refusals = after.Write(readdress(update, c), storedAfter)
	}
	var holds bool
	switch w.Outcome {
	case impact.Refused:
		holds = slices.ContainsFunc(refusals, func(refusal string) bool { return strings.HasPrefix(evened(w.Error), evened(refusal)) })
	case impact.Pruned:
		holds = len(refusals) == 0 && !contains(storedAfter, readdress(sent, c))
	case impact.Defaulted:
		holds = len(refusals) == 0 && !reflect.DeepEqual(storedAfter, readdress(stored, c))
	}
	if !holds {
		return fmt.Errorf("%s is said to be %s (%s), but is stored as %v, with refusals %q", w.Object, w.Outcome, w.Error, storedAfter, refusals)
	}
	return nil
}

// statusPrefix is left out inside an error from the status subresource.
var statusPrefix = regexp.MustCompile(`<nil>: |\bstatus(\.|: )?`)

func evened(refusal string) string { return statusPrefix.ReplaceAllString(refusal, "") }

func readdress(o object, c impact.Case) object {
	o = maps.Clone(o)
	o["apiVersion"], o["kind"] = c.New.Head().Spec.Group+"/"+c.NewVersion, c.New.Head().Spec.Names.Kind
	return o
}

// contains reports that nothing of part is missing from whole. A default may replace null.
func contains(whole, part any) bool {
	switch part := part.(type) {
	case object:
		whole, ok := whole.(object)
		for name, value := range part {
			kept, has := whole[name]
			ok = ok && has && contains(kept, value)
		}
		return ok
	case []any:
		whole, ok := whole.([]any)
		return ok && slices.EqualFunc(whole, part, contains)
	}
	return part == nil || whole == part
}
