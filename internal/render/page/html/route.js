// The route screen: the way from the reader's version to a channel's head, as html_routes.go found it.

// ANY_CHANNEL names the ways of a ClusterExtension that names no channel.
const ANY_CHANNEL = ALL_CHANNELS;
// A longer run of steps with nothing to tell is folded.
const QUIET_RUN = 4;

// routedSheets gives a sheet for each OLM and each group of releases that the switches take in.
// A cluster has one of each, so only such sheets have routes.
async function routedSheets(row) {
  const olms = chosenOLM() === 'both' ? ['v0', 'v1'] : [chosenOLM()];
  const rows = olms.flatMap((olm) => report.positions[olm].packages.filter((one) => one.block === row.block && one.routed
    && (one.routed === olm || olms.length === 1) && (!chosenRelease() || one.openshift.includes(chosenRelease()))));
  return Promise.all(rows.sort((a, b) => naturally(b.openshift?.at(-1) ?? '', a.openshift?.at(-1) ?? '')).map(loadSheet));
}

// waysFrom gives every way from a bundle, by channel: the default channel first.
function waysFrom(pkg, sheets, name) {
  const ways = sheets.flatMap((sheet) => {
    sheet.waysByBundle ??= groupBy(sheet.routes.ways ?? [], (way) => way.from);
    return (sheet.waysByBundle.get(name) ?? []).map((way) => ({ ...way, sheet, channel: way.channel || ANY_CHANNEL }));
  });
  const order = ({ channel }) => (channel === pkg.defaultChannel ? 0 : channel === ANY_CHANNEL ? 2 : 1);
  return groupBy(ways.sort((a, b) => order(a) - order(b) || naturally(a.channel, b.channel)), (way) => way.channel);
}

const chosenWays = (byChannel) => byChannel.get(state.channel) ?? [...byChannel.values()][0];
const wayRank = ({ look }) => (look ? rank(look) : VERDICTS.length);
const worstWay = (ways) => ways.reduce((worst, way) => (wayRank(way) < wayRank(worst) ? way : worst));

function routePage(pkg, sheets) {
  const results = el('div', { id: 'routes' });
  function redraw() {
    const typed = state.runs?.trim() ?? '';
    const bundles = [...pkg.bundlesByName.values()].reverse();
    const bundle = bundles.find(({ name, label }) => [name, label, `v${label}`].includes(typed));
    fill(results, bundle ? bundleRoutes(pkg, sheets, bundle) : versionChoices(pkg, sheets, bundles, typed));
  }
  redraw();
  const search = searchBox('runs', 'Type a version', redraw);
  search.addEventListener('keydown', (event) => event.key === 'Enter' && results.querySelector('.versions a')?.click());
  return [
    packageTitle(pkg),
    el('div.route-page',
      el('div.asking', { id: 'asking' }, el('label', { for: search.id }, 'Which version do you run?'), search,
        el('a.resets', { id: 'all-versions', href: routeLink('') }, 'List them all')),
      sheets.some((sheet) => sheet.routes.guessed) && callout('plain', 'An earlier release saved this report.',
        'It lacks the channels as written, so OLM’s choices are worked out from the upgrades that it lists.'),
      results),
  ];
}

function versionChoices(pkg, sheets, bundles, typed) {
  const found = bundles.filter(({ name, label }) => containsWords(`${name} v${label}`, typed));
  if (!found.length) return empty(`The catalog has no ${typed}, so no upgrade from it was checked.`);
  const choice = ({ name, label }) => {
    const ways = chosenWays(waysFrom(pkg, sheets, name));
    const way = ways && worstWay(ways);
    return el('a.button.hop', { href: routeLink(label), title: way?.words }, mark(way?.look), el('span.version', label));
  };
  const list = el('div.versions');
  return [el('p.hint', 'Or pick one. Its mark is the worst that OLM meets on the way to the head, and a dash means that this OLM cannot install it, or has no channel for it.'), list, paged(list, found, choice, 120)];
}

function bundleRoutes(pkg, sheets, bundle) {
  const byChannel = waysFrom(pkg, sheets, bundle.name);
  const ways = chosenWays(byChannel);
  if (!ways) return empty(`No channel lists ${bundle.label}, or offers an upgrade from it.`);
  const chip = ([channel, others], i) => el('a.channel', { id: `channel-${i}`, href: link({ channel }), 'aria-current': others === ways, title: worstWay(others).words },
    el('span.badge', mark(worstWay(others).look), channel === ANY_CHANNEL ? 'No channel named' : channel, channel === pkg.defaultChannel && tag('default')));
  const cards = [...groupBy(ways, likeness).values()];
  const worst = worstWay(cards.map(([way]) => way));
  return [
    state.channel && state.channel !== ANY_CHANNEL && !byChannel.has(state.channel)
      && callout('plain', `Channel ${state.channel} does not list ${bundle.label}, and offers no upgrade from it.`),
    el('nav.channels', { 'aria-label': 'Channels' }, el('span.muted.minor', 'Channel'), [...byChannel].map(chip)),
    cards.map((alike) => wayCard(alike, alike[0] === worst)),
  ];
}

// follow gives the bundles on one of a way's lists.
function follow({ sheet }, first) {
  const { steps } = sheet.routes;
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
  return JSON.stringify([way.sheet.row.routed, way.words, way.switch, way.blocker, steps(way.own), steps(way.pinned)]);
}

function wayCard(alike, open) {
  const [way] = alike;
  const { sheet } = way;
  const { row, routes } = sheet;
  const title = [routes.olm, row.releases && [' on OpenShift ', separated(alike.map((one) => one.sheet.row.releases).reverse(), ', ')]];
  // The panel tells an upgrade for the OLM and the release of its route.
  const platform = { olm: chosenOLM() === 'both' ? row.routed : state.olm, openshift: row.partial ? chosenRelease() || row.openshift.at(-1) : state.openshift };
  const own = follow(way, way.own);
  const steps = (names) => stepList(sheet, way.from, names, way.head, platform);
  return fold('way.card', [mark(way.look), el('span.about', el('h2', title), el('span', way.words))], () => [
    way.obstacle && callout('plain', 'This route is hypothetical.', way.obstacle, ' ', el('a', { href: link({ olm: 'v0' }) }, 'See it under classic OLM')),
    way.switch && callout('accent', 'The preflight switch:', way.switch),
    own.length > 0 && [el('h3', 'OLM’s own choices'), steps(own)],
    way.blocker && [el('h3', 'What cuts off the head'), stepList(sheet, way.blocker.from, [way.blocker.to], way.head, platform)],
    way.pinned && [el('h3', 'A way round'), el('p.hint', way.pinning), steps(follow(way, way.pinned))],
  ], open);
}

// stepList draws upgrades that follow one another.
function stepList(pkg, from, names, head, platform) {
  const hops = names.map((to, i) => ({ from: names[i - 1] ?? from, to }));
  const isQuiet = (hop) => edgeOf(pkg, hop)?.quiet === true;
  const runs = [];
  for (const hop of hops) {
    if (isQuiet(hop) && runs.length && isQuiet(runs.at(-1)[0])) runs.at(-1).push(hop);
    else runs.push([hop]);
  }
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
    edge.switch && el(`p.switch.${edge.switch.safe ? 'accepted' : edge.switch.clears ? 'conditional' : 'rejected'}`, el('b', edge.switch.heading), ' ', el('span.muted', edge.switch.words))));
}
