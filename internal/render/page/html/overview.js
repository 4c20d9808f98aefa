// The first page: totals, the package list, and the rules that reject most.

function overviewPage() {
  const groups = shownRows().flatMap((row) => row.groups);
  const { summary } = report;
  return [
    titleBar(report.title, plural(summary.edges.total, 'upgrade'), plural(summary.packages, 'package'), plural(summary.bundles, 'bundle')),
    outcome(),
    switchNotices(),
    newsOverview(),
    shownRows().length === 0 ? closing() : [
      position().news && el('h2.part', 'All upgrades of this audit'),
      filterBar(),
      totals(groups),
      // The causes come first, for those who go by keyboard or read on a phone.
      el('div.columns', topRules(groups.filter(matches)), el('div.wide', releaseTotals(), packageList()), closing()),
    ],
  ];
}

function packageList() {
  const count = el('small', { role: 'status' });
  const [search, results] = searchable('q', 'Search packages', (words) => {
    const rows = packageRows(words);
    fill(count, rows.length < shownRows().length && `${number(rows.length)} of `, number(shownRows().length));
    return rows.length ? packageTable(rows) : empty('No package matches.');
  });
  return el('section', { id: 'packages' }, el('div.heading', el('h2', 'Packages ', count), search),
    el('p.hint', state.sort ? el('a', { href: link({ sort: '' }) }, 'Put those that do most harm first') : 'Those that do most harm come first.', ' ', report.harmLegend), results);
}

// figuresOf totals the upgrades of some rows that match the filters.
function figuresOf(rows) {
  const groups = rows.flatMap((row) => row.groups).filter(matches);
  const count = (test) => countGroups(groups.filter(test)).total;
  const sum = (key) => rows.reduce((total, row) => total + row[key], 0);
  return {
    ...countGroups(groups), stuck: sum('stuck'), stuckUnknown: rows.some((row) => row.stuckUnknown), likely: count((group) => group.likely),
    fresh: count((group) => group.change === 'new'), failing: count((group) => group.fails) + sum('otherFailures'),
  };
}

function packageRows(words) {
  const rows = shownRows().filter((row) => containsWords(row.name, words)).map((row) => ({ ...row, ...figuresOf([row]) }));
  // The sort is stable, so ties stay in order of harm.
  rows.sort((a, b) => (state.sort === 'name' ? naturally(a.name, b.name) : b[state.sort] - a[state.sort] || 0));
  return rows.filter((row) => row.total || !filtering() || (state.change === 'new' && row.news));
}

function packageColumns(failing) {
  const change = Boolean(position().news);
  return [
    (change || failing) && asAudited() && { key: 'failing', name: 'Failing', title: 'Upgrades, stranded bundles and graph defects that fail the audit' },
    change && { key: 'fresh', name: 'New', title: 'Upgrades that are new or worse' },
    { key: 'stuck', name: 'Stuck', minor: change },
    { key: 'breaks', name: 'Breaks', minor: change },
    { key: 'mendable', name: 'At head', minor: change },
    { key: 'rejected', name: 'Rejected', minor: true },
    position().packages.some((row) => countGroups(row.groups).unknown) && { key: 'unknown', name: 'Unknown', minor: true },
    { key: 'conditional', name: 'Conditional', minor: true },
    { key: 'total', name: 'Upgrades', minor: true },
  ].filter(Boolean);
}

const numberCell = (name, column) => `${name}.number${column.minor ? '.minor' : ''}`;
const sortHeading = (spec, { key, name, title }) => el(spec, { scope: 'col', 'aria-sort': state.sort === key && (key === 'name' ? 'ascending' : 'descending'), title },
  el('a', { id: `sort-${key}`, href: link({ sort: state.sort === key ? '' : key }) }, name));

function packageTable(rows) {
  const columns = packageColumns();
  const headings = [sortHeading('th', { key: 'name', name: 'Package' }), el('th.share', 'Verdicts'), columns.map((column) => sortHeading(numberCell('th', column), column))];
  return pagedTable('packages', headings, rows, (row) => figureRow([el('a.hit', { href: packageLink(row.name) }, row.name), packageTags(row)], row, columns), 250);
}

function figureRow(name, figures, columns) {
  const figure = (key) => (key === 'stuck' && figures.stuckUnknown ? el('span.zero', { title: 'Not known, as the audit left out some upgrades' }, '–')
    : el(figures[key] ? 'span' : 'span.zero', number(figures[key])));
  return el('tr', el('td', name), el('td.share', bar(figures)), columns.map((column) => el(numberCell('td', column), figure(column.key))));
}

function packageTags(row) {
  return [
    row.rejectedOn && tag(`rejected on ${row.rejectedOn}`, 'rejected'),
    row.unknown && el('span.narrow', tag(`${number(row.unknown)} unknown`, 'unknown')),
    row.deprecated && tag('deprecated'),
    row.preflightOff && tag('preflight off'),
    row.problems && tag(plural(row.problems, 'problem'), 'conditional', 'Defects of the upgrade graph'),
  ];
}

function topRules(groups) {
  const counts = new Map();
  for (const group of groups) {
    for (const id of group.rules ?? []) counts.set(id, (counts.get(id) ?? 0) + group.edges);
  }
  const ranked = [...counts].sort((a, b) => b[1] - a[1]);
  const line = ([id, count]) => el('a.rule', { id: `rule-${id}`, href: link({ rule: state.rule === id ? '' : id }), 'aria-current': state.rule === id },
    el('code', id), el('b', number(count)),
    el('span.meter', { style: { width: `${(100 * count) / ranked[0][1]}%` } }),
    el('small', report.rulesById.get(id)?.meaning));
  return ranked.length > 0 && el('div.side', el('section.rules', { id: 'causes' }, el('h2', 'Rules that reject most'),
    el('p.hint', 'Upgrades per rule. One upgrade can break several.'), pagedList(ranked, line, isStacked() ? 3 : 8)));
}
