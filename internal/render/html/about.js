// What the run concluded, what it read, and what it excused.

const sourceName = (catalog) => (catalog.kind === 'stdin' ? 'Standard input' : catalog.source || 'Catalog');

function outcome() {
  const { summary, settings } = report;
  const terms = el('small', `OLM ${auditedOLM()}, `, el('code', `--fail-on ${settings.failOn}`), report.baseline && ', against the baseline');
  const say = (look, heading, text) => el(`p.outcome.${look}`, mark(look), el('span', el('b', heading), ' ', text), terms);
  if (summary.outcome === 'fail') return say('rejected', 'The audit fails.', report.catalog.kind !== 'pair' && failures());
  if (summary.outcome !== 'pass') return say('unknown', 'The audit is incomplete.', `Nothing fails, but ${plural(summary.edges.unknown, 'upgrade')} could not be checked.`);
  const left = ['rejected', 'unknown'].filter((verdict) => summary.edges[verdict]);
  return say('accepted', 'The audit passes.', left.length > 0
    && `Upgrades that do not count against it: ${left.map((verdict) => `${number(summary.edges[verdict])} ${verdict}`).join(', ')}.`);
}

function failures() {
  const stranded = report.packages.reduce((sum, row) => sum + (row.failingStranded ?? 0), 0);
  const edges = report.summary.failing - stranded;
  const parts = [edges > 0 && plural(edges, 'upgrade'), stranded > 0 && plural(stranded, 'newly stranded bundle')];
  return `${parts.filter(Boolean).join(' and ')} ${report.summary.failing === 1 ? 'counts' : 'count'} against it.`;
}

function provenance() {
  const { catalog, baseline, settings, summary, tool } = report;
  const digest = (source) => source.digest && el('code', source.digest);
  const pair = catalog.kind === 'pair';
  return section('About this audit', facts([
    ['Source', !pair && `${sourceName(catalog)} (${catalog.kind})`],
    ['Digest', digest(catalog)],
    ['Baseline', baseline && [`${sourceName(baseline)} (${baseline.kind}) `, digest(baseline)]],
    ['Unchanged', summary.unchangedPackages && `${plural(summary.unchangedPackages, 'package')}, neither read nor listed`],
    ['Bundles read', !pair && `${number(summary.bundlesRead)} of ${number(summary.bundles)}`],
    ['Candidates', settings.candidates?.join(', ')],
    ['Only packages', settings.packages?.join(', ')],
    ['Only channels', settings.channels?.join(', ')],
    ['Only edges', settings.edges?.join(', ')],
    ['Opt-in rules', settings.enable?.join(', ')],
    ['Cluster', settings.kubeVersion && `Kubernetes ${settings.kubeVersion}`],
    ['Proofs', settings.prove ? 'On' : 'Off, so findings have no impact or witness'],
    ['Mirrors', [['OLM v1', tool.olmV1], ['OLM v0', tool.olmV0], ['crdify', tool.crdify], ['Kubernetes', tool.kubernetes]]
      .map(([name, version]) => version && el('div', `${name}: ${version}`))],
    ['Made by', `catalog-audit ${tool.version}`],
  ]), el('p.hint', 'Only CRDs are compared. An accepted upgrade can still fail for other reasons.'));
}

function waiverList() {
  return report.waivers.length > 0 && section('Waivers',
    el('p.hint', 'A waiver changes the outcome, never a verdict.'), pagedList(report.waivers, waiverLine, 6));
}

function waiverLine(waiver) {
  const selectors = ['package', 'from', 'to', 'crd', 'path', 'rule', 'finding', 'expires'].filter((key) => waiver[key]);
  return [
    waiver.reason,
    waiver.status && tag(waiver.status, ['expired', 'unused'].includes(waiver.status) ? 'conditional' : 'plain'),
    el('small.block', selectors.map((key) => `${key}: ${waiver[key]}`).join(' · ')),
  ];
}
