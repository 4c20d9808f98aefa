// A package's page: its channels, and one view of the chosen channel.

// isTeamPage means that the report was narrowed to one package, whose page then stands in for the overview.
const isTeamPage = () => !report.cluster && report.settings.packages?.length === 1 && report.summary.packages === 1;

// shownChannel is the channel on show, which the address need not name.
let shownChannel;

function packagePage(pkg) {
  const scopes = scopesOf(pkg);
  const channel = chosenScope(scopes);
  shownChannel = channel.name;
  return [
    packageTitle(pkg),
    isTeamPage() && outcome(),
    switchNotices(),
    packageNotices(pkg),
    pkg.row.news && el('div', { id: 'news' }, packageNews(pkg.row)),
    isTeamPage() && blockCard(position().news?.asides),
    filterBar(),
    totals(pkg.row.groups),
    releaseChips(pkg),
    channelPicker(pkg, scopes, channel),
    channel.deprecation && callout('plain', 'This channel is deprecated.', channel.deprecation),
    el('div.columns.package', channelCauses(pkg, channel), el('div.wide', channelCard(pkg, channel), releaseGrid(pkg), packageSections(pkg))),
    isTeamPage() && closing(),
  ];
}

// packageTitle also leads between a package's two screens.
function packageTitle(pkg) {
  const routing = state.view === 'route';
  return [
    titleBar(pkg.name, plural(pkg.edges.length, 'upgrade'), plural(pkg.bundles.length, 'bundle'), plural(pkg.channels.length, 'channel')),
    el('div.tabs.screens', el('nav', { 'aria-label': 'Screens' },
      el('a', { id: 'screen-upgrades', href: link({ view: '' }), 'aria-current': !routing }, 'All upgrades'),
      el('a', { id: 'screen-route', href: link({ view: 'route', channel: '' }), 'aria-current': routing }, 'Route from your version'))),
  ];
}

// redrawPicture lays the matrix or the graph out again, and leaves the rest of the page as the reader has it.
let redrawPicture;

function channelCard(pkg, channel) {
  const views = new Map([['Matrix', matrixView], ['Graph', graphView], ['Upgrades', upgradesView], ['Findings', findingsView]]);
  const chosen = [...views.keys()].find((name) => name.toLowerCase() === state.view) ?? 'Matrix';
  const drawable = channel.edges.length > 0 || chosen === 'Graph';
  const body = el('div', { id: 'view' });
  redrawPicture = () => fill(body, drawable ? views.get(chosen)(pkg, channel)
    : empty(channel.offered.length ? 'No upgrade here matches the filters.' : 'The audit has no upgrade here.'));
  redrawPicture();
  return el('section.card',
    el('div.tabs',
      el('nav', { 'aria-label': 'Views' }, [...views.keys()].map((name) => el('a',
        { id: `view-${name.toLowerCase()}`, href: link({ view: name.toLowerCase() }), 'aria-current': name === chosen }, name))),
      el('small', channelSummary(pkg, channel))),
    body);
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

const isChoice = (channel, edge) => edge.chosenIn.includes(channel.name);

function upgradesView(pkg, channel) {
  const edges = channel.edges.toReversed().sort((a, b) => (b.change === 'new') - (a.change === 'new')
    || rank(a.group.verdict) - rank(b.group.verdict));
  const headings = [el('th', 'Upgrade'), el('th', 'Verdict'), el('th.minor', 'Edge kind'), el('th.minor', 'Cause')];
  return pagedTable('upgrades', headings, edges, (edge) => el('tr',
    el('td', el('a.version', opens(edge), hopLabel(pkg, edge)), isChoice(channel, edge) && tag('OLM’s choice')),
    el('td', badge(lookOf(edge)), edgeTags(edge)),
    el('td.minor', !edge.assumed && edge.via.join(', ')),
    el('td.minor.cause', { title: edge.error }, el('small', causeOf(pkg, edge)))), 100, edges.indexOf(edgeOf(pkg, state)));
}

// causeOf names the rules of an edge's gravest findings.
function causeOf(pkg, edge) {
  const rules = [...new Set(causesOn(pkg, edge).map(({ rule }) => rule))];
  return edge.error ?? [rules.slice(0, 2).join(', '), rules.length > 2 && ` and ${rules.length - 2} more`];
}

function findingsView(pkg, channel) {
  const items = findingsOn(pkg, channel.edges).filter(({ finding }) => !state.rule || finding.rule === state.rule);
  return items.length ? el('div.padded', findingList(pkg, items, 'find')) : empty('These upgrades have no findings.');
}
