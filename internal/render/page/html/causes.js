// Beside a channel's picture: why its upgrades fail, and who is stuck.

function channelCauses(pkg, channel) {
  const both = pkg.olm === 'both' || pkg.parts.some(({ olm }) => olm !== pkg.olm);
  const sections = content([
    causeSection(pkg, channel),
    blockedSection(pkg, channel, channel.stranded, 'stranded', 'Stranded bundles',
      `Under ${both ? 'each OLM, unless one is named' : olmName(pkg.olm)}, no route leads from these to the head without a rejected upgrade.`),
    blockedSection(pkg, channel, channel.detours, 'detours', 'Detours',
      `From these, ${both ? 'OLM' : olmName(pkg.olm)} meets a rejected upgrade that pinning versions gets around.`),
  ]);
  return sections.hasChildNodes() && el('div.side', sections);
}

// findingsOn gives each reason and hazard of some edges once for each cause that it is part of, with those edges.
// One that differs between them is shown as it stands where it does most.
function findingsOn(pkg, edges) {
  const items = new Map();
  for (const [findings, sharers] of Map.groupBy(edges, (edge) => findingsOf(pkg, edge))) {
    for (const finding of findings.filter(({ note }) => !note)) {
      const key = `${finding.cause} ${finding.id}`;
      if (!items.has(key)) items.set(key, { finding, sharers: [] });
      const item = items.get(key);
      if (finding.order <= item.finding.order) Object.assign(item, { finding, seenOn: sharers.at(-1) });
      item.sharers.push(sharers);
    }
  }
  return [...items.values()].sort((a, b) => a.finding.order - b.finding.order);
}

// causeSection has the gravest cause of each rule, so that one prolific rule hides no other.
function causeSection(pkg, channel) {
  const causes = byCause(findingsOn(pkg, channel.edges));
  const line = ([rule, [items, ...others]]) => [
    el('a.cause', opens(items[0].seenOn), causeSummary(pkg, items)),
    others.length > 0 && el('a.alike.resets', { href: link({ view: 'findings', find: rule }) }, `and ${number(others.length)} more of `, el('code', rule)),
  ];
  return causes.length > 0 && countedSection('causes', 'Causes', causes.length, 'The gravest first.',
    pagedList([...Map.groupBy(causes, ([{ finding }]) => finding.rule)], line, isStacked() ? 3 : 5));
}

// blockedSection groups bundles by the version that they cannot get to: new ones first, then the latest.
function blockedSection(pkg, channel, items, id, title, hint) {
  const groups = groupsOf(items.toReversed(), (item) => JSON.stringify([item.channel, item.blockedBy?.to, item.change, item.fails, item.newlyDetected, item.where]));
  groups.sort(([a], [b]) => (b.change === 'new') - (a.change === 'new'));
  const tags = (item) => [
    channel.all && tag(item.channel), item.where && tag(item.where), item.change === 'new' && tag('new', 'accent'), item.fails && tag('fails the audit', 'rejected'),
    item.newlyDetected && tag(...NEWLY_DETECTED),
  ];
  const behind = (same, ...after) => [
    bundleNames(pkg, same.map(({ bundle }) => bundle), (label) => el('a', { href: routeLink(label, same[0].channel), title: 'Show its route' }, label)),
    el('div.reason', same[0].blockedBy ? ['blocked by ', hopLink(same[0].sheet, same[0].blockedBy, undefined, pkg.parts.length > 1 && { sheet: String(same[0].sheet.row.sheet) })] : 'no upgrade leads on to the head', after),
  ];
  const line = (group) => {
    const blockers = groupsOf(group, ({ blockedBy }) => blockedBy?.from);
    if (blockers.length === 1) return behind(group, tags(group[0]));
    return fold('blockers', el('span',
      el('b.version', extent(pkg, group.map(({ bundle }) => bundle))),
      el('span.reason.block', `cannot get into ${labelOf(pkg, group[0].blockedBy.to)}, by any of ${plural(blockers.length, 'upgrade')}`, tags(group[0]))),
    () => pagedList(blockers, (same) => behind(same), 8));
  };
  return items.length > 0 && countedSection(id, title, new Set(items.map(({ bundle }) => bundle)).size, hint, pagedList(groups, line, isStacked() ? 2 : 5));
}

const countedSection = (id, title, count, hint, body) => el('section', { id }, el('h2', title, ' ', el('small', number(count))), el('p.hint', hint), body);
const labelsOf = (pkg, names) => inVersionOrder(pkg, names).map((name) => labelOf(pkg, name));

function extent(pkg, names) {
  const labels = labelsOf(pkg, names);
  return `${plural(labels.length, 'bundle')}, ${labels[0]} to ${labels.at(-1)}`;
}

// bundleNames lists a few bundles, and folds a longer list under its first and last.
function bundleNames(pkg, names, draw) {
  const all = () => separated(labelsOf(pkg, names).map(draw), ', ');
  return names.length <= 3 ? el('div.version', all()) : fold('version', extent(pkg, names), () => el('small', all()));
}
