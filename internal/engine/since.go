package engine

import "slices"

// untouched reports whether git shows that a package is as it was, in every run.
func (all runs) untouched(name string) (bool, error) {
	for _, r := range all {
		if r.options.Since == "" {
			return false, nil
		}
		if r.candidates[name] != nil {
			return false, r.baseline.catalog.CheckCheckout(name)
		}
		if untouched, err := r.baseline.catalog.Untouched(name); !untouched {
			return false, err
		}
	}
	return true, nil
}

// changedBeyond reports whether a package has changed that is not audited, and so cannot tell on which others that bears.
func (all runs) changedBeyond(selected map[string]runs) bool {
	first := all[0]
	return first.options.Since != "" && slices.ContainsFunc(slices.Concat(first.catalog.Around(), first.baseline.catalog.Around()), func(name string) bool {
		untouched, _ := all.untouched(name) // a sparse checkout need not hold it
		return selected[name] == nil && !untouched
	})
}
