// What the run concluded, what it read, and what it excused.

const OUTCOMES = new Map([['pass', ['accepted', 'The audit passes:']], ['fail', ['rejected', 'The audit fails:']]]);

function outcome() {
  const [plain, heading] = OUTCOMES.get(report.summary.outcome) ?? ['unknown', 'The audit is incomplete:'];
  const look = plain === 'accepted' && report.losesData ? 'conditional' : plain;
  return [
    el(`p.outcome.${look}`, mark(look), el('span', el('b', heading), ' ', report.outcomeReason), el('small', report.scope), report.cautions?.map((line) => el('small', el('b', line)))),
    report.unchecked?.length > 0 && section('Could not be checked', pagedList(report.unchecked, (line) => line, 3)),
    report.overall?.length > 0 && section('Beyond single packages', pagedList(report.overall, (line) => line, 5)),
  ];
}

const closing = (...first) => el('div.closing', first,
  report.waivers.length > 0 && section('Waivers', el('p.hint', 'A waiver changes the outcome, never a verdict.'), pagedList(report.waivers, (line) => line, 6)), provenance());

function provenance() {
  const { catalog, baseline, settings, summary, tool } = report;
  const input = ({ source, kind, commit, digest }) => [`${source} (${kind}) `, el('code', commit ? `commit ${commit}` : digest)];
  return section('About this audit', facts([
    ['Source', catalog.source && input(catalog)],
    ['Baseline', baseline && input(baseline)],
    ['Fails on', settings.failOn],
    ['Unchanged', summary.unchangedPackages && `${plural(summary.unchangedPackages, 'package')}, neither read nor listed`],
    ['Candidates', settings.candidates?.join(', ')],
    ['Opt-in rules', settings.enable?.join(', ')],
    ['Proofs', settings.prove ? 'On' : 'Off, so findings have no impact or witness'],
    ['Judged as', [['OLM v1', tool.olmV1], ['Classic OLM', tool.olmV0], ['crdify', tool.crdify], ['Kubernetes', tool.kubernetes]]
      .map(([name, version]) => version && el('div', `${name}: ${version}`))],
    ['Made by', `catalog-audit ${tool.version}`],
  ]), el('p.hint', `${limitWords()} An accepted upgrade can still fail for other reasons.`));
}
