// The first page: totals, the package list, and the rules that reject most.

function overviewPage() {
  const groups = shownRows().flatMap((row) => row.groups);
  const { summary } = report;
  return [
    el('div.title', el('h1', sourceName(report.catalog)),
      el('p', [plural(summary.edges.total, 'upgrade'), plural(summary.packages, 'package'), plural(summary.bundles, 'bundle')].join(' · '))),
    outcome(),
    filterBar(),
    totals(groups, verdictSplit(groups)),
    releaseTotals(),
    el('div.columns', packageList(), el('div.side', unknownCauses(), topRules(groups.filter(matches)), waiverList(), provenance())),
  ];
}

function packageList() {
  const results = el('div');
  const count = el('small', { role: 'status' });
  function redraw() {
    const rows = packageRows();
    fill(count, rows.length === shownRows().length ? number(rows.length) : `${number(rows.length)} of ${number(shownRows().length)}`);
    fill(results, rows.length ? packageTable(rows) : empty('No package matches.'));
  }
  redraw();
  const search = searchBox('q', 'Search packages', redraw);
  search.addEventListener('keydown', (event) => event.key === 'Enter' && results.querySelector('tbody a')?.click());
  return el('section', el('div.heading', el('h2', 'Packages ', count), search), results);
}

function packageRows() {
  const rows = shownRows().filter((row) => containsWords(row.name, state.q)).map((row) => {
    const groups = row.groups.filter(matches);
    const count = (test) => countGroups(groups.filter(test)).total;
    return { ...row, ...countGroups(groups), fresh: count((group) => group.change === 'new'), failing: count((group) => group.fails) + row.otherFailures };
  });
  const { key, reversed } = packageOrder();
  // The sort is stable, so ties stay in order of name.
  if (key !== 'name') rows.sort((a, b) => b[key] - a[key] || VERDICTS.slice(0, -1).reduce((d, v) => d || b[v] - a[v], 0));
  if (reversed) rows.reverse();
  return rows.filter((row) => row.total || !filtering() || (state.change === 'new' && (row.newlyStranded || row.otherFailures)));
}

function packageColumns() {
  return [
    report.baseline && { key: 'failing', name: 'Failing', title: 'Upgrades, stranded bundles and graph defects that fail the audit' },
    report.baseline && { key: 'fresh', name: 'New', minor: true, title: 'Upgrades that are new or worse since the baseline' },
    { key: 'total', name: 'Upgrades', minor: true },
    { key: 'rejected', name: 'Rejected', minor: Boolean(report.baseline) },
    report.packages.some((row) => countGroups(row.groups).unknown) && { key: 'unknown', name: 'Unknown' },
    { key: 'conditional', name: 'Conditional', minor: true },
    { key: 'stranded', name: 'Stranded', minor: true, title: 'Bundles with no route to a channel’s head' },
  ].filter(Boolean);
}

function packageOrder() {
  const key = state.sort?.replace(/^-/, '');
  if (key === 'name' || packageColumns().some((column) => column.key === key)) return { key, reversed: key !== state.sort };
  return { key: report.baseline ? 'failing' : 'rejected', reversed: false };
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
    columns.map((column) => el(numberCell('td', column), packageFigure(row, column.key)))), 250);
}

function packageFigure(row, key) {
  const fresh = key === 'stranded' && row.newlyStranded;
  if (!fresh) return row[key] ? number(row[key]) : el('span.zero', '0');
  return [fresh < row.stranded && number(row.stranded), tag(`${number(fresh)} new`, 'accent', 'These had a route in the baseline')];
}

function packageTags(row) {
  return [
    row.candidate && tag('candidate', 'accent'),
    row.rejectedOn && tag(`rejected on ${row.rejectedOn}`, 'rejected'),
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
  return ruleRanking('Rules that reject most', counts, (id) => report.rulesById.get(id)?.meaning, {}, 8);
}

// ruleRanking lists rules by the upgrades that they reject. Each toggles its filter, with further changes to the address.
function ruleRanking(title, counts, describe, changes, size) {
  const ranked = [...counts].sort((a, b) => b[1] - a[1]);
  return ranked.length > 0 && el('section.rules', el('h2', title),
    el('p.hint', 'Upgrades per rule. One upgrade can break several.'),
    pagedList(ranked, ([id, count]) => el('a.rule', { href: link({ ...changes, rule: state.rule === id ? '' : id }), 'aria-current': state.rule === id },
      el('code', id), el('b', number(count)),
      el('span.meter', { style: { width: `${(100 * count) / ranked[0][1]}%` } }),
      el('small', describe(id))), size));
}

function unknownCauses() {
  return report.unknownCauses.length > 0 && section('Why upgrades are unknown', pagedList(report.unknownCauses, (cause) => cause, 3));
}

// verdictSplit says how many rejections protect users, and how many do not, and how many conditional upgrades are likely to fail.
function verdictSplit(groups) {
  const rejected = groups.filter((group) => inScope(group) && verdictOf(group) === 'rejected');
  const part = (impact, words) => {
    const { total } = countGroups(rejected.filter((group) => meaningOf(group)[impact]));
    return total > 0 && el('a', { href: link({ verdict: 'rejected', impact }) }, el('b', number(total)), ' ', words);
  };
  const parts = [part('breaking', 'with a proven break'), part('harmless', 'for harmless changes only')].filter(Boolean);
  const likely = countGroups(groups.filter((group) => inScope(group) && meaningOf(group).likely)).total;
  return [
    parts.length > 0 && el('p.split', 'Of the rejected: ', parts.map((node, i) => [i > 0 && ' · ', node])),
    likely > 0 && el('p.split', 'Of the conditional: ',
      el('a', { href: link({ verdict: 'conditional', impact: 'likely' }) }, el('b', number(likely)), ' likely to fail wherever the operator is in use')),
  ];
}
