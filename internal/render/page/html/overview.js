// The first page: totals, the package list, and the rules that reject most.

function overviewPage() {
  const groups = shownRows().flatMap((row) => row.groups);
  const { summary } = report;
  const closing = el('div.closing', waiverList(), provenance());
  const causes = content([topRules(groups.filter(matches)), unknownCauses()]);
  return [
    titleBar(sourceName(report.catalog), plural(summary.edges.total, 'upgrade'), plural(summary.packages, 'package'), plural(summary.bundles, 'bundle')),
    outcome(),
    report.gaps && section('Could not be checked', pagedList(report.gaps, (line) => line, 3)),
    report.overall && section('Beyond single packages', pagedList(report.overall, (line) => line, 5)),
    otherOLMNotice(),
    newsOverview(),
    position().packages.length === 0 ? closing : [
      position().news && el('h2.part', 'All upgrades of this audit'),
      filterBar(),
      totals(groups, verdictSplit(groups)),
      // The causes come first, for those who go by keyboard or read on a phone.
      el('div.columns', causes.hasChildNodes() && el('div.side', causes), el('div.wide', releaseTotals(), packageList()), closing),
    ],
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
  return el('section', { id: 'packages' }, el('div.heading', el('h2', 'Packages ', count), search),
    el('p.hint', state.sort ? el('a', { href: link({ sort: '' }) }, 'Put those that do most harm first') : 'Those that do most harm come first.'), results);
}

function packageRows() {
  const rows = shownRows().filter((row) => containsWords(row.name, state.q)).map((row) => {
    const groups = row.groups.filter(matches);
    const count = (test) => countGroups(groups.filter(test)).total;
    return { ...row, ...countGroups(groups), fresh: count((group) => group.change === 'new'), failing: count((group) => group.fails) + row.otherFailures };
  });
  const { key, reversed } = packageOrder();
  // The sort is stable, so ties stay in order of harm.
  if (key) rows.sort((a, b) => (key === 'name' ? naturally(a.name, b.name) : b[key] - a[key]));
  if (reversed) rows.reverse();
  return rows.filter((row) => row.total || !filtering() || (state.change === 'new' && row.news));
}

function packageColumns() {
  const change = Boolean(position().news);
  return [
    change && asAudited() && { key: 'failing', name: 'Failing', title: 'Upgrades, stranded bundles and graph defects that fail the audit' },
    change && { key: 'fresh', name: 'New', title: 'Upgrades that are new or worse' },
    { key: 'stuck', name: 'Stuck', minor: change, title: 'Bundles from which OLM’s own choices do not lead to a channel’s head' },
    { key: 'breaks', name: 'Breaks', minor: true, title: 'Releases that brought a proven break, on an upgrade that OLM chooses' },
    { key: 'rejected', name: 'Rejected', minor: change },
    position().packages.some((row) => countGroups(row.groups).unknown) && { key: 'unknown', name: 'Unknown', minor: true },
    { key: 'conditional', name: 'Conditional', minor: true },
    { key: 'total', name: 'Upgrades', minor: true },
  ].filter(Boolean);
}

// packageOrder has no key for the order of the rows themselves, which is by harm.
function packageOrder() {
  const key = state.sort?.replace(/^-/, '');
  return key === 'name' || packageColumns().some((column) => column.key === key) ? { key, reversed: key !== state.sort } : {};
}

const numberCell = (name, column) => `${name}.number${column.minor ? '.minor' : ''}`;

function sortHeading(spec, { key, name, title }) {
  const order = packageOrder();
  const sorted = order.key === key;
  const direction = (key === 'name') === Boolean(order.reversed) ? 'descending' : 'ascending';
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
  if (key === 'stuck' && row.stuckUnknown) return el('span.zero', { title: 'Not known, as the audit left out some upgrades' }, '–');
  return row[key] ? number(row[key]) : el('span.zero', '0');
}

function packageTags(row) {
  return [
    row.candidate && tag('candidate', 'accent'),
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
    for (const id of rejectingRules(group)) counts.set(id, (counts.get(id) ?? 0) + group.edges);
  }
  const ranked = [...counts].sort((a, b) => b[1] - a[1]);
  const line = ([id, count]) => el('a.rule', { id: `rule-${id}`, href: link({ rule: state.rule === id ? '' : id }), 'aria-current': state.rule === id },
    el('code', id), el('b', number(count)),
    el('span.meter', { style: { width: `${(100 * count) / ranked[0][1]}%` } }),
    el('small', report.rulesById.get(id)?.meaning));
  return ranked.length > 0 && el('section.rules', { id: 'causes' }, el('h2', 'Rules that reject most'),
    el('p.hint', 'Upgrades per rule. One upgrade can break several.'), pagedList(ranked, line, isStacked() ? 3 : 8));
}

function unknownCauses() {
  const causes = position().unknownCauses;
  return causes.length > 0 && section('Why upgrades are unknown', pagedList(causes, (cause) => cause, 3));
}

// verdictSplit says how many rejections protect users, and how many do not, and how many conditional upgrades are likely to fail.
function verdictSplit(groups) {
  const rejected = groups.filter((group) => inScope(group) && group.verdict === 'rejected');
  const part = (impact, words) => {
    const { total } = countGroups(rejected.filter((group) => group[impact]));
    return total > 0 && el('a', { href: link({ verdict: 'rejected', impact }) }, el('b', number(total)), ' ', words);
  };
  const parts = [part('breaking', 'with a proven break'), part('harmless', 'for harmless changes only')].filter(Boolean);
  const likely = countGroups(groups.filter((group) => inScope(group) && group.likely)).total;
  return [
    parts.length > 0 && el('p.split', 'Of the rejected: ', separated(parts, ' · ')),
    likely > 0 && el('p.split', 'Of the conditional: ',
      el('a', { href: link({ verdict: 'conditional', impact: 'likely' }) }, el('b', number(likely)), ' likely to fail wherever the operator is in use')),
  ];
}
