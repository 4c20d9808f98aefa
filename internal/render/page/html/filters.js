// The filter bar and the verdict totals, shared by the overview and the packages.

const IMPACTS = [['breaking', 'Proven break'], ['unproven', 'Unproven change'], ['harmless', 'Harmless only'], ['hazard', 'Hazard'], ['likely', 'Likely to fail'], ['hypothetical', 'Hypothetical']];
const filtering = () => FILTERS.some((name) => state[name]);

// inScope applies every filter but the verdict, so that the totals can show all four.
function inScope(group) {
  return (!state.via || group.via?.includes(state.via))
    && (!state.impact || group[state.impact] === true)
    && (!state.change || group.change === state.change)
    && (!state.rule || group.rules?.includes(state.rule));
}

const matches = (group) => inScope(group) && (!state.verdict || group.verdict === state.verdict);

function picker(name, label, options, value = state[name] ?? '') {
  const onchange = (event) => go({ [name]: event.target.value, at: '' });
  return el('label.picker', el('span', label), el('select', { id: `pick-${name}`, onchange },
    options.map(([key, text]) => el('option', { value: key, selected: key === value }, text))));
}

const olmPicker = () => picker('olm', 'OLM',
  [['both', 'Both'], ['v1', 'v1'], ['v0', 'Classic']].filter(([olm]) => report.positions[olm]), chosenOLM());

function filterBar() {
  const any = ['', 'Any'];
  return el('div.filters', { id: 'filters', role: 'group', 'aria-label': 'Filters' },
    picker('verdict', 'Verdict', [any, ...VERDICTS.map((verdict) => [verdict, WORDS[verdict].name])]),
    picker('via', 'Edge kind', [any, ...['replaces', 'skips', 'skipRange'].map((via) => [via, via])]),
    picker('impact', 'Impact', [any, ...IMPACTS]),
    report.baseline && picker('change', 'Since baseline', [any, ['new', 'New'], ['fixed', 'Fixed'], ['unchanged', 'Unchanged']]),
    state.rule && el('a.chip', { href: link({ rule: '' }), title: 'Remove this filter' }, 'Rejected by ', el('code', state.rule), ' ×'),
    filtering() && el('a.resets', { id: 'clear', href: link({ ...NO_FILTERS, at: '', q: '', find: '' }) }, 'Clear filters'));
}

// switchNotices say what the chosen OLM cannot show.
function switchNotices() {
  const classic = chosenOLM() === 'v1' ? report.classicOnly.filter((name) => !chosenRelease() || name === chosenRelease()) : [];
  return [
    !asAudited() && callout('accent', `Shown for ${olmName()}.`, `The outcome is that of ${olmName(report.olm)}. To learn what would fail the run`,
      report.baseline && ', and what is worse or better than in the baseline', `, pass --olm ${chosenOLM()}.`,
      shownRows().some((row) => row.stuckUnknown) && ' The audit left out some upgrades, so it cannot say who is stranded.'),
    classic.length > 0 && callout('conditional', `OpenShift ${releaseWords(classic)} has no OLM v1,`,
      asAudited() ? 'so the results for it are those of classic OLM.' : ['so nothing is shown for it. ', el('a', { href: link({ olm: 'v0' }) }, 'Switch to classic OLM')]),
  ];
}

// titleBar names a page, and has its switches.
const titleBar = (name, ...about) => el('div.title', el('h1', name), el('p', separated(about, ' · ')),
  !report.cluster && el('div.filters.platform', { id: 'platform', role: 'group', 'aria-label': 'Platform' }, releasePicker(), olmPicker()));

// totals draws a tile per verdict, each of which toggles that filter.
function totals(groups) {
  const counts = countGroups(groups.filter(inScope));
  return el('div.totals', VERDICTS.map((verdict) => {
    const chosen = state.verdict === verdict;
    return el(counts[verdict] ? 'a.total' : 'a.total.none', { id: `total-${verdict}`, href: link({ verdict: chosen ? '' : verdict, at: '' }), 'aria-current': chosen },
      badge(verdict),
      el('span.figure', el('b', number(counts[verdict]))),
      el('small.meaning', meaningWords(verdict)));
  }), bar(counts), el('p.splits', SPLITS.map(([verdict, impact, words]) => {
    const { total } = countGroups(groups.filter((group) => inScope(group) && group[impact] && (!verdict || group.verdict === verdict)));
    return total > 0 && el('a.split', { href: link({ verdict, impact }) }, el('b', number(total)), ` ${verdict} ${words}`);
  })));
}

// SPLITS are the parts of the totals that a reader should weigh differently, as [verdict, impact, words].
const SPLITS = [
  ['rejected', 'breaking', 'with a proven break'], ['rejected', 'harmless', 'for harmless changes only'], ['conditional', 'likely', 'and likely to fail wherever the operator is in use'],
  ['', 'hypothetical', 'hypothetical: OLM v1 cannot install the old bundle, so see these under classic OLM'],
];

// searchable gives a search box, and the results that draw makes for its text. The text is kept in the address, under a name.
// Enter follows the first link of the results that is marked as a hit.
function searchable(name, label, draw) {
  const results = el('div', draw(state[name] ?? ''));
  const oninput = ({ target }) => {
    remember({ [name]: target.value });
    fill(results, draw(target.value));
  };
  const onkeydown = ({ key }) => key === 'Enter' && results.querySelector('a.hit')?.click();
  return [el('input', { id: `search-${name}`, type: 'search', placeholder: label, 'aria-label': label, autocomplete: 'off', value: state[name], oninput, onkeydown }), results];
}

const containsWords = (text, query) => query.toLowerCase().split(/\s+/).every((word) => text.toLowerCase().includes(word));
