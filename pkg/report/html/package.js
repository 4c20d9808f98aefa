// A package's page: its channels, and one view of the chosen channel.

function packagePage(pkg, row) {
  const channel = chosenChannel(pkg);
  return [
    el('div.title', el('h1', pkg.name),
      el('p', [plural(pkg.edges.length, 'upgrade'), plural(pkg.bundles.length, 'bundle'), plural(pkg.channels.length, 'channel')].join(' · '))),
    packageNotices(pkg),
    filterBar(),
    totals(row.groups),
    channelSection(pkg, channel),
    el('div.appendix', routeSections(pkg, channel), packageSections(pkg)),
  ];
}

const ALL_CHANNELS = '*';

// scopeOf gathers what the views need of a channel, or of all channels at once.
function scopeOf(pkg, channel = { name: ALL_CHANNELS, entries: pkg.bundles.map(({ name }) => ({ bundle: name })), all: true }) {
  const within = (item) => channel.all || item.channel === channel.name;
  const offered = pkg.edges.filter((edge) => channel.all || edge.channels.includes(channel.name));
  return {
    ...channel, offered,
    edges: offered.filter((edge) => matches(edge.group)),
    next: new Map(channel.entries.map((entry) => [entry.bundle, entry.next])),
    stranded: pkg.stranded.filter(within),
    detours: pkg.detours.filter(within),
  };
}

// chosenChannel prefers the default channel, unless the filters leave it empty.
function chosenChannel(pkg) {
  const named = pkg.channels.find(({ name }) => name === state.channel);
  if (named || state.channel === ALL_CHANNELS) return scopeOf(pkg, named);
  const scopes = pkg.channels.map((channel) => scopeOf(pkg, channel));
  scopes.sort((a, b) => (b.name === pkg.defaultChannel) - (a.name === pkg.defaultChannel));
  return scopes.find((scope) => scope.edges.length) ?? scopes[0] ?? scopeOf(pkg);
}

function channelPicker(pkg, chosen) {
  const scopes = pkg.channels.map((channel) => scopeOf(pkg, channel));
  if (scopes.length !== 1) scopes.push(scopeOf(pkg));
  return el('nav.channels', { 'aria-label': 'Channels' }, el('span.muted', 'Channel'), scopes.map((scope, i) => el('a.channel',
    { id: `channel-${i}`, href: link({ channel: scope.name, at: '' }), 'aria-current': scope.name === chosen.name },
    el('span', scope.all ? 'All channels' : scope.name, ' ',
      el('small', scope.name === pkg.defaultChannel && 'default · ', scope.deprecation && 'deprecated · ', number(scope.edges.length))),
    bar(countEdges(scope.edges)))));
}

function channelSection(pkg, channel) {
  const views = new Map([['Matrix', matrixView], ['Graph', graphView], ['Upgrades', upgradesView], ['Findings', findingsView]]);
  const chosen = [...views.keys()].find((name) => name.toLowerCase() === state.view) ?? 'Matrix';
  const drawable = channel.edges.length > 0 || chosen === 'Graph';
  return el('section',
    channelPicker(pkg, channel),
    channel.deprecation && callout('plain', 'This channel is deprecated.', channel.deprecation),
    el('div.card',
      el('div.tabs',
        el('nav', { 'aria-label': 'Views' }, [...views.keys()].map((name) => el('a',
          { id: `view-${name.toLowerCase()}`, href: link({ view: name.toLowerCase() }), 'aria-current': name === chosen }, name))),
        el('small', channelSummary(pkg, channel))),
      drawable ? views.get(chosen)(pkg, channel)
        : empty(channel.offered.length ? 'No upgrade here matches the filters.' : 'The audit has no upgrade here.')));
}

function channelSummary(pkg, channel) {
  return [
    channel.head && `Head ${labelOf(pkg, channel.head)}`,
    channel.stranded.length && `${number(new Set(channel.stranded.map(({ bundle }) => bundle)).size)} stranded`,
    channel.detours.length && plural(channel.detours.length, 'detour'),
  ].filter(Boolean).join(' · ');
}

// rolesOf names what is special about a bundle in a channel, as [word, tone] pairs.
function rolesOf(pkg, channel, name) {
  const bundle = bundleOf(pkg, name);
  const listed = (items) => items.some((item) => item.bundle === name);
  return [
    name === channel.head && ['head', 'accent'],
    bundle.candidate && ['candidate', 'accent'],
    listed(channel.stranded) && ['stranded', 'rejected'],
    listed(channel.detours) && ['detour', 'conditional'],
    bundle.error && ['unreadable', 'unknown'],
    bundle.deprecation && ['deprecated', 'plain'],
    bundle.pruned && ['pruned', 'plain'],
    !bundle.pruned && !channel.next.has(name) && ['other channel', 'plain'],
  ].filter(Boolean);
}

const isChoice = (channel, edge) => channel.next.get(edge.from) === edge.to;

function upgradesView(pkg, channel) {
  const edges = channel.edges.toReversed().sort((a, b) => (b.change === 'new') - (a.change === 'new')
    || rank(verdictOf(a.group)) - rank(verdictOf(b.group)));
  const headings = [el('th', 'Upgrade'), el('th', 'Verdict'), el('th.minor', 'Edge kind'), el('th.minor', 'Cause')];
  return pagedTable('upgrades', headings, edges, (edge) => {
    const rules = rejectingRules(edge.group);
    return el('tr',
      el('td', el('a.version', opens(edge), hopLabel(pkg, edge)), isChoice(channel, edge) && tag('OLM’s choice')),
      el('td', badge(lookOf(edge)), edgeTags(edge)),
      el('td.minor', edge.via.join(', ')),
      el('td.minor', el('small', edge.error ?? [rules.slice(0, 2).join(', '), rules.length > 2 && ` and ${rules.length - 2} more`])));
  }, 100);
}

function findingsView(pkg, channel) {
  const seen = new Map();
  for (const [set, edges] of groupBy(channel.edges, (edge) => edge.findings)) {
    for (const finding of findingsOf(pkg, set)) {
      if (finding.note || (state.rule && finding.rule !== state.rule)) continue;
      if (!seen.has(finding)) seen.set(finding, { finding, gates: finding.gates ?? {}, count: 0, first: edges[0] });
      seen.get(finding).count += edges.length;
    }
  }
  if (!seen.size) return empty('These upgrades have no findings.');
  return el('div.padded', findingList(pkg, [...seen.values()], (redraw) => searchBox('find', 'Search findings', redraw), state.find));
}
