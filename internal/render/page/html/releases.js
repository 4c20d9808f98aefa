// OpenShift releases: the switch between them, and the tables that set them side by side.

const openShifts = () => report.settings.openshift ?? [];
const chosenRelease = () => (openShifts().includes(state.openshift) ? state.openshift : '');

// shownRows gives one row for each package: for the chosen release, or for all at their worst.
const shownRows = () => position().packages.filter((row) => (chosenRelease() ? row.openshift?.includes(chosenRelease()) : !row.partial));

const releasePicker = () => openShifts().length > 1
  && picker('openshift', 'OpenShift', [['', 'Worst of all'], ...openShifts().map((name) => [name, name])], chosenRelease());

const releaseLink = (releases, title, changes = {}) => el('a',
  { href: link({ openshift: releases[0], ...changes }), 'aria-current': releases.includes(chosenRelease()) }, title);

function releaseTotals() {
  const figure = (n, minor = '') => el(`td.number${minor}`, n ? number(n) : el('span.zero', '0'));
  const headings = [el('th', 'OpenShift'), el('th.share', 'Verdicts'), el('th.number', 'Rejected'),
    ['Conditional', 'Stranded'].map((name) => el('th.number.minor', name)), asAudited() && el('th.number', 'Failing')];
  return position().byRelease.length > 1 && el('section', { id: 'releases' }, el('h2', 'By OpenShift release'), el('p.hint', 'All upgrades, whatever the filters.'),
    pagedTable('packages', headings, position().byRelease, ({ releases, title, counts, stranded, failing }) => el('tr',
      el('td', releaseLink(releases, title)), el('td.share', bar(counts)),
      figure(counts.rejected), figure(counts.conditional, '.minor'), figure(stranded, '.minor'), asAudited() && figure(failing)), 30));
}

// releaseChips sets a package's releases side by side, if they differ, and chooses among them.
function releaseChips(pkg) {
  const rows = position().packages.filter((row) => row.block === pkg.row.block)
    .sort((a, b) => naturally(a.releases ?? '', b.releases ?? ''));
  const chip = (row, i) => {
    const counts = countGroups(row.groups.filter(matches));
    return el('a.channel', { id: `release-${i}`, href: link({ openshift: row.openshift?.at(-1) ?? '', at: '' }), 'aria-current': row === pkg.row },
      el('span', row.releases ?? 'Worst of all'), el('small', `${number(counts.rejected)} rejected`), bar(counts));
  };
  return rows.length > 1 && el('nav.channels.by-release', { 'aria-label': 'OpenShift releases' }, el('span.muted.minor', 'OpenShift'), rows.map(chip));
}

// gridTable draws rows of a package's grid. Each cell opens its upgrade on its release.
function gridTable(pkg, rows, named) {
  const { columns } = pkg.grid;
  const headings = [named && el('th', 'Upgrade'), columns.map(({ releases, title }) => el('th', releaseLink(releases, title))), named && el('th.minor', 'Cause')];
  const cell = (row) => ({ look, words }, i) => el('td', look
    ? releaseLink(columns[i].releases, el('span.badge', mark(look), words), { from: row.from, to: row.to }) : el('span.zero', 'not offered'));
  return pagedTable('releases', headings, rows, (row) => el('tr',
    named && el('td.version', hopLabel(pkg, row)), row.cells.map(cell(row)), named && el('td.minor.cause', el('small', row.rules?.slice(0, 2).join(', ')))), 8);
}

function releaseGrid(pkg) {
  return pkg.grid && el('section.card.padded', { id: 'releases' },
    el('h2', 'Upgrades that depend on the OpenShift release ', el('small', number(pkg.grid.rows.length))), gridTable(pkg, pkg.grid.rows.toReversed(), true));
}

function edgeReleases(pkg, edge) {
  const row = pkg.grid?.rows.find((one) => hopKey(one) === hopKey(edge));
  return row && gridTable(pkg, [row], false);
}
