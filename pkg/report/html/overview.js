// The first page: totals, the package list, and the rules that reject most.

function overviewPage() {
  const groups = report.packages.flatMap((row) => row.groups);
  const { summary } = report;
  return [
    el('div.title', el('h1', sourceName(report.catalog)),
      el('p', [plural(summary.edges.total, 'upgrade'), plural(summary.packages, 'package'), plural(summary.bundles, 'bundle')].join(' · '))),
    outcome(),
    filterBar(),
    totals(groups),
    el('div.columns', packageList(), el('div', topRules(groups.filter(matches)), waiverList(), provenance())),
  ];
}

function packageList() {
  const results = el('div');
  const count = el('small', { role: 'status' });
  function redraw() {
    const rows = packageRows();
    fill(count, rows.length === report.packages.length ? number(rows.length) : `${number(rows.length)} of ${number(report.packages.length)}`);
    fill(results, rows.length ? packageTable(rows) : empty('No package matches.'));
  }
  redraw();
  const search = searchBox('q', 'Search packages', redraw);
  search.addEventListener('keydown', (event) => event.key === 'Enter' && results.querySelector('tbody a')?.click());
  return el('section', el('div.heading', el('h2', 'Packages ', count), search), results);
}

function packageRows() {
  const rows = report.packages.filter((row) => containsWords(row.name, state.q)).map((row) => {
    const groups = row.groups.filter(matches);
    const fresh = countGroups(groups.filter((group) => group.change === 'new')).total + (row.newlyStranded ?? 0);
    return { ...row, ...countGroups(groups), fresh };
  });
  const { key, reversed } = packageOrder();
  // The sort is stable, so ties stay in order of name.
  if (key !== 'name') rows.sort((a, b) => b[key] - a[key] || VERDICTS.slice(0, -1).reduce((d, v) => d || b[v] - a[v], 0));
  if (reversed) rows.reverse();
  return rows.filter((row) => row.total || !filtering() || (state.change === 'new' && row.newlyStranded));
}

function packageColumns() {
  return [
    report.baseline && { key: 'fresh', name: 'New', title: 'Upgrades and stranded bundles that are new since the baseline' },
    { key: 'total', name: 'Upgrades', minor: true },
    { key: 'rejected', name: 'Rejected' },
    report.packages.some((row) => countGroups(row.groups).unknown) && { key: 'unknown', name: 'Unknown' },
    { key: 'conditional', name: 'Conditional', minor: true },
    { key: 'stranded', name: 'Stranded', minor: true, title: 'Bundles with no route to a channel’s head' },
  ].filter(Boolean);
}

function packageOrder() {
  const key = state.sort?.replace(/^-/, '');
  if (key === 'name' || packageColumns().some((column) => column.key === key)) return { key, reversed: key !== state.sort };
  return { key: report.baseline ? 'fresh' : 'rejected', reversed: false };
}

const numberCell = (name, column) => `${name}.number${column.minor ? '.minor' : ''}`;

function sortHeading(spec, { key, name, title }) {
  const order = packageOrder();
  const sorted = order.key === key;
  const direction = (key === 'name') === order.reversed ? 'descending' : 'ascending';
  return el(spec, { scope: 'col', 'aria-sort': sorted && direction, title },
    el('a', { id: `sort-${key}`, href: link({ sort: sorted && !order.reversed ? `-${key}` : key }) }, name));
}

function packageTable(rows) {
  const columns = packageColumns();
  const headings = [
    sortHeading('th', { key: 'name', name: 'Package' }), el('th.share', 'Verdicts'),
    columns.map((column) => sortHeading(numberCell('th', column), column)),
  ];
  return pagedTable('packages', headings, rows, (row) => el('tr',
    el('td', el('a', { href: packageLink(row.name) }, row.name), packageTags(row)),
    el('td.share', bar(row)),
    columns.map((column) => el(numberCell('td', column), row[column.key] ? number(row[column.key]) : el('span.zero', '0')))), 250);
}

function packageTags(row) {
  return [
    row.candidate && tag('candidate', 'accent'),
    row.deprecated && tag('deprecated'),
    row.preflightOff && tag('preflight off'),
    row.problems && tag(plural(row.problems, 'problem'), 'conditional', 'Defects of the upgrade graph'),
  ];
}

function topRules(groups) {
  const counts = new Map();
  for (const group of groups) {
    for (const id of rejectingRules(group)) counts.set(id, (counts.get(id) ?? 0) + group.edges);
  }
  const ranked = [...counts].sort((a, b) => b[1] - a[1]);
  return ranked.length > 0 && el('section.rules', el('h2', 'Rules that reject most'),
    el('p.hint', 'By upgrades rejected. One upgrade can break several.'),
    pagedList(ranked, ([id, count]) => el('a.rule', { href: link({ rule: state.rule === id ? '' : id }), 'aria-current': state.rule === id },
      el('code', id), el('b', number(count)),
      el('span.meter', { style: { width: `${(100 * count) / ranked[0][1]}%` } }),
      el('small', report.rulesById.get(id)?.meaning)), 8));
}
