// One upgrade in full: the panel of a package's page, or the whole page for a pair.

const PREFLIGHT_OFF = 'spec:\n  install:\n    preflight:\n      crdUpgradeSafety:\n        enforcement: None\n';

function edgePanel(pkg, edge) {
  const close = el('a.button', { id: 'close', href: link(), title: 'Close (Esc)' }, 'Close');
  if (!edge) return [el('header', el('h2', 'No such upgrade'), close), empty('This report has no upgrade between those bundles.')];
  return [
    el('header', el('div', el('small', pkg.name, state.sheet && `, under ${platformOf([pkg])}`), el('h2', hopLabel(pkg, edge))), close),
    el('div.padded', edgeDetails(pkg, edge)),
  ];
}

function pairPage(pkg) {
  const [edge] = pkg.edges;
  return el('div.pair',
    titleBar(`${edge.from} → ${edge.to}`, 'Two inputs, compared with no catalog'),
    outcome(),
    switchNotices(),
    el('div.card.padded', edgeDetails(pkg, edge)),
    closing());
}

function edgeDetails(pkg, edge) {
  const look = lookOf(edge);
  const fresh = new Set(edge.newFindings);
  const findings = findingsOf(pkg, edge);
  const items = causesOn(pkg, edge).map((finding) => ({ finding, fresh: fresh.has(finding.id), edge }));
  // The author of a version that is not out yet is told first what it changes.
  const split = bundleOf(pkg, edge.to).unpublished && items.some(({ finding }) => finding.inherited || finding.standing);
  const older = ({ finding }) => split && Boolean(finding.inherited || finding.standing);
  items.sort((a, b) => older(a) - older(b) || b.fresh - a.fresh);
  const partOf = (item) => split && (older(item) ? 'From earlier versions' : `What ${labelOf(pkg, edge.to)} changes`);
  return [
    el('p.verdict', badge(look), el('span.muted', edge.group.hypothetical ? 'By its CRDs alone' : meaningWords(look)), el('span', edgeTags(edge))),
    varies(pkg, edge) && standingLinks(pkg, edge),
    gateTiles(pkg, edge),
    edgeNotices(pkg, edge),
    edgeFacts(pkg, edge),
    items.length ? findingList(pkg, items, 'only', partOf) : look === 'accepted' && el('p.hint', limitWords()),
    listing('Standing hazards', 'These were already true of the source.',
      byCause(findings.filter(({ aside }) => aside).map((finding) => ({ finding }))), (cause) => findingCard(pkg, cause)),
    noteSection(pkg, findings),
  ];
}

// GATES has, for each gate, who enforces it, and its name beneath that heading.
const GATES = [
  ['preflight', 'OLM v1', 'The preflight'], ['installv1', 'OLM v1', 'The install'], ['apiserver', 'Kubernetes', 'The API server'],
  ['olmv0', 'Classic OLM', 'The CRD check'], ['installv0', 'Classic OLM', 'The install'],
];

// gateTiles has a column for each enforcer: its check of the CRDs, and beneath that of the rest.
function gateTiles(pkg, edge) {
  const tile = ([id, , title]) => {
    const counts = edge.group.counting.includes(id);
    return el(`div.gate.${counts ? edge.gates[id] : 'idle'}`, el('small', title), badge(edge.gates[id]),
      !counts && el('small', id === 'preflight' && pkg.preflightOff ? 'turned off' : 'not counted'));
  };
  const columns = Map.groupBy(GATES.filter(([id]) => edge.gates[id]), ([, enforcer]) => enforcer);
  return el('div.gates', [...columns].map(([enforcer, gates]) => el('div', el('h3', enforcer), gates.map(tile))));
}

function edgeNotices(pkg, edge) {
  const ends = [edge.from, edge.to].map((name) => bundleOf(pkg, name));
  const likely = edge.group.likely && findingsOf(pkg, edge).map((finding) => finding.likely).find(Boolean);
  return [
    edge.error && callout('unknown', 'Could not be checked:', edge.error),
    likely && callout('conditional', 'Likely to fail wherever the operator is in use:', `${likely}.`),
    edge.assumed && callout('conditional', 'This edge is assumed.', `${edge.to} declares no edge, so it was checked against the channel’s head. In replaces mode, such a bundle is never offered as an upgrade.`),
    edge.group.hypothetical && callout('plain', 'This upgrade is hypothetical.',
      `OLM v1 cannot install ${[edge.from, ends[0].obstacle].filter(Boolean).join(': ')}. So no cluster with OLM v1 takes it.`),
    ends.map((bundle) => [
      bundle.error && !edge.error?.includes(bundle.error) && callout('unknown', `${bundle.name} could not be read:`, bundle.error),
      bundle.deprecation && callout('plain', `${bundle.label} is deprecated.`, bundle.deprecation),
      bundle.maxOpenShiftVersion && callout('plain', `${bundle.label} has olm.maxOpenShiftVersion ${bundle.maxOpenShiftVersion}.`,
        'That stops no upgrade of the operator, but holds back a cluster that runs it.'),
      bundle.pruned && callout('plain', `${bundle.label} was pruned from the catalog.`, 'Clusters may still run it.'),
    ]),
    edge.switch && callout('plain', edge.switch.heading, edge.switch.words, edge.switch.tone === 'accepted' && codeBlock('In the ClusterExtension', PREFLIGHT_OFF)),
  ];
}

function edgeFacts(pkg, edge) {
  const channels = pkg.channels.filter(({ name }) => edge.channels.includes(name));
  const entry = channels.toSorted((a, b) => (b.name === shownChannel) - (a.name === shownChannel))
    .flatMap((channel) => channel.entries).find(({ bundle, file }) => bundle === edge.to && file);
  const named = (names) => (names.length > 4 ? el('span', { title: names.join(', ') }, plural(names.length, 'channel')) : names.join(', '));
  return facts([
    edge.assumed ? ['Assumed in', named(edge.channels)] : ['Offered by', edge.channels.length > 0 && [`${edge.via.join(', ')} in `, named(edge.channels)]],
    ['OLM', edge.chosenIn.length > 0 && ['Takes this upgrade by itself in ', named(edge.chosenIn)]],
    ['Entry', entry && el('code', entry.file, entry.line && `:${entry.line}`)],
    ['Route', channels.length > 0 && !report.cluster && state.view !== 'route'
      && el('a', { href: routeLink(labelOf(pkg, edge.from), edge.channels.includes(shownChannel) ? shownChannel : '') }, `From ${labelOf(pkg, edge.from)} to the head`)],
    ['Baseline', report.baseline && pkg.row.olm === report.olm && edge.change && (edge.was ? `Was ${edge.was}` : 'Did not have this upgrade')],
    ['Audit', edge.fails ? 'Fails on this upgrade' : edge.waived && 'Would count this upgrade, but for its waivers'],
    ['Warning', edge.warned && `Would fail the audit, but for --warn ${edge.warned}`],
    ['Waivers', edge.waivers.length > 0 && edge.waivers.map((i) => el('div', report.waivers[i]))],
  ]);
}
