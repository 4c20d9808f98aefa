// Verdicts: their words and their marks.

// Worst first.
const VERDICTS = ['rejected', 'unknown', 'conditional', 'accepted'];
const WORDS = {
  rejected: { name: 'Rejected', glyph: '×', meaning: 'Fails even on a fresh install' },
  unknown: { name: 'Unknown', glyph: '?', meaning: 'Could not be checked' },
  conditional: { name: 'Conditional', glyph: '!', meaning: 'Fails on some clusters' },
  accepted: { name: 'Accepted', glyph: '✓', meaning: 'No CRD change stops it' },
  assumed: { name: 'Accepted, if the edge is added', glyph: '+', meaning: 'The bundle declares no such edge, so OLM does not offer it' },
  harmless: { name: 'Rejected, but harmless', glyph: '≈', meaning: 'Only the preflight objects, to harmless changes' },
};

const ON_A_CLUSTER = { rejected: 'Fails on this cluster', conditional: 'May fail on what was not seen', accepted: 'Nothing that was seen stops it' };
const meaningWords = (look) => (report.cluster && ON_A_CLUSTER[look])
  || (look === 'accepted' && report.installs ? 'Nothing in the bundles stops it' : WORDS[look].meaning);
const limitWords = () => (report.installs ? 'Files show only some of the reasons why the new operator may not start or work.' : 'Only CRDs are compared.');

const rank = (verdict) => VERDICTS.indexOf(verdict);

const chosenOLM = () => (Object.hasOwn(report.positions, state.olm) ? state.olm : report.olm);
const olmName = (olm = chosenOLM()) => ({ both: 'both OLMs', v0: 'classic OLM', v1: 'OLM v1' })[olm];
const asAudited = () => chosenOLM() === report.olm;

// position is all that switch.go worked out for the chosen OLM. The script decides none of it.
const position = () => report.positions[chosenOLM()];

// lookOf is how an edge is drawn: by its verdict, with harmless rejections and assumed edges told apart.
const lookOf = ({ group, assumed }) => (group.harmless ? 'harmless' : assumed && group.verdict === 'accepted' ? 'assumed' : group.verdict);

// With no look, a mark stands for what has no verdict or leaves it alone.
const mark = (look) => el(`span.mark.${look ?? 'plain'}`, { 'aria-hidden': 'true' }, WORDS[look]?.glyph ?? '–');
const badge = (look) => el('span.badge', mark(look), WORDS[look].name);

// countGroups totals groups by verdict. A row's group says how many edges it has, and an edge's own stands for one.
function countGroups(groups) {
  const counts = { total: 0, rejected: 0, unknown: 0, conditional: 0, accepted: 0 };
  for (const { verdict, edges = 1 } of groups) for (const key of ['total', verdict]) counts[key] += edges;
  return counts;
}

const countEdges = (edges) => countGroups(edges.map((edge) => edge.group));

function bar(counts) {
  const present = VERDICTS.filter((verdict) => counts[verdict]);
  const title = present.map((verdict) => `${number(counts[verdict])} ${verdict}`).join(', ') || 'No upgrades';
  return el('span.bar', { role: 'img', title, 'aria-label': title },
    present.map((verdict) => el(`i.${verdict}`, { style: { 'flex-grow': counts[verdict] } })));
}

const NEWLY_DETECTED = ['newly detected', 'plain', 'The run that saved the baseline did not look for this, so it does not fail the audit'];

// traitsOf gives what else there is to know of an edge, as arguments for tag.
const traitsOf = (edge) => [
  edge.where && [edge.where, 'accent', 'On other OpenShift releases it fares better, or is not offered'],
  edge.change === 'new' && ['new', 'accent', 'New or worse since the baseline'],
  edge.change === 'fixed' && ['fixed', 'accepted', 'Better than in the baseline'],
  edge.newlyDetected && NEWLY_DETECTED,
  edge.assumed && ['assumed', 'conditional', 'The bundle declares no edge'],
  edge.group.hypothetical && ['hypothetical', 'plain', 'OLM v1 cannot install the source'],
  edge.waived && ['waived'],
  edge.warned && [`warning: ${edge.warned}`, 'conditional', 'Its --warn class keeps it from failing the audit'],
  edge.group.likely && ['likely', 'rejected', 'Likely to fail wherever the operator is in use'],
  edge.group.breaking && ['breaking', 'rejected', 'A custom resource proves a break'],
  edge.group.hazard && ['hazard', 'conditional', 'Does harm even if every gate passes'],
].filter(Boolean);

const edgeTags = (edge) => traitsOf(edge).map((trait) => tag(...trait));
const describeEdge = (pkg, edge) => [`${hopLabel(pkg, edge)}: ${WORDS[lookOf(edge)].name}`, ...traitsOf(edge).map(([word]) => word)].join(', ');

// opens gives the attributes of a link that opens an edge in the panel.
const opens = (edge, changes) => ({ href: edgeLink(edge, changes), 'data-hop': hopKey(edge) });

// hopLink names a hop, and links to it unless the audit left that edge out.
function hopLink(pkg, hop, text = hopLabel(pkg, hop), changes = {}) {
  const edge = edgeOf(pkg, hop);
  if (!edge) return el('span.version', text);
  const label = describeEdge(pkg, edge);
  return el('a.hop', { ...opens(edge, changes), title: label, 'aria-label': label }, mark(lookOf(edge)), el('span.version', text));
}
