// What the run concluded, what it read, and what it excused.

const sourceName = (catalog) => (catalog.kind === 'stdin' ? 'Standard input' : catalog.source || (catalog.kind === 'cluster' ? 'The cluster' : 'Catalog'));

const OUTCOMES = new Map([['pass', ['accepted', 'The audit passes.']], ['fail', ['rejected', 'The audit fails.']]]);

function outcome() {
  const [plain, heading] = OUTCOMES.get(report.summary.outcome) ?? ['unknown', 'The audit is incomplete.'];
  const look = plain === 'accepted' && report.losesData ? 'conditional' : plain;
  return el(`p.outcome.${look}`, mark(look), el('span', el('b', heading), ' ', report.outcomeReason),
    el('small', `Judged for ${report.platform}, `, el('code', `--fail-on ${report.settings.failOn}`), report.baseline && ', against the baseline',
      report.setup && `. ${report.setup}`),
    (report.cautions ?? []).map((line) => el('small', el('b', line))));
}

function provenance() {
  const { catalog, baseline, settings, summary, tool } = report;
  const digest = (source) => source.digest && el('code', source.digest);
  const pair = catalog.kind === 'pair';
  return section('About this audit', facts([
    ['Source', !pair && !report.cluster && `${sourceName(catalog)} (${catalog.kind})`],
    ['Digest', digest(catalog)],
    ['Baseline', baseline && [`${sourceName(baseline)} (${baseline.kind}) `, digest(baseline)]],
    ['Unchanged', summary.unchangedPackages && `${plural(summary.unchangedPackages, 'package')}, neither read nor listed`],
    ['Bundles read', !pair && `${number(summary.bundlesRead)} of ${number(summary.bundles)}`],
    ['Candidates', settings.candidates?.join(', ')],
    ['Only packages', settings.packages?.join(', ')],
    ['Only channels', settings.channels?.join(', ')],
    ['Only edges', settings.edges?.join(', ')],
    ['Opt-in rules', settings.enable?.join(', ')],
    ['OpenShift', settings.openshift?.join(', ')],
    ['Cluster', settings.kubeVersion && `Kubernetes ${settings.kubeVersion}`],
    ['Proofs', settings.prove ? 'On' : 'Off, so findings have no impact or witness'],
    ['Mirrors', [['OLM v1', tool.olmV1], ['OLM v0', tool.olmV0], ['crdify', tool.crdify], ['Kubernetes', tool.kubernetes]]
      .map(([name, version]) => version && el('div', `${name}: ${version}`))],
    ['Made by', `catalog-audit ${tool.version}`],
  ]), el('p.hint', `${limitWords()} An accepted upgrade can still fail for other reasons.`));
}

function waiverList() {
  return report.waivers.length > 0 && section('Waivers',
    el('p.hint', 'A waiver changes the outcome, never a verdict.'), pagedList(report.waivers, waiverLine, 6));
}

function waiverLine(waiver) {
  const selectors = ['package', 'from', 'to', 'crd', 'path', 'rule', 'finding', 'openshift', 'expires', 'file'].filter((key) => waiver[key]);
  return [
    waiver.reason,
    waiver.status && tag(waiver.status, ['expired', 'unused'].includes(waiver.status) ? 'conditional' : 'plain'),
    el('small.block', selectors.map((key) => `${key}: ${waiver[key]}`).join(' · ')),
  ];
}
