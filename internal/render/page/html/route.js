// The route screen: the way from the reader's version to a channel's head, as routes.go found it.

// A longer run of steps with nothing to tell is folded.
const QUIET_RUN = 4;

// routedSheets gives a sheet for each OLM and each group of releases that the switches take in, the newest first.
// A cluster has one of each, so only such sheets have routes.
function routedSheets({ block }) {
  const olms = chosenOLM() === 'both' ? ['v0', 'v1'] : [chosenOLM()];
  return block.sheets.filter(({ row, parts }) => olms.includes(row.olm) && parts.length === 1 && (!chosenRelease() || row.openshift.includes(chosenRelease())))
    .sort((a, b) => naturally(b.row.openshift?.at(-1) ?? '', a.row.openshift?.at(-1) ?? ''));
}

// waysFrom gives every way from a bundle, by channel. The channels that list the bundle come first, and among them the default one.
// ALL_CHANNELS stands for a ClusterExtension that names no channel.
function waysFrom(pkg, name) {
  const ways = routedSheets(pkg).flatMap((sheet) => sheet.ways.get(name) ?? []);
  const order = ({ channel, listed }) => (channel ? 2 * !listed + (channel !== pkg.defaultChannel) : 4);
  return Map.groupBy(ways.sort((a, b) => order(a) - order(b) || naturally(a.channel, b.channel)), (way) => way.channel ?? ALL_CHANNELS);
}

const chosenWays = (byChannel) => byChannel.get(state.channel) ?? [...byChannel.values()][0];
const wayRank = ({ look }) => ['rejected', 'unknown', 'conditional', 'assumed', 'accepted', undefined].indexOf(look);
const worstWay = (ways) => ways.reduce((worst, way) => (wayRank(way) < wayRank(worst) ? way : worst));

function routePage(pkg) {
  const bundles = [...pkg.bundlesByName.values()].reverse();
  const [search, results] = searchable('runs', 'Type a version', (typed) => {
    const bundle = bundles.find(({ name, label }) => [name, label, `v${label}`].includes(typed.trim()));
    return el('div', { id: 'routes' }, bundle ? bundleRoutes(pkg, bundle) : versionChoices(pkg, bundles, typed));
  });
  return [
    packageTitle(pkg),
    switchNotices(),
    el('div.route-page',
      el('div.asking', { id: 'asking' }, el('label', { for: search.id }, 'Which version do you run?'), search,
        el('a.resets', { id: 'all-versions', href: routeLink('') }, 'List them all')),
      routedSheets(pkg).some((sheet) => sheet.guessed) && callout('plain', 'An earlier version of catalog-audit saved this report.',
        'It lacks the channels as written, so OLM’s choices are worked out from the upgrades that it lists.'),
      results),
  ];
}

function versionChoices(pkg, bundles, typed) {
  const found = bundles.filter(({ name, label }) => containsWords(`${name} v${label}`, typed));
  if (!found.length) return empty(`The catalog has no ${typed}, so no upgrade from it was checked.`);
  const choice = ({ name, label }) => {
    const ways = chosenWays(waysFrom(pkg, name));
    const way = ways && worstWay(ways);
    return el('a.button.hop.hit', { href: routeLink(label), title: way?.words }, mark(way?.look), el('span.version', label));
  };
  const list = el('div.versions');
  return [el('p.hint', 'Or pick one. Its mark is the worst that OLM meets on the way to the head, and a dash means that this OLM cannot install it, or has no channel for it.'), list, paged(list, found, choice, 120)];
}

function bundleRoutes(pkg, bundle) {
  const byChannel = waysFrom(pkg, bundle.name);
  const ways = chosenWays(byChannel);
  if (!ways) return empty(`No channel lists ${bundle.label}, or offers an upgrade from it.`);
  const chip = ([channel, others], i) => el('a.channel', { id: `channel-${i}`, href: link({ channel }), 'aria-current': others === ways, title: worstWay(others).words },
    el('span.badge', mark(worstWay(others).look), channel === ALL_CHANNELS ? 'No channel named' : channel, channel === pkg.defaultChannel && tag('default')));
  const cards = groupsOf(ways, likeness).sort(([a], [b]) => wayRank(a) - wayRank(b));
  return [
    state.channel && state.channel !== ALL_CHANNELS && !byChannel.has(state.channel)
      && callout('plain', `Channel ${state.channel} does not list ${bundle.label}, and offers no upgrade from it.`),
    el('nav.channels', { 'aria-label': 'Channels' }, el('span.muted.minor', 'Channel'), [...byChannel].map(chip)),
    cards.map((alike, i) => wayCard(alike, i === 0)),
  ];
}

