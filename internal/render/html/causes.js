// Beside a channel's picture: why its upgrades fail, and who is stuck.

function channelCauses(pkg, channel) {
  const olm = auditedOLM() === 'both' ? 'each OLM, unless one is named' : auditedName();
  const sections = content([
    rejectionSection(pkg, channel),
    unreadableSection(pkg),
    blockedSection(pkg, channel, channel.stranded, 'Stranded bundles', `Under ${olm}, no route leads from these to the head without a rejected upgrade.`),
    blockedSection(pkg, channel, channel.detours, 'Detours',
      `From these, ${auditedOLM() === 'both' ? 'OLM' : olm} meets a rejected upgrade that pinning versions gets around. “catalog-audit path” prints the route.`),
  ]);
  return sections.hasChildNodes() && el('div.side', sections);
}

// findingsOn gives each reason and hazard of some edges once, with how many of them have it.
// One that differs between the edges is shown as it stands where it does most.
function findingsOn(pkg, edges) {
  const items = new Map();
  for (const [set, sharers] of groupBy(edges, (edge) => edge.findings)) {
    for (const finding of findingsOf(pkg, set).filter((one) => !roleOf(one).note)) {
      if (!items.has(finding.id)) items.set(finding.id, { finding, count: 0, first: sharers[0] });
      const item = items.get(finding.id);
      if (reasonRank(finding) < reasonRank(item.finding)) Object.assign(item, { finding, first: sharers[0] });
      item.count += sharers.length;
    }
  }
  return [...items.values()].sort((a, b) => b.count - a.count);
}

function rejectionSection(pkg, channel) {
  const rejected = channel.edges.filter((edge) => verdictOf(edge.group) === 'rejected');
  const reasons = findingsOn(pkg, rejected).filter(({ finding }) => roleOf(finding).reason === 'rejected');
  const byRule = groupBy(reasons, (item) => item.finding.rule);
  const example = (id) => {
    const [first, ...others] = byRule.get(id) ?? [];
    return first && [
      el('span.clamped', first.finding.path ? breakable(first.finding.path) : first.finding.crd, ': ', first.finding.message),
      others.length > 0 && `and ${plural(others.length, 'more finding')}`,
    ];
  };
  const counts = tally(rejected.flatMap((edge) => rejectingRules(edge.group)));
  return ruleRanking('Why upgrades are rejected', counts, example, { view: 'findings', at: '' }, 5);
}

function unreadableSection(pkg) {
  const unread = pkg.bundles.filter((bundle) => bundle.error);
  const pattern = (bundle) => bundle.error.replaceAll(bundle.image ?? '', '').replaceAll(bundle.name, '');
  return unread.length > 0 && countedSection('Unreadable bundles', unread.length, 'Upgrades from and to these could not be checked.',
    pagedList([...groupBy(unread, pattern).values()], (bundles) => [
      bundleNames(pkg, bundles.map(({ name }) => name)), el('small.block', bundles[0].error),
    ], 5));
}

// blockedSection groups bundles by the release that they cannot get to: new ones first, then the latest.
function blockedSection(pkg, channel, items, title, hint) {
  const groups = [...groupBy(items.toReversed(), (item) => JSON.stringify([item.channel, item.blockedBy?.to, item.change, item.fails, item.newlyDetected, item.where])).values()];
  groups.sort(([a], [b]) => (b.change === 'new') - (a.change === 'new'));
  const line = (group) => {
    const [item] = group;
    const others = new Set(group.map(({ blockedBy }) => blockedBy?.from)).size - 1;
    return [
      bundleNames(pkg, group.map(({ bundle }) => bundle)),
      el('div.reason', item.blockedBy ? ['blocked by ', hopLink(pkg, item.blockedBy)] : 'no upgrade leads on to the head',
        others > 0 && ` and ${number(others)} more to that release`,
        channel.all && tag(item.channel), item.where && tag(item.where), item.change === 'new' && tag('new', 'accent'), item.fails && tag('fails the audit', 'rejected'),
        item.newlyDetected && tag('newly detected', 'plain', 'The release that saved the baseline did not look for this, so it does not fail the audit')),
    ];
  };
  return items.length > 0 && countedSection(title, new Set(items.map(({ bundle }) => bundle)).size, hint, pagedList(groups, line, 5));
}

function countedSection(title, count, hint, body) {
  return section([title, ' ', el('small', number(count))], el('p.hint', hint), body);
}

// bundleNames lists a few bundles, and folds a longer list under its first and last.
function bundleNames(pkg, names) {
  const labels = inVersionOrder(pkg, names).map((name) => labelOf(pkg, name));
  if (labels.length <= 3) return el('div.version', labels.join(', '));
  return fold('version', `${plural(labels.length, 'bundle')}, ${labels[0]} to ${labels.at(-1)}`, () => el('small', labels.join(', ')));
}
