// Findings. An item is a finding with what a list adds to it: whether it is new, or how many edges have it.

const IMPACT_TAGS = new Map([
  ['breaking', ['rejected', 'A custom resource proves the break']],
  ['unproven', ['plain', 'Neither a break nor harmlessness could be shown']],
  ['harmless', ['accepted', 'Every object valid before is valid and unchanged after']],
]);

// reasonRank sorts the reasons for the worst verdicts first, and findings that are no reason last.
const reasonRank = (finding) => rank(roleOf(finding).reason ?? 'accepted');
const searchText = (f) => [f.id, f.rule, f.crd, f.version, f.path, f.message, f.impact, roleOf(f).likely && 'likely', roleOf(f).hazard && 'hazard'].filter(Boolean).join(' ');

// findingList puts first what is new, then what decides the verdict, then what does harm,
// and the fields that users write before those of the status.
// The search text is kept in the address, under the given name.
function findingList(pkg, items, name) {
  for (const item of items) {
    const { finding } = item;
    const harm = roleOf(finding).hazard || finding.impact === 'breaking' ? 0 : finding.impact === 'harmless' ? 2 : 1;
    const status = finding.path?.startsWith('.status') ? 1 : 0;
    item.order = (item.fresh ? 0 : 100) + 20 * reasonRank(finding) + (roleOf(finding).likely ? 0 : 10) + 2 * harm + status;
  }
  items.sort((a, b) => a.order - b.order);
  const results = el('div');
  const count = el('small', { role: 'status' });
  function redraw() {
    const words = state[name];
    // One rule's ID may be part of another's.
    const isRule = report.rulesById.has(words);
    const found = words ? items.filter(({ finding }) => (isRule ? finding.rule === words : containsWords(searchText(finding), words))) : items;
    const list = el('div.findings');
    fill(count, words ? `${number(found.length)} of ${number(items.length)}` : number(items.length));
    fill(results, found.length ? [list, paged(list, found, (item, i) => findingCard(pkg, item, i === 0), 30)] : empty('No finding matches.'));
  }
  redraw();
  const search = (items.length > 5 || state[name]) && searchBox(name, 'Search findings', redraw);
  return [el('div.heading', el('h2', 'Findings ', count), search), search && ruleShortcuts(items, search), results];
}

// ruleShortcuts sums up a long list by its commonest rules. Each button searches for its rule.
function ruleShortcuts(items, search) {
  const counts = [...tally(items.map((item) => item.finding.rule))].sort((a, b) => b[1] - a[1]).slice(0, 8);
  const toggle = (id) => () => {
    search.value = search.value === id ? '' : id;
    search.dispatchEvent(new Event('input'));
  };
  return counts.length > 1 && el('div.shortcuts',
    counts.map(([id, count]) => el('button', { type: 'button', onclick: toggle(id) }, id, ' ', el('small', number(count)))));
}

function findingCard(pkg, item, open) {
  const { finding } = item;
  const { reason } = roleOf(finding);
  const versions = [finding.fromVersion, finding.version].filter(Boolean).join(' → ');
  return fold('finding', [
    reason ? mark(reason) : el('span.mark.plain', { title: 'Leaves this verdict alone' }, '–'),
    el('span.about',
      finding.path && el('code.path', breakable(finding.path)),
      el('span.message', finding.message),
      el('span', el('small', [finding.crd, versions, item.count && plural(item.count, 'upgrade')].filter(Boolean).join(' · ')),
        item.fresh && tag('new', 'accent'),
        roleOf(finding).likely && tag('likely', 'rejected', roleOf(finding).likely),
        finding.impact && tag(finding.impact, ...IMPACT_TAGS.get(finding.impact) ?? []),
        roleOf(finding).hazard && tag('hazard', 'conditional', 'Does harm even if every gate passes'))),
  ], () => findingBody(pkg, item), open);
}

// breakable lets a long field path wrap between its fields.
const breakable = (path) => path.split(/(?=\.)/).map((field) => [field, el('wbr')]);

function findingBody(pkg, { finding, first }) {
  const rule = report.rulesById.get(finding.rule);
  const stops = report.gates.filter(({ id }) => finding.gates?.[id]);
  return [
    comparison(finding),
    finding.detail?.map((sentence) => el('p', sentence)),
    finding.witness && witnessBlock(finding.witness),
    rule?.fix && callout('accent', 'Fix:', rule.fix),
    facts([
      ['Why', rule?.why],
      ['Stops', stops.length > 0 && stops.map(({ id, name }) => `${name} (${finding.gates[id]})`).join(', ')],
      ['Likely', roleOf(finding).likely],
      ['Stored by', finding.bundles?.map((name) => labelOf(pkg, name)).join(', ')],
      ['Seen on', first && hopLink(pkg, first)],
      ['Rule', el('code', { title: rule?.meaning }, finding.rule)],
      ['ID', el('code', finding.id)],
    ]),
  ];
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
    witness.object && codeBlock(witness.update ? 'First apply this' : 'Custom resource', toYAML(witness.object)),
    witness.patch && codeBlock('kubectl apply drops its status, so write that with', witness.patch),
    witness.update && codeBlock('Then edit it into this', toYAML(witness.update)),
    witness.updatePatch && codeBlock('Write the status of that edit with', witness.updatePatch));
}
