package rule

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"

	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Hash covers the facts that make one finding differ from another, and none of
// its wording. Users keep IDs in waivers and baselines, so it must never change.
type Hash [sha256.Size]byte

// HashOf hashes a finding's facts.
func HashOf(f *result.Finding) Hash {
	buf := make([]byte, 0, 256)
	for _, fact := range []string{f.Rule, f.CRD, f.FromVersion, f.Version, f.Path, f.Keyword, string(f.Old), string(f.New)} {
		buf = append(binary.AppendUvarint(buf, uint64(len(fact))), fact...)
	}
	return sha256.Sum256(buf)
}

// ID is the finding's ID: twelve hexadecimal digits.
func (h Hash) ID() string { return hex.EncodeToString(h[:6]) }

// Fact encodes text as a finding's old or new value.
func Fact[T ~string](text T) json.RawMessage {
	data, _ := json.Marshal(text) // a string always encodes
	return data
}

// CompareFindings orders findings by CRD, version, path, rule and ID.
func CompareFindings(a, b *result.Finding) int {
	for _, by := range [...][2]string{
		{a.CRD, b.CRD}, {a.FromVersion, b.FromVersion}, {a.Version, b.Version}, {a.Path, b.Path}, {a.Rule, b.Rule},
	} {
		if by[0] != by[1] {
			return cmp.Compare(by[0], by[1])
		}
	}
	return cmp.Compare(a.ID, b.ID)
}
