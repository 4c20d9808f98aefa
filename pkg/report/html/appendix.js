// What a package's page says around the channel: notices above, and lists below.

function packageNotices(pkg) {
  const named = (test) => pkg.bundles.filter(test).map(({ name }) => name);
  const candidates = named((bundle) => bundle.candidate);
  const unread = named((bundle) => bundle.error);
  return [
    pkg.deprecation && callout('plain', 'This package is deprecated.', pkg.deprecation),
    pkg.preflightOff && callout('plain', 'The preflight is off for this package.', 'Under OLM v1, only the API server decides its verdicts.'),
    candidates.length > 0 && callout('accent', 'Not published yet:', candidates.join(', ')),
    pkg.advice.map((advice) => callout('conditional', `The skipRange of ${advice.bundle} takes in sources that fail.`,
      advice.widest ? ['Narrow ', el('code', advice.skipRange), ' to ', el('code', advice.widest), '.']
        : ['No part of ', el('code', advice.skipRange), ' passes.'])),
    unread.length > 0 && callout('unknown', `${plural(unread.length, 'bundle')} could not be read.`, 'The causes are listed below.'),
  ];
}

// listing folds a list away under its title and size.
function listing(title, hint, items, draw, open = false) {
  return items.length > 0 && fold('listing', [el('h2', title), el('small', number(items.length))],
    () => [el('p.hint', hint), pagedList(items, draw)], open);
}

function routeSections(pkg, channel) {
  const line = (lead) => (item) => [
    el('b.version', labelOf(pkg, item.bundle)), channel.all && ` in ${item.channel}`,
    item.change === 'new' && tag('new', 'accent'), item.fails && tag('fails the audit', 'rejected'),
    el('span.reason', item.blockedBy ? [lead, hopLink(pkg, item.blockedBy)] : 'the channel offers no way forward'),
  ];
  const newestFirst = (items) => items.toReversed().sort((a, b) => (b.change === 'new') - (a.change === 'new'));
  return [
    listing('Stranded bundles', `Under OLM ${auditedOLM()}, no route leads from these to the head without a rejected upgrade.`,
      newestFirst(channel.stranded), line('blocked by '), true),
    listing('Detours', `OLM ${auditedOLM()} meets a rejected upgrade from these, but pinning versions gets around it. “catalog-audit path” prints the route.`,
      newestFirst(channel.detours), line('OLM stops at '), true),
  ];
}

function packageSections(pkg) {
  const place = (item) => el('small.block', [item.kind, item.channel && `channel ${item.channel}`, item.bundle].filter(Boolean).join(' · '));
  return [
    listing('Unreadable bundles', 'Upgrades from and to these could not be checked.', pkg.bundles.filter((bundle) => bundle.error),
      (bundle) => [el('b', bundle.name), el('small.block', bundle.error)], true),
    listing('Graph problems', 'Defects of the upgrade graph. The audit went on past them.', pkg.problems,
      (problem) => [problem.message, place(problem)], true),
    listing('Withdrawn upgrades', 'These failed in the baseline, and are no longer offered.', pkg.withdrawn, (hop) => hopLink(pkg, hop)),
    noteSection(pkg),
    listing('Bundles', 'Newest first. A pruned bundle is in the baseline only, but clusters may still run it.', pkg.bundles.toReversed(), bundleLine),
    listing('Dangling references', 'Names that the catalog does not hold, which is ordinary once it is pruned.', pkg.dangling,
      (reference) => [`${reference.via} ${reference.name}`, place(reference)]),
  ];
}

function noteSection(pkg) {
  const notes = groupBy(pkg.findings.filter((finding) => finding.note), (finding) => finding.rule);
  return listing('Notes', 'These change no verdict.', [...notes], ([id, findings]) => [
    el('code', id), el('small.block', report.rulesById.get(id)?.meaning),
    pagedList(findings, (finding) => findingCard(pkg, { finding, gates: {} }), 5),
  ]);
}

function bundleLine(bundle) {
  return [
    el('b', bundle.name),
    bundle.candidate && tag('candidate', 'accent'), bundle.pruned && tag('pruned'), bundle.deprecation && tag('deprecated'),
    [bundle.deprecation, bundle.image].map((text) => text && el('small.block', text)),
  ];
}
