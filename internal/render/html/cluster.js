// A cluster: a line for each operator, and a page with its plan.

const operatorLink = (row) => packageLink(row.name, { installation: row.installation });

function clusterPage() {
  const { cluster, plan } = report;
  return [
    titleBar(sourceName(report.catalog), cluster.openshift && `OpenShift ${cluster.openshift}`, cluster.kubernetes && `Kubernetes ${cluster.kubernetes}`,
      cluster.toOpenShift && `to move to OpenShift ${cluster.toOpenShift}`),
    outcome(),
    el('p.lead', plan.headline),
    cluster.unseen?.map((what) => callout('unknown', 'Not seen:', what)),
    operatorList(),
    el('div.closing', plan.images && section('Bundle images on the routes', codeBlock('To mirror', plan.images.join('\n'))), waiverList(), provenance()),
  ];
}

function operatorList() {
  const all = position().packages;
  if (!all.length) return empty('No operator was found.');
  const results = el('div.card.operators');
  const line = (row) => {
    const { operator } = row;
    return el('a.operator', { href: operatorLink(row) },
      el('span', el('b', row.name), el('small.block', operator.where)),
      el('span.version', operator.runs, operator.next && ` → ${operator.next}`),
      el('span', el('span.hop', mark(operator.look), operator.standing), operator.later && el('small.block', `Then ${operator.later}`)),
      el('span', operator.move && tag(operator.move, operator.holdsBack ? 'rejected' : 'plain'), operator.cause && el('small.clamped', operator.cause)));
  };
  function redraw() {
    const rows = all.filter((row) => containsWords(`${row.name} ${row.operator.where}`, state.q));
    fill(results, rows.length ? rows.map(line) : empty('No operator matches.'));
  }
  redraw();
  return el('section', { id: 'packages' },
    el('div.heading', el('h2', 'Operators, and their next upgrades'), (all.length > 5 || state.q) && searchBox('q', 'Search operators', redraw)), results);
}

function operatorPage(pkg) {
  const { operator } = pkg.row;
  const { plan } = pkg;
  const remedy = ({ action, commands }) => el('li', el('p', action), commands && codeBlock('Commands', commands.join('\n')));
  const part = (title, ...body) => el('section.card.padded', el('h2', title), body);
  return el('div.route-page',
    titleBar(pkg.name, operator.where, `runs ${operator.runs}`),
    el(`p.outcome.${operator.look ?? 'plain'}`, mark(operator.look), el('span', el('b', plan.headline), ' ', plan.why), operator.move && el('small', operator.move)),
    plan.problems?.map((line) => callout('rejected', '', line)),
    plan.unseen?.map((what) => callout('unknown', 'Not seen:', what)),
    plan.route && part('OLM’s route', plan.route.length > 1 && el('p.hint', 'Each step is judged as if what stops the earlier ones had been cleared.'),
      stepList(pkg, plan.from, plan.route, plan.head)),
    plan.remedies && part('What to do', el('ol.remedies', plan.remedies.map(remedy))),
    plan.detour && part('A way round', stepList(pkg, plan.from, plan.detour, plan.head)),
    facts([['Catalog', plan.catalog], ['Channels', plan.channels?.join(', ')], ['Head', plan.head && labelOf(pkg, plan.head)]]));
}
