// A cluster: its plan, a line for each operator, and a page with that operator's route.

const operatorLink = (row) => packageLink(row.name, { installation: row.installation });
const unseenNotice = (unseen) => unseen && callout('unknown', 'Not seen:', unseen.map((what) => el('div', what)));

function clusterPage() {
  const { cluster, plan } = report;
  return [
    titleBar(sourceName(report.catalog), cluster.openshift && `OpenShift ${cluster.openshift}`, cluster.kubernetes && `Kubernetes ${cluster.kubernetes}`,
      cluster.toOpenShift && `to move to OpenShift ${cluster.toOpenShift}`),
    outcome(),
    el('p.lead', plan.headline),
    unseenNotice(cluster.unseen),
    plan.steps && planSteps(plan.steps),
    operatorList(),
    el('div.closing', plan.images?.map(({ title, images }) => section(title, codeBlock('To mirror', images.join('\n')))), waiverList(), provenance()),
  ];
}

const remedy = ({ action, commands }) => el('li', el('p', action), commands && codeBlock('Commands', commands.join('\n')));

function planSteps(steps) {
  const stages = [];
  for (const step of steps) {
    if (step.stage || !stages.length) stages.push([]);
    stages.at(-1).push(step);
  }
  return el('section.card.padded', { id: 'plan' }, el('h2', 'The plan'),
    stages.map((stage) => [stage[0].stage && el('h3', stage[0].stage), el('ol.remedies', { start: stage[0].number }, stage.map(remedy))]));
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
      el('span', el('span.hop', mark(operator.look), operator.standing),
        operator.later && el('small.block', el('span.hop', operator.laterLook && mark(operator.laterLook), `Then: ${operator.later}`))),
      el('span', operator.move && tag(operator.move, operator.moveLook), operator.cause && el('small.clamped', operator.cause)));
  };
  function redraw() {
    const rows = all.filter((row) => containsWords(`${row.name} ${row.operator.where}`, state.q));
    fill(results, rows.length ? rows.map(line) : empty('No operator matches.'));
  }
  redraw();
  return el('section', { id: 'packages' },
    el('div.heading', el('h2', 'Next upgrades'), (all.length > 5 || state.q) && searchBox('q', 'Search operators', redraw)), results);
}

function operatorPage(pkg) {
  const { operator } = pkg.row;
  const { plan } = pkg;
  const detourStep = (step) => el('li.step', mark(step.look),
    el('div', el('b.version', hopLabel(pkg, step)), ' ', el('span.muted', WORDS[step.look].name), step.causes && pagedList(step.causes, (line) => line, 2)));
  const part = (title, ...body) => el('section.card.padded', el('h2', title), body);
  return el('div.route-page',
    titleBar(pkg.name, operator.where, `runs ${operator.runs}`),
    el(`p.outcome.${operator.look ?? 'plain'}`, mark(operator.look),
      el('span', el('b', operator.next && `Next, ${operator.next}: `, operator.standing, '.'), operator.later && ` Then: ${operator.later}.`, ' ', plan.why),
      operator.move && el('small', operator.move)),
    plan.problems?.map((line) => callout('rejected', '', line)),
    unseenNotice(plan.unseen),
    plan.route && part('OLM’s route', plan.route.length > 1 && el('p.hint', 'Each step is judged as if what stops the earlier ones had been cleared.'),
      stepList(pkg, plan.from, plan.route, plan.head)),
    plan.remedies && part('What to do', el('ol.remedies', plan.remedies.map(remedy))),
    plan.detour && part('A way round', el('ol.route', plan.detour.map(detourStep))),
    facts([['Catalog', plan.catalog], ['Channels', plan.channels?.join(', ')], ['Head', plan.head && labelOf(pkg, plan.head)]]));
}