// follow gives the bundles on one of a way's lists.
function follow({ sheet }, first) {
  const { steps } = sheet.block;
  const names = [];
  for (let step = first; step; step = steps[step].rest) names.push(steps[step].to);
  return names;
}

// likeness is equal for the ways of several releases that read the same.
function likeness(way) {
  const steps = (first) => follow(way, first).map((to, i, names) => {
    const edge = edgeOf(way.sheet, { from: names[i - 1] ?? way.from, to });
    return [to, edge && [lookOf(edge), causesOn(way.sheet, edge).map(({ id }) => id).sort()]];
  });
  return JSON.stringify([way.sheet.olm, way.listed, way.words, way.blocker, steps(way.own), steps(way.pinned)]);
}

function wayCard(alike, open) {
  const [way] = alike;
  const { sheet } = way;
  // The panel shows an upgrade for the OLM and the release of its route, and leaves the switches alone.
  const platform = { sheet: String(sheet.row.sheet) };
  const unlisted = way.channel && !way.listed && `Channel ${way.channel} does not list ${labelOf(sheet, way.from)}. If you switch to it: `;
  const own = follow(way, way.own);
  const steps = (names) => stepList(sheet, way.from, names, way.head, platform);
  return fold('way.card', [mark(way.look), el('span.about', el('h2', 'Under ', platformOf(alike.map((one) => one.sheet), chosenRelease())), el('span', unlisted, way.words))], () => [
    way.obstacle && callout('plain', 'This route is hypothetical.', way.obstacle, ' ', el('a', { href: link({ olm: 'v0' }) }, 'See it under classic OLM')),
    own.length > 0 && [el('h3', 'OLM’s own choices'), steps(own)],
    way.blocker && [el('h3', 'What cuts off the head'), stepList(sheet, way.blocker.from, [way.blocker.to], way.head, platform)],
    way.pinned && [el('h3', 'A way round'), el('p.hint', way.pinning), steps(follow(way, way.pinned))],
  ], open);
}

// stepList draws upgrades that follow one another.
function stepList(pkg, from, names, head, platform) {
  const hops = names.map((to, i) => ({ from: names[i - 1] ?? from, to }));
  const isQuiet = (hop) => edgeOf(pkg, hop)?.quiet === true;
  const runs = runsOf(hops, (a, b) => isQuiet(a) && isQuiet(b));
  const step = (hop) => stepItem(pkg, hop, hop.to === head, platform);
  const folded = (run) => el('li.step', mark('accepted'), fold('run', el('span', el('b.version', hopLabel(pkg, { from: run[0].from, to: run.at(-1).to })), ' ',
    el('span.muted', `in ${number(run.length)} accepted steps`), run.at(-1).to === head && tag('head', 'accent')), () => el('ol.route', run.map(step))));
  return el('ol.route', runs.map((run) => (run.length > QUIET_RUN ? folded(run) : run.map(step))));
}

function stepItem(pkg, hop, atHead, platform) {
  const edge = edgeOf(pkg, hop);
  const head = atHead && tag('head', 'accent');
  if (!edge) return el('li.step', mark('unknown'), el('div', el('b.version', hopLabel(pkg, hop)), ' ', el('span.muted', 'Not part of this audit'), head));
  const causes = byCause(causesOn(pkg, edge).map((finding) => ({ finding })));
  const shown = causes.filter(([{ finding }], i) => finding.objects || i < (edge.verdict === 'accepted' ? 1 : 2));
  return el('li.step', mark(lookOf(edge)), el('div',
    el('a.version', opens(edge, platform), el('b', hopLabel(pkg, edge))), ' ', el('span.muted', WORDS[lookOf(edge)].name), head, edgeTags(edge),
    edge.error && el('p.muted', edge.error),
    shown.map((cause) => [el('div.cause', causeSummary(pkg, cause)), cause[0].finding.objects && objectList(cause[0].finding)]),
    causes.length > shown.length && el('p', el('a', { href: edgeLink(edge, platform) }, el('small', `and ${plural(causes.length - shown.length, 'more cause')}`))),
    edge.switch && el(`p.switch.${edge.switch.tone}`, el('b', edge.switch.heading), ' ', el('span.muted', edge.switch.words))));
}
