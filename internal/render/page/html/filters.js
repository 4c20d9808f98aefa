// The filter bar and the verdict totals, shared by the overview and the packages.

const IMPACTS = [['breaking', 'Proven break'], ['unproven', 'Unproven change'], ['harmless', 'Harmless only'], ['hazard', 'Hazard'], ['likely', 'Likely to fail'], ['hypothetical', 'Hypothetical']];
const filtering = () => FILTERS.some((name) => state[name]);

// inScope applies every filter but the verdict, so that the totals can show all four.
function inScope(group) {
  return (!state.via || group.via?.includes(state.via))
    && (!state.impact || group[state.impact] === true)
    && (!state.change || group.change === state.change)
    && (!state.rule || rejectingRules(group).includes(state.rule));
}

const matches = (group) => inScope(group) && (!state.verdict || group.verdict === state.verdict);

function picker(name, label, options, value = state[name] ?? '') {
  const onchange = (event) => go({ [name]: event.target.value, at: '' });
  return el('label.picker', el('span', label), el('select', { id: `pick-${name}`, onchange },
    options.map(([key, text]) => el('option', { value: key, selected: key === value }, text))));
}

const olmPicker = () => picker('olm', 'OLM',
  [['both', 'Both'], ['v1', 'v1'], ['v0', 'v0 (classic)']].filter(([olm]) => report.positions[olm]), chosenOLM());

// targetBar holds the switches that every part of a page follows.
const targetBar = () => el('div.filters.platform', { id: 'platform', role: 'group', 'aria-label': 'Platform' }, releasePicker(), olmPicker());

function filterBar() {
  const any = ['', 'Any'];
  const cleared = Object.fromEntries([...FILTERS, 'at', 'q', 'find'].map((name) => [name, '']));
  return el('div.filters', { id: 'filters', role: 'group', 'aria-label': 'Filters' },
    picker('verdict', 'Verdict', [any, ...VERDICTS.map((verdict) => [verdict, WORDS[verdict].name])]),
    picker('via', 'Edge kind', [any, ...['replaces', 'skips', 'skipRange'].map((via) => [via, via])]),
    picker('impact', 'Impact', [any, ...IMPACTS]),
    report.baseline && picker('change', 'Since baseline', [any, ['new', 'New'], ['fixed', 'Fixed'], ['unchanged', 'Unchanged']]),
    state.rule && el('a.chip', { href: link({ rule: '' }), title: 'Remove this filter' }, 'Rejected by ', el('code', state.rule), ' ×'),
    filtering() && el('a.resets', { id: 'clear', href: link(cleared) }, 'Clear filters'));
}

const otherOLMNotice = () => position().notice && callout('accent', `Shown for ${olmName()}.`, position().notice);

// titleBar names a page, and has its switches.
const titleBar = (name, ...about) => el('div.title', el('h1', name), el('p', separated(about, ' · ')), !report.cluster && targetBar());

function share(part, whole) {
  const percent = (100 * part) / whole;
  if (percent < 1) return '<1%';
  return percent > 99 && part < whole ? '>99%' : `${Math.round(percent)}%`;
}

// totals draws a tile per verdict, each of which toggles that filter.
function totals(groups, footnote) {
  const counts = countGroups(groups.filter(inScope));
  return el('div.totals', VERDICTS.map((verdict) => {
    const chosen = state.verdict === verdict;
    return el(counts[verdict] ? 'a.total' : 'a.total.none', { id: `total-${verdict}`, href: link({ verdict: chosen ? '' : verdict, at: '' }), 'aria-current': chosen },
      badge(verdict),
      el('span.figure', el('b', number(counts[verdict])), counts[verdict] > 0 && el('small', share(counts[verdict], counts.total))),
      el('small.meaning', meaningWords(verdict)));
  }), bar(counts), footnote, hypotheticalSplit(groups));
}

// hypotheticalSplit counts apart the upgrades that no cluster can take.
function hypotheticalSplit(groups) {
  const counts = countGroups(groups.filter((group) => inScope(group) && isHypothetical(group)));
  return counts.total > 0 && el('p.split', { id: 'hypothetical' }, 'Of all these, ',
    el('a', { href: link({ impact: 'hypothetical' }) }, el('b', number(counts.total)), ' hypothetical'),
    ` (${byVerdict(counts)}): OLM v1 cannot install the source, so only CRDs count. `,
    el('a', { href: link({ olm: 'v0', impact: '' }) }, 'See them under classic OLM'));
}

// searchBox calls redraw on each keystroke, and keeps its text in the address.
function searchBox(name, label, redraw) {
  const oninput = (event) => {
    remember({ [name]: event.target.value });
    redraw();
  };
  return el('input', { id: `search-${name}`, type: 'search', placeholder: label, 'aria-label': label, autocomplete: 'off', value: state[name], oninput });
}

function containsWords(text, query = '') {
  const lower = text.toLowerCase();
  return query.toLowerCase().split(/\s+/).every((word) => lower.includes(word));
}
