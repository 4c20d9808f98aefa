package catalog

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"strconv"
)

// fingerprint hashes parts with their lengths, so that no two lists give the same input.
func fingerprint[T string | []byte](parts ...T) string {
	sum := sha256.New()
	for _, part := range parts {
		sum.Write(binary.AppendUvarint(nil, uint64(len(part))))
		sum.Write([]byte(part))
	}
	return hex.EncodeToString(sum.Sum(nil))
}

func (e Entry) fingerprint() string {
	return fingerprint(append([]string{e.Name, e.Replaces, e.SkipRange}, e.Skips...)...)
}

func (c Channel) fingerprint() string {
	parts := []string{c.Name, c.Deprecation}
	for _, e := range c.Entries {
		parts = append(parts, e.fingerprint())
	}
	return fingerprint(parts...)
}

func (b *Bundle) fingerprint() string {
	var relations []string
	for _, p := range b.Relations {
		relations = append(relations, p.Type, string(p.Value))
	}
	return fingerprint(b.Name, b.Version, b.Release, b.Image, fingerprint(b.Objects...), fingerprint(relations...),
		b.Deprecation, strconv.FormatBool(b.Prohibited), b.MaxOpenShift, b.Defect, b.Stamp())
}

func (p *Package) fingerprint() string {
	var channels, bundles []string
	for _, c := range p.Channels {
		channels = append(channels, c.fingerprint())
	}
	for _, b := range p.Bundles {
		bundles = append(bundles, b.Fingerprint)
	}
	var notices []string
	for _, n := range p.Notices {
		notices = append(notices, n.Kind, n.Message, n.File, strconv.Itoa(n.Line))
	}
	return fingerprint(fingerprint(notices...), p.Name, p.DefaultChannel, fingerprint(channels...), fingerprint(bundles...), p.Deprecation, fingerprint(p.Problems...))
}
