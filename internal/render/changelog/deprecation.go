package changelog

import (
	"regexp"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
)

// findDeprecations notes the outermost fields whose description now calls them deprecated.
func (c *comparison) findDeprecations(from, to field) {
	if from.node == nil || from.node.Hash == to.node.Hash {
		return
	}
	if notice, is := deprecation(to); is && len(to.path) > 0 {
		// With no description before, the deprecation may be an old one.
		if _, was := deprecation(from); !was && from.description() != "" {
			if c.inVolume(to.path) {
				notice.effect, notice.successor = "Kubernetes has deprecated this type of volume.", ""
			}
			c.note(deprecated, to.path, strings.TrimSpace(notice.effect+" "+notice.successor))
		}
		return
	}
	a, b := from.element(), to.element()
	for _, member := range to.members() {
		c.findDeprecations(a.at(member.path[len(b.path):]), member)
	}
}

var (
	// label is a description's way of saying no more than "deprecated".
	label = regexp.MustCompile(`(?:^|[^-\w] |[(\[]|\w )((?:[*_(\[]*(?:Deprecated|DEPRECATED|DEPRECATION NOTICE)|[(\[]deprecated|^deprecated)\b[*_)\]]*[ :.,!*-]*)`)
	// statement captures what a sentence says is deprecated.
	statement = regexp.MustCompile(`(?i)(?:the )?([^\s]+)(?: (?:field|property|option|setting|flag|parameter|attribute|feature gate))? (?:is|are|was|has been|have been) (?:now |being )?\**deprecated\b`)
	bullet    = regexp.MustCompile(`(?:[.:] -| \*) \S`)
	inFavour  = regexp.MustCompile(`(?i)^(?:deprecated )?(in favou?r of (?:[^\s,]+|.+))(?:, .*)?$`)
	clauseEnd = regexp.MustCompile(`[.:,;(*-] ?$`)
	successor = regexp.MustCompile(`(?i)(?:^|[,;:-] |please |should |and )use\b|\b(?:instead|in favou?r|prefer|consider|(?:replaced|superseded) (?:by|with)|(?:moved|renamed|migrate) to)\b`)
	effect    = regexp.MustCompile(`(?i)\b(?:removed|ignored|no effect|no longer|not used|unused)\b`)
)

// notice holds the sentences of a deprecation, as Markdown, that say what
// happens to the field and what to use instead. The others mostly describe it.
type notice struct{ effect, successor string }

// deprecation reports whether a description deprecates its own field.
func deprecation(f field) (notice, bool) {
	if !strings.Contains(strings.ToLower(f.description()), "deprecat") {
		return notice{}, false
	}
	text := strings.Join(strings.Fields(f.description()), " ")
	start := len(text) + 1
	if m := label.FindStringSubmatchIndex(text); m != nil {
		start = m[3]
	}
	for _, m := range statement.FindAllStringSubmatchIndex(text, -1) {
		subject := strings.Trim(text[m[2]:m[3]], "`'\"*.")
		subject = subject[strings.LastIndex(subject, ".")+1:]
		// In "the oauth type is deprecated", a field called type is not.
		opens := m[0] == 0 || clauseEnd.MatchString(text[max(m[0]-2, 0):m[0]])
		if m[0] < start && (strings.EqualFold(subject, "this") || opens && strings.EqualFold(subject, f.name())) {
			start = m[0]
		}
	}
	// Amid a list of values, the label is about one of them.
	if start > len(text) || bullet.MatchString(text[:start]) && bullet.MatchString(text[start:]) {
		return notice{}, false
	}
	said, _, _ := strings.Cut(text[start:], "Deprecated:")
	return readNotice(said), true
}

// inVolume reports a field of a Kubernetes Volume, whose many types change
// with every release of Kubernetes in every CRD that embeds a pod.
func (c *comparison) inVolume(path schema.Path) bool {
	container := c.next.schema().At(parent(path))
	return container.Property("emptyDir") != nil && container.Property("hostPath") != nil && container.Property("cinder") != nil
}

func readNotice(text string) (n notice) {
	all := sentences(text)
	for i, s := range all[:min(len(all), 3)] {
		s = inFavour.ReplaceAllString(s, "Deprecated $1")
		switch {
		case successor.MatchString(s):
			n.successor = sentence(prose(capitalized(s)))
			return n
		case i == 0 && effect.MatchString(s):
			n.effect = sentence(prose(capitalized(s)))
		}
	}
	return n
}

var opener = regexp.MustCompile(`^(?:use|please|this|the|it|no|not|will|replaced|moved|consider|prefer|ignored|unused|to)\b`)

// capitalized leaves alone any first word that could be a field's name.
func capitalized(s string) string {
	if !opener.MatchString(s) {
		return s
	}
	return strings.ToUpper(s[:1]) + s[1:]
}
