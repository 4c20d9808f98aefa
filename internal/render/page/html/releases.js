// OpenShift releases: the switch between them, and the lists that set them side by side.

const openShifts = () => report.settings.openshift ?? [];
const chosenRelease = () => (openShifts().includes(state.openshift) ? state.openshift : '');

// rowsOn gives one row for each package: for a release, or for all at their worst.
const rowsOn = (release) => position().packages.filter((row) => (release ? row.openshift?.includes(release) : !row.partial));
const shownRows = () => rowsOn(chosenRelease());

const releasePicker = () => openShifts().length > 1
  && picker('openshift', 'OpenShift', [['', 'Worst of all'], ...openShifts().map((name) => [name, name])], chosenRelease());

// releaseWords shortens neighbours, as in "4.12, 4.14-4.16".
function releaseWords(releases) {
  const next = (name) => name.replace(/\d+$/, (minor) => Number(minor) + 1);
  return runsOf(releases.toSorted(naturally), (a, b) => next(a) === b).map((run) => (run.length > 1 ? `${run[0]}-${run.at(-1)}` : run[0])).join(', ');
}

const releasesOf = (sheets) => releaseWords(sheets.flatMap(({ row }) => row.openshift ?? []));
const platformOf = (sheets, only) => [olmName(sheets[0].olm), only || releasesOf(sheets)].filter(Boolean).join(' on OpenShift ');

// acrossReleases gathers the stranded bundles, detours or problems of each release. Each says where it holds, and keeps a sheet on which it does.
function acrossReleases({ parts }, list) {
  const all = parts.flatMap((part) => (part[list] ?? []).map((item) => ({ item, part })));
  return groupsOf(all, ({ item }) => JSON.stringify({ ...item, file: '', line: 0 })).map((same) => {
    const { item, part: sheet } = same.at(-1);
    const where = [item.olm && `under ${olmName(item.olm)}`, same.length < parts.length && `on ${releasesOf(same.map(({ part }) => part))}`];
    return { ...item, sheet, where: where.filter(Boolean).join(' ') };
  });
}

function releaseTotals() {
  const each = openShifts().filter((name) => rowsOn(name).length).map((name) => ({ name, figures: figuresOf(rowsOn(name)) }));
  const runs = runsOf(each, (a, b) => JSON.stringify(a.figures) === JSON.stringify(b.figures));
  const columns = packageColumns(true).filter(({ key }) => key !== 'breaks' && key !== 'mendable');
  const line = (run) => figureRow(el('a', { href: link({ openshift: run[0].name }) }, releaseWords(run.map(({ name }) => name))), run[0].figures, columns);
  return runs.length > 1 && el('section', { id: 'releases' }, el('h2', 'By OpenShift release'),
    pagedTable('packages', [el('th', 'OpenShift'), el('th.share', 'Verdicts'), columns.map((column) => el(numberCell('th', column), column.name))], runs, line, 30));
}

// releaseChips sets a package's releases side by side, if they differ, and chooses among them.
function releaseChips(pkg) {
  const chip = (sheet, i) => {
    const figures = figuresOf([sheet.row]);
    const words = [`${number(figures.rejected)} rejected`, figures.likely && `${number(figures.likely)} likely to fail`];
    return el('a.channel', { id: `release-${i}`, href: link({ openshift: sheet.row.openshift?.at(-1) ?? '', at: '' }), 'aria-current': sheet === pkg },
      el('span', releasesOf([sheet]) || 'Worst of all', figures.failing && tag('fails', 'rejected', 'Fails the audit')), el('small', separated(words, ', ')), bar(figures));
  };
  return pkg.whole.parts.length > 1 && el('nav.channels.by-release', { 'aria-label': 'OpenShift releases' },
    el('span.muted.minor', 'OpenShift'), [pkg.whole, ...pkg.whole.parts].map(chip));
}

// standings groups a package's sheets by how an edge fares on them, and leaves out those that do not offer it.
const standings = (pkg, hop) => groupsOf(pkg.whole.parts.filter((part) => edgeOf(part, hop)), (part) => standingWords(edgeOf(part, hop)));
const standingWords = (edge) => [WORDS[lookOf(edge)].name, edge.group.hypothetical && 'hypothetical', edge.group.likely && 'likely to fail', edge.waived && 'waived'].filter(Boolean).join(', ');
const varies = (pkg, hop) => Boolean(edgeOf(pkg.whole, hop).where) || standings(pkg, hop).length > 1;

// standingLinks wrap, so that a phone hides none. Each opens the upgrade as it is on its releases.
const standingLinks = (pkg, hop) => el('div.standings', standings(pkg, hop).map((same) => {
  const edge = edgeOf(same.at(-1), hop);
  return el('a.hop', opens(edge, { sheet: String(same.at(-1).row.sheet) }), mark(lookOf(edge)), el('span', el('b', releasesOf(same)), ' ', el('small', standingWords(edge))));
}));

// stoppedOn names the releases on which a finding stops an edge, unless those are all that offer the edge.
function stoppedOn(pkg, hop, finding) {
  const offering = pkg.parts.filter((part) => edgeOf(part, hop));
  const stopped = offering.length > 1 ? offering.filter((part) => findingsOf(part, hop).some(({ id, reason }) => reason && id === finding.id)) : [];
  return stopped.length < offering.length && releasesOf(stopped);
}

function releaseGrid({ whole }) {
  const edges = whole.edges.filter((edge) => varies(whole, edge)).reverse();
  return edges.length > 0 && el('section.card.padded', { id: 'releases' }, el('h2', 'Upgrades that depend on the OpenShift release ', el('small', number(edges.length))),
    pagedList(edges, (edge) => [el('b.version', hopLabel(whole, edge)), standingLinks(whole, edge), el('small.causes', causeOf(whole, edge))], 50));
}
