package gate

// Engine says how the preflight (the CRD upgrade safety check) of one release of OLM v1 differs from that of the newest.
type Engine struct {
	// NoOneOfCheck means that the preflight has no check for oneOf, so it rejects any difference there as "unhandled".
	NoOneOfCheck bool
	// NoPatternCheck means the same of pattern and nullable.
	NoPatternCheck bool
	// SharedPaths means that the branches of allOf, anyOf, oneOf and not have their
	// node's path. The last schema at a path is the only one that is compared.
	SharedPaths bool
	// ItemsAttached means that a list's items are compared as part of the list,
	// so that any difference beneath a list is unhandled.
	ItemsAttached bool
	// NoEnumAdditions means that a new enum value fails.
	NoEnumAdditions bool
	// Unforgiving means that served versions fail for differences that the old CRD
	// had too, and that a CRD with no served version crashes the check.
	Unforgiving bool
	// Literal means that a description counts, that an empty list differs from an
	// absent one, and that a higher served version may lack no path of a lower.
	Literal bool
}

// ReadsDescriptions reports whether a description can matter outside a map's values.
func (e Engine) ReadsDescriptions() bool { return e.Literal || e.ItemsAttached }
