// Verdicts: their words and their marks.

// Worst first.
const VERDICTS = ['rejected', 'unknown', 'conditional', 'accepted'];
const WORDS = {
  rejected: { name: 'Rejected', glyph: '×', meaning: 'Fails even on a fresh install' },
  unknown: { name: 'Unknown', glyph: '?', meaning: 'Could not be checked' },
  conditional: { name: 'Conditional', glyph: '!', meaning: 'Fails on some clusters' },
  accepted: { name: 'Accepted', glyph: '✓', meaning: 'No CRD change stops it' },
  harmless: { name: 'Rejected, but harmless', glyph: '≈', meaning: 'Only the preflight objects, to harmless changes' },
};

const ON_A_CLUSTER = { rejected: 'Fails on this cluster', conditional: 'May fail on what was not seen', accepted: 'Nothing that was seen stops it' };
const meaningWords = (look) => (report.cluster && ON_A_CLUSTER[look])
  || (look === 'accepted' && report.installs ? 'Nothing in the bundles stops it' : WORDS[look].meaning);
const limitWords = () => (report.installs ? 'Files show only some of the reasons why the new operator may not start or work.' : 'Only CRDs are compared.');

const rank = (verdict) => VERDICTS.indexOf(verdict);

const auditedOLM = () => report.olm;
const chosenOLM = () => (Object.hasOwn(report.positions, state.olm) ? state.olm : auditedOLM());
const olmName = (olm = chosenOLM()) => (olm === 'both' ? 'both OLMs' : `OLM ${olm}`);
const asAudited = () => chosenOLM() === auditedOLM();

// position is all that html_switch.go worked out for the chosen OLM. The script decides none of it.
const position = () => report.positions[chosenOLM()];
const rejectingRules = (group) => group.rules ?? [];
const hasHazard = (edge) => edge.group.hazard;
const isHypothetical = (group) => group.hypothetical === true;

// lookOf is how an edge is drawn: by its verdict, with harmless rejections told apart.
const lookOf = ({ group }) => (group.harmless ? 'harmless' : group.verdict);

// With no look, a mark stands for what has no verdict or leaves it alone.
const mark = (look) => el(`span.mark.${look ?? 'plain'}`, { 'aria-hidden': 'true' }, WORDS[look]?.glyph ?? '–');
const badge = (look) => el('span.badge', mark(look), WORDS[look].name);

// countGroups totals groups by verdict. An edge stands for one, a group for all its edges.
function countGroups(groups, weigh = (group) => group.edges) {
  const counts = { total: 0, rejected: 0, unknown: 0, conditional: 0, accepted: 0 };
  for (const group of groups) {
    counts.total += weigh(group);
    counts[group.verdict] += weigh(group);
  }
  return counts;
}

const countEdges = (edges) => countGroups(edges.map((edge) => edge.group), () => 1);

const byVerdict = (counts) => VERDICTS.filter((verdict) => counts[verdict]).map((verdict) => `${number(counts[verdict])} ${verdict}`).join(', ');

function bar(counts) {
  const present = VERDICTS.filter((verdict) => counts[verdict]);
  const title = byVerdict(counts) || 'No upgrades';
  return el('span.bar', { role: 'img', title, 'aria-label': title },
    present.map((verdict) => el(`i.${verdict}`, { style: { 'flex-grow': counts[verdict] } })));
}

function edgeTags(edge) {
  return [
    edge.where && tag(edge.where, 'accent', 'On other OpenShift releases it fares better, or is not offered'),
    edge.change === 'new' && tag('new', 'accent', 'New or worse since the baseline'),
    edge.change === 'fixed' && tag('fixed', 'accepted', 'Better than in the baseline'),
    edge.newlyDetected && tag('newly detected', 'plain', 'The release that saved the baseline did not look for this, so it does not fail the audit'),
    edge.assumed && tag('assumed', 'conditional', 'The bundle declares no edge'),
    isHypothetical(edge.group) && tag('hypothetical', 'plain', 'OLM v1 cannot install the source'),
    edge.waived && tag('waived'),
    edge.warned && tag(`warning: ${edge.warned}`, 'conditional', 'Its --warn class keeps it from failing the audit'),
    edge.group.likely && tag('likely', 'rejected', 'Likely to fail wherever the operator is in use'),
    edge.group.breaking && tag('breaking', 'rejected', 'A custom resource proves a break'),
    hasHazard(edge) && tag('hazard', 'conditional', 'Does harm even if every gate passes'),
  ];
}

function describeEdge(pkg, edge) {
  const traits = [edge.where, isHypothetical(edge.group) && 'hypothetical', edge.group.likely && 'likely', hasHazard(edge) && 'hazard',
    edge.change !== 'unchanged' && edge.change, edge.assumed && 'assumed', edge.waived && 'waived', edge.warned && 'only a warning'];
  return [`${hopLabel(pkg, edge)}: ${WORDS[lookOf(edge)].name}`, ...traits.filter(Boolean)].join(', ');
}

// opens gives the attributes of a link that opens an edge in the panel.
const opens = (edge, changes) => ({ href: edgeLink(edge, changes), 'data-hop': hopKey(edge) });

// hopLink names a hop, and links to it unless the audit left that edge out.
function hopLink(pkg, hop, text = hopLabel(pkg, hop)) {
  const edge = edgeOf(pkg, hop);
  if (!edge) return el('span.version', text);
  const label = describeEdge(pkg, edge);
  return el('a.hop', { ...opens(edge), title: label, 'aria-label': label }, mark(lookOf(edge)), el('span.version', text));
}
