package result

// Edit is advice for one package that was tried: with it the whole check was run again, on every target.
// Something that failed then passed, nothing new failed, and no installed bundle lost a route under either OLM.
type Edit struct {
	Package string `json:"package"`
	// File and Line are where the patch starts. They and Patch are empty if there is no file to edit, as in an image.
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	// Summary says in whole sentences what to change.
	Summary string `json:"summary"`
	// Patch is for git apply, run in the folder Root: the top of the files' git work tree, if they lie in one.
	Patch string `json:"patch,omitempty"`
	Root  string `json:"root,omitempty"`
	// Render lists the generated catalogs that must be rendered again once their templates are edited.
	Render []string `json:"render,omitempty"`
	// Mends names what no longer fails, each as a phrase such as "the upgrades from a and b to c". The phrase says so if the
	// edit takes those upgrades away. Remaining counts what still fails in the package.
	Mends     []string `json:"mends"`
	Remaining int      `json:"remaining,omitempty"`
	// Next is set if the edit is to a bundle that is yet to be published.
	Next *Suggestion `json:"next,omitempty"`
}

// Unmended is a package that fails, and for which no Edit was found that mends all of it.
type Unmended struct {
	Package string `json:"package"`
	// Trade, if set, says in whole sentences what would help some and harm others. It is never applied.
	Trade string   `json:"trade,omitempty"`
	Gains []string `json:"gains,omitempty"`
	Loses []string `json:"loses,omitempty"`
}

// Suggestion is the channel entry for a package's next bundle, if that ships what the channel's head does.
type Suggestion struct {
	// Entry is a name for that bundle, and Replaces the head.
	Entry    string `json:"entry"`
	Channel  string `json:"channel,omitempty"`
	Replaces string `json:"replaces,omitempty"`
	// SkipRange takes in the stranded bundles from which the upgrade passes, and Verdict is the worst of those upgrades.
	SkipRange string  `json:"skipRange,omitempty"`
	Verdict   Verdict `json:"verdict"`
}
