// What a package's page says around the channel: notices above, and lists below.

function packageNotices(pkg) {
  return [
    acrossReleases(pkg, 'problems').filter((problem) => problem.unchecked).slice(0, 3).map((problem) => callout('unknown', 'A part of this package was not checked:', problem.message)),
    pkg.built && callout('plain', pkg.built.from === 'template' ? 'The graph is rendered from a template.' : 'The graph is built from bundle folders.',
      [pkg.built.mode, pkg.built.assumed && 'assumed, as no ci.yaml sets updateGraph', pkg.built.file].filter(Boolean).join(', ')),
    pkg.deprecation && callout('plain', 'This package is deprecated.', pkg.deprecation),
    pkg.preflightOff && callout('plain', 'The preflight is off for this package.', 'Under OLM v1, only the API server decides its verdicts.'),
  ];
}

// listing folds a list away under its title and size.
function listing(title, hint, items, draw, open = false) {
  return items.length > 0 && fold('listing', [el('h2', title), el('small', number(items.length))],
    () => [el('p.hint', hint), pagedList(items, draw)], open);
}

function packageSections(pkg) {
  const place = (item) => el('small.block', [item.kind, item.channel && `channel ${item.channel}`, item.bundle].filter(Boolean).join(' · '));
  return [
    listing('Graph problems', 'Defects of the upgrade graph. The audit went on past them.', acrossReleases(pkg, 'problems'),
      (problem) => [problem.message, problemTags(problem), place(problem)], true),
    noteSection(pkg, notesEverywhere(pkg)),
    listing('Bundles', 'Newest first. A pruned bundle is in the baseline only, but clusters may still run it.', pkg.bundles.toReversed(), bundleLine),
    listing('Dangling references', 'Names that the catalog does not hold, which is ordinary once it is pruned.', pkg.dangling,
      (reference) => [`${reference.via} ${reference.name}`, place(reference)]),
  ];
}

const problemTags = (problem) => [problem.where && tag(problem.where), problem.new && tag('new', 'accent'), problem.fails && tag('fails the audit', 'rejected'),
  problem.unchecked && tag('not checked', 'unknown'), problem.waived && tag('waived')];

// notesEverywhere gives, once each, the findings that are a note on every edge that has them.
function notesEverywhere(pkg) {
  return groupsOf([...new Set(pkg.edges.map((edge) => findingsOf(pkg, edge)))].flat(), ({ id }) => id)
    .filter((variants) => variants.every((finding) => finding.note)).map(([finding]) => finding);
}

function noteSection(pkg, all) {
  const notes = Map.groupBy(all.filter((finding) => finding.note), (finding) => finding.rule);
  return listing('Notes', 'These change no verdict.', [...notes], ([id, findings]) => [
    el('code', id), el('small.block', report.rulesById.get(id)?.meaning),
    pagedList(byCause(findings.map((finding) => ({ finding }))), (cause) => findingCard(pkg, cause), 5),
  ]);
}

function bundleLine(bundle) {
  return [
    el('b', bundle.name),
    bundle.candidate && tag('candidate', 'accent'), bundle.error && tag('unreadable', 'unknown'), bundle.pruned && tag('pruned'), bundle.deprecation && tag('deprecated'),
    bundle.maxOpenShiftVersion && tag(`up to OpenShift ${bundle.maxOpenShiftVersion}`, 'conditional', 'Its olm.maxOpenShiftVersion holds back a cluster that runs it'),
    [bundle.error, bundle.deprecation, bundle.image].map((text) => text && el('small.block', text)),
  ];
}
