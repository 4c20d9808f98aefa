// Verdicts: their words, their marks, and which gates count.

// Worst first.
const VERDICTS = ['rejected', 'unknown', 'conditional', 'accepted'];
const WORDS = {
  rejected: { name: 'Rejected', glyph: '×', meaning: 'Fails even on a fresh install' },
  unknown: { name: 'Unknown', glyph: '?', meaning: 'Could not be checked' },
  conditional: { name: 'Conditional', glyph: '!', meaning: 'Fails on some clusters' },
  accepted: { name: 'Accepted', glyph: '✓', meaning: 'No CRD change stops it' },
  harmless: { name: 'Rejected, but harmless', glyph: '≈', meaning: 'Only the preflight objects, to harmless changes' },
};
const GATES = { preflight: 'OLM v1 preflight', apiserver: 'API server', olmv0: 'OLM v0' };

const known = (verdict) => (VERDICTS.includes(verdict) ? verdict : 'unknown');
const rank = (verdict) => VERDICTS.indexOf(known(verdict));

const auditedOLM = () => (report.settings.olm === 'v0' ? 'v0' : 'v1');
const chosenOLM = () => (state.olm === 'v0' || state.olm === 'v1' ? state.olm : auditedOLM());
const verdictOf = (group) => group[chosenOLM()].verdict;
const rejectingRules = (group) => group[chosenOLM()].rules ?? [];

function countedGates(pkg) {
  if (chosenOLM() === 'v0') return ['apiserver', 'olmv0'];
  return pkg.preflightOff ? ['apiserver'] : ['preflight', 'apiserver'];
}

// lookOf is an edge's verdict, with harmless rejections told apart.
function lookOf({ group }) {
  const verdict = verdictOf(group);
  return verdict === 'rejected' && group.harmless && chosenOLM() === 'v1' ? 'harmless' : verdict;
}

const mark = (look) => el(`span.mark.${look}`, { 'aria-hidden': 'true' }, WORDS[look].glyph);
const badge = (look) => el('span.badge', mark(look), WORDS[look].name);

// countGroups totals groups by verdict. An edge stands for one, a group for all its edges.
function countGroups(groups, weigh = (group) => group.edges) {
  const counts = { total: 0, rejected: 0, unknown: 0, conditional: 0, accepted: 0 };
  for (const group of groups) {
    counts.total += weigh(group);
    counts[verdictOf(group)] += weigh(group);
  }
  return counts;
}

const countEdges = (edges) => countGroups(edges.map((edge) => edge.group), () => 1);

function bar(counts) {
  const present = VERDICTS.filter((verdict) => counts[verdict]);
  const title = present.map((verdict) => `${number(counts[verdict])} ${verdict}`).join(', ') || 'No upgrades';
  return el('span.bar', { role: 'img', title, 'aria-label': title },
    present.map((verdict) => el(`i.${verdict}`, { style: { 'flex-grow': counts[verdict] } })));
}

function edgeTags(edge) {
  return [
    edge.change === 'new' && tag('new', 'accent', 'New or worse since the baseline'),
    edge.change === 'fixed' && tag('fixed', 'accepted', 'Better than in the baseline'),
    edge.waived && tag('waived'),
    edge.group.breaking && tag('breaking', 'rejected', 'A custom resource proves a break'),
    edge.group.hazard && tag('hazard', 'conditional', 'Does harm even if every gate passes'),
  ];
}

function describeEdge(pkg, edge) {
  const traits = [edge.group.hazard && 'hazard', edge.change !== 'unchanged' && edge.change, edge.waived && 'waived'];
  return [`${hopLabel(pkg, edge)}: ${WORDS[lookOf(edge)].name}`, ...traits.filter(Boolean)].join(', ');
}

// opens gives the attributes of a link that opens an edge in the panel.
const opens = (edge) => ({ href: edgeLink(edge), 'data-hop': hopKey(edge) });

// hopLink names a hop, and links to it unless the audit left that edge out.
function hopLink(pkg, hop, text = hopLabel(pkg, hop)) {
  const edge = edgeOf(pkg, hop);
  if (!edge) return el('span.version', text);
  const label = describeEdge(pkg, edge);
  return el('a.hop', { ...opens(edge), title: label, 'aria-label': label }, mark(lookOf(edge)), el('span.version', text));
}
