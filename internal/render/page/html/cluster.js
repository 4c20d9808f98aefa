// A cluster: its plan, a line for each operator, and a page with that operator's route.

const operatorLink = (row) => packageLink(row.name, { installation: row.installation });
const whereOf = ({ namespace, olm }) => [namespace, olmName(olm)].filter(Boolean).join(' · ');

function clusterPage() {
  const { news } = position();
  return [
    titleBar(report.title),
    outcome(),
    el('p.lead', news.headline),
    el('div', { id: 'plan' }, blockCard(news.blocks)),
    operatorList(),
    closing(blockCard(news.asides)),
  ];
}

function operatorList() {
  const all = position().packages;
  if (!all.length) return empty('No operator was found.');
  const line = (row) => {
    const { operator } = row;
    return el('a.operator.hit', { href: operatorLink(row) },
      el('span', el('b', row.name), el('small.block', whereOf(operator))),
      el('span.version', operator.runs, operator.next && ` → ${operator.next}`),
      el('span', el('span.hop', mark(operator.look), operator.standing),
        operator.later && el('small.block', el('span.hop', operator.laterLook && mark(operator.laterLook), `Then: ${operator.later}`))),
      el('span', operator.move && tag(operator.move, operator.moveLook)));
  };
  const [search, results] = searchable('q', 'Search operators', (words) => {
    const rows = all.filter((row) => containsWords(`${row.name} ${whereOf(row.operator)}`, words));
    return el('div.card.operators', rows.length ? rows.map(line) : empty('No operator matches.'));
  });
  return el('section', { id: 'packages' }, el('div.heading', el('h2', 'Next upgrades'), (all.length > 5 || state.q) && search), results);
}

function operatorPage(pkg) {
  const { operator } = pkg.row;
  const { plan } = pkg;
  return el('div.route-page',
    titleBar(pkg.name, whereOf(operator), `runs ${operator.runs}`),
    el(`p.outcome.${operator.look ?? 'plain'}`, mark(operator.look),
      el('span', el('b', operator.next && `Next, ${operator.next}: `, operator.standing, '.'), operator.later && ` Then: ${operator.later}.`, ' ', plan.why),
      operator.move && el('small', operator.move)),
    blockCard(plan.before),
    plan.route && el('section.card.padded', el('h2', 'OLM’s route'), plan.route.length > 1 && el('p.hint', 'Each step is judged as if what stops the earlier ones had been cleared.'),
      stepList(pkg, plan.from, plan.route, plan.head)),
    blockCard(plan.after));
}
