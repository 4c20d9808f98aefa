// One upgrade in full: the panel of a package's page, or the whole page for a pair.

const PREFLIGHT_OFF = 'spec:\n  install:\n    preflight:\n      crdUpgradeSafety:\n        enforcement: None\n';

function edgePanel(pkg, edge) {
  const close = el('a.button', { id: 'close', href: link(), title: 'Close (Esc)' }, 'Close');
  if (!edge) return [el('header', el('h2', 'No such upgrade'), close), empty('This report has no upgrade between those bundles.')];
  return [
    el('header', el('div', el('small', pkg.name), el('h2', hopLabel(pkg, edge))), close),
    el('div.padded', edgeDetails(pkg, edge)),
  ];
}

function pairPage(pkg) {
  const [edge] = pkg.edges;
  return el('div.pair',
    el('div.title', el('h1', `${edge.from} → ${edge.to}`), el('p', 'Two inputs, compared with no catalog')),
    outcome(),
    el('div.filters', releasePicker(), olmPicker()), otherOLMNotice(),
    el('div.card.padded', edgeDetails(pkg, edge)),
    el('div.appendix', waiverList(), provenance()));
}

function edgeDetails(pkg, edge) {
  const look = lookOf(edge);
  const fresh = new Set(findingsOf(pkg, edge.newFindings));
  const findings = findingsOf(pkg, edge.findings);
  const items = findings.filter((finding) => !roleOf(finding).note).map((finding) => ({ finding, fresh: fresh.has(finding) }));
  return [
    el('p.verdict', badge(look), el('span.muted', isHypothetical(edge.group) ? 'By its CRDs alone' : meaningWords(look)), el('span', edgeTags(edge))),
    edgeReleases(pkg, edge),
    gateTiles(edge),
    edgeNotices(pkg, edge),
    edgeFacts(pkg, edge),
    items.length ? findingList(pkg, items, 'only') : look === 'accepted' && el('p.hint', limitWords()),
    noteSection(pkg, findings),
  ];
}

function gateTiles(edge) {
  const { counting, switchedOff = [] } = meaningOf(edge.group);
  return el('div.gates', report.gates.filter(({ id }) => edge.gates[id]).map(({ id, title, who }) => {
    const counts = counting.includes(id);
    return el(`div.gate.${counts ? edge.gates[id] : 'idle'}`, { title: who },
      el('small', title), badge(edge.gates[id]), !counts && el('small', switchedOff.includes(id) ? 'turned off' : 'not counted'));
  }));
}

const declaresNoEdge = (bundle) => `${bundle} declares no edge, so it was checked against the channel’s head. In replaces mode, such a bundle is never offered as an upgrade.`;

function edgeNotices(pkg, edge) {
  const ends = [edge.from, edge.to].map((name) => bundleOf(pkg, name));
  const likely = meaningOf(edge.group).likely && findingsOf(pkg, edge.findings).map((finding) => roleOf(finding).likely).find(Boolean);
  return [
    edge.error && callout('unknown', 'Could not be checked:', edge.error),
    likely && callout('conditional', 'Likely to fail wherever the operator is in use:', `${likely}.`),
    edge.assumed && callout('conditional', 'This edge is assumed.', declaresNoEdge(edge.to)),
    isHypothetical(edge.group) && callout('plain', 'This upgrade is hypothetical.',
      `OLM v1 cannot install ${[edge.from, ends[0].obstacle].filter(Boolean).join(': ')}. So no cluster with OLM v1 takes it.`),
    ends.map((bundle) => [
      bundle.error && !edge.error?.includes(bundle.error) && callout('unknown', `${bundle.name} could not be read:`, bundle.error),
      bundle.deprecation && callout('plain', `${bundle.label} is deprecated.`, bundle.deprecation),
      bundle.maxOpenShiftVersion && callout('plain', `${bundle.label} has olm.maxOpenShiftVersion ${bundle.maxOpenShiftVersion}.`,
        'That stops no upgrade of the operator, but holds back a cluster that runs it.'),
      bundle.pruned && callout('plain', `${bundle.label} was pruned from the catalog.`, 'Clusters may still run it.'),
    ]),
    lookOf(edge) === 'harmless' && !isHypothetical(edge.group) && callout('plain', 'Every change that the preflight objects to is proven harmless.',
      'To let this upgrade through, turn the preflight off for it, and on again afterwards.', codeBlock('In the ClusterExtension', PREFLIGHT_OFF)),
  ];
}

function edgeFacts(pkg, edge) {
  const channels = pkg.channels.filter(({ name }) => edge.channels.includes(name));
  const chosenIn = channels.filter(({ entries }) => entries.some((entry) => entry.bundle === edge.from && [entry.next, entry.nextV1].includes(edge.to)));
  const entries = channels.flatMap((channel) => channel.entries.filter((entry) => entry.bundle === edge.to && entry.file));
  const place = ([file, sharers]) => el('code.block', file, sharers[0].line && `:${[...new Set(sharers.map(({ line }) => line))].join(', ')}`);
  const named = (names) => (names.length > 4 ? el('span', { title: names.join(', ') }, plural(names.length, 'channel')) : names.join(', '));
  const audit = chosenOLM() === auditedOLM() ? 'Audit' : `Audit (${auditedName()})`;
  return facts([
    edge.assumed ? ['Assumed in', named(edge.channels)] : ['Offered by', edge.channels.length > 0 && [`${edge.via.join(', ')} in `, named(edge.channels)]],
    [auditedOLM() === 'both' ? 'OLM' : auditedName(), chosenIn.length > 0 && ['Takes this upgrade by itself in ', named(chosenIn.map(({ name }) => name))]],
    ['Entry', entries.length > 0 && [...groupBy(entries, (entry) => entry.file)].map(place)],
    ['Baseline', edge.change && (edge.was ? `Was ${edge.was}` : 'Did not have this upgrade')],
    [audit, edge.fails ? 'Fails on this upgrade' : edge.waived && 'Would count this upgrade, but for its waivers'],
    ['Waivers', edge.waivers.length > 0 && edge.waivers.map((i) => report.waivers[i] && el('div', waiverLine(report.waivers[i])))],
  ]);
}
