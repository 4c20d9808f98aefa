// Findings. An item is a finding with what a list adds to it: whether it is new, or which edges have it.

const IMPACT_TAGS = new Map([
  ['breaking', ['rejected', 'A custom resource proves the break']],
  ['unproven', ['plain', 'Neither a break nor harmlessness could be shown']],
  ['harmless', ['accepted', 'Every object valid before is valid and unchanged after']],
]);

const searchText = (f) => [f.id, f.rule, f.crd, f.version, f.path, f.message, f.impact, f.likely && 'likely', f.hazard && 'hazard'].filter(Boolean).join(' ');

// byCause gathers the items that are one change, and keeps their order.
const byCause = (items) => groupsOf(items, ({ finding }) => finding.cause);

// findingList has a card for each cause. The search text is kept in the address, under the given name.
function findingList(pkg, items, name, partOf = () => '') {
  const count = el('small', { role: 'status' });
  const [search, results] = searchable(name, 'Search findings', (words) => {
    // One rule's ID may be part of another's.
    const isRule = report.rulesById.has(words);
    const found = words ? items.filter(({ finding }) => (isRule ? finding.rule === words : containsWords(searchText(finding), words))) : items;
    const list = el('div.findings');
    fill(count, words ? `${number(found.length)} of ${number(items.length)}` : number(items.length));
    const causes = byCause(found);
    const part = (i) => causes[i] && partOf(causes[i][0]);
    const card = (cause, i) => [part(i) !== part(i - 1) && part(i) && el('h3', part(i)), findingCard(pkg, cause, i === 0 && (causes.length === 1 || cause[0].finding.look !== 'harmless'))];
    return found.length ? [list, paged(list, causes, card, 30)] : empty('No finding matches.');
  });
  return [el('div.heading', el('h2', 'Findings ', count), (items.length > 5 || state[name]) && search), results];
}

// findingCard tells a cause by its gravest finding, and has the others inside.
function findingCard(pkg, items, open) {
  const [item, ...others] = items;
  return fold('finding', causeSummary(pkg, items), () => [
    findingBody(pkg, item),
    others.length > 0 && el('div.others', el('h3', `The same in ${plural(others.length, 'more place')}`), pagedList(others, (other) => findingCard(pkg, [other]), 5)),
  ], open);
}

function causeSummary(pkg, items) {
  const [{ finding, fresh, sharers, edge }] = items;
  const only = edge && stoppedOn(pkg, edge, finding);
  const edges = sharers && [...new Set(items.flatMap((item) => item.sharers))].reduce((sum, { length }) => sum + length, 0);
  const origin = finding.standing ? 'already true of the source' : finding.release && (sharers || finding.inherited) && `introduced by ${labelOf(pkg, finding.release)}`;
  const about = [items.length > 1 && `and ${plural(items.length - 1, 'more place')}`, origin, edges && plural(edges, 'upgrade')];
  const versions = [finding.fromVersion, finding.version].filter(Boolean).join(' → ');
  return [
    mark(finding.look),
    el('span.about',
      finding.path && el('code.path', breakable(finding.path)),
      el('span.message', finding.message),
      el('span', el('small', [finding.crd, versions, ...about].filter(Boolean).join(' · ')),
        only && tag(`stops it on ${only}`, 'accent'),
        fresh && tag('new', 'accent'),
        finding.likely && tag('likely', 'rejected', finding.likely),
        finding.impact && tag(finding.impact, ...IMPACT_TAGS.get(finding.impact) ?? []),
        finding.hazard && tag('hazard', 'conditional', 'Does harm even if every gate passes'))),
  ];
}

// breakable lets a long field path wrap between its fields.
const breakable = (path) => path.split(/(?=\.)/).map((field) => [field, el('wbr')]);

function findingBody(pkg, { finding, seenOn }) {
  const rule = report.rulesById.get(finding.rule);
  const stops = GATES.filter(([id]) => finding.gates?.[id]);
  return [
    comparison(finding),
    finding.detail?.map((sentence) => el('p', sentence)),
    finding.witness && witnessBlock(finding.witness),
    finding.manifest && codeBlock('The rules to apply', finding.manifest),
    finding.objects && objectList(finding),
    finding.advice && rule?.fix && callout('accent', finding.advice, rule.fix),
    facts([
      ['Why', rule?.why],
      ['Stops', stops.length > 0 && stops.map(([id, enforcer, title]) => el('div', `${enforcer}: ${title.replace('The', 'the')} (${finding.gates[id]})`))],
      ['Likely', finding.likely],
      ['Stored by', finding.bundles?.map((name) => labelOf(pkg, name)).join(', ')],
      ['Seen on', seenOn && hopLink(pkg, seenOn)],
      ['Rule', el('code', { title: rule?.meaning }, finding.rule)],
      ['ID', el('code', finding.id)],
    ]),
  ];
}

function objectList({ objects, moreObjects }) {
  const line = ({ namespace, name, field, value }) => [el('b', namespace && `${namespace}/`, name), ' ', field && el('code', field, value && ` = ${value}`)];
  return el('div.objects', el('h3', 'On this cluster'), pagedList(objects, line, 5), moreObjects && el('small', `and ${number(moreObjects)} more`));
}

function witnessBlock(witness) {
  const effect = new Map([['refused', 'refuses it'], ['pruned', 'silently drops part of it'], ['defaulted', 'fills in a different default']])
    .get(witness.outcome) ?? `treats it differently (${witness.outcome})`;
  const subject = witness.update ? 'The old CRD lets the first object be edited into the second.' : 'The old CRD accepts this object.';
  const result = witness.update && witness.outcome === 'refused' ? 'refuses that edit' : effect;
  return el('div.witness',
    el('p', el('b', 'Witness. '), subject,
      witness.readAs ? ` Given the same content as ${witness.readAs}, the new CRD ${result}.` : ` The new one ${result}.`),
    witness.error && el('blockquote', witness.error),
    witness.object && codeBlock(witness.update ? 'First apply this' : 'Custom resource', witness.object),
    witness.patch && codeBlock('kubectl apply drops its status, so write that with', witness.patch, true),
    witness.update && codeBlock('Then edit it into this', witness.update),
    witness.updatePatch && codeBlock('Write the status of that edit with', witness.updatePatch, true));
}
