// Unpacks the data that html_data.go embeds.

async function unpack(id) {
  const text = atob(byId(`data-${id}`).textContent);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'))).json();
}

// withLists fills in the empty lists that the data leaves out.
function withLists(object, ...names) {
  for (const name of names) object[name] ??= [];
  return object;
}

let report;

async function loadReport() {
  report = withLists(await unpack('overview'), 'waivers', 'rules');
  report.rulesById = new Map(report.rules.map((rule) => [rule.id, rule]));
  for (const position of Object.values(report.positions)) {
    for (const row of withLists(position, 'packages', 'unknownCauses', 'byRelease').packages) withLists(row, 'groups');
  }
}

// Only the package last opened is kept, as a large one takes tens of megabytes.
let lastOpened = {};

// loadSheet gives a package as it stands for a row: under one OLM, on some releases.
async function loadSheet(row) {
  if (lastOpened.block !== row.block) lastOpened = { block: row.block, data: unpack(row.block) };
  const { bodies, sheets } = await lastOpened.data;
  const sheet = sheets[row.sheet];
  return sheet.row ? sheet : indexSheet(sheet, row, bodies);
}

function indexSheet(pkg, row, bodies) {
  withLists(pkg, 'edges', 'findings', 'detours', 'problems', 'dangling', 'withdrawn').row = row;
  pkg.findings = pkg.findings.map((role, order) => ({ ...bodies[role.body], ...role, order }));
  const versions = tally(pkg.bundles.map((bundle) => bundle.version));
  pkg.bundlesByName = new Map(pkg.bundles.map((bundle, order) => {
    const label = bundle.version && versions.get(bundle.version) === 1 ? bundle.version : bundle.name;
    return [bundle.name, { ...bundle, order, label, unpublished: pkg.unpublished?.includes(bundle.name) }];
  }));
  pkg.edgesByHop = new Map();
  for (const edge of pkg.edges) {
    withLists(edge, 'waivers', 'chosenIn').group = row.groups[edge.group];
    pkg.edgesByHop.set(hopKey(edge), edge);
  }
  return pkg;
}

// A sheet's findings are in the order in which to tell them.
const inToldOrder = (a, b) => a.finding.order - b.finding.order;

const hopKey = (hop) => JSON.stringify([hop.from, hop.to]);
const edgeOf = (pkg, hop) => pkg.edgesByHop.get(hopKey(hop));
const bundleOf = (pkg, name) => pkg.bundlesByName.get(name) ?? { name, label: name, order: -1 };
const labelOf = (pkg, name) => bundleOf(pkg, name).label;
const hopLabel = (pkg, hop) => `${labelOf(pkg, hop.from)} → ${labelOf(pkg, hop.to)}`;

function inVersionOrder(pkg, names) {
  return [...new Set(names)].sort((a, b) => bundleOf(pkg, a).order - bundleOf(pkg, b).order);
}

// findingsOf expands one of a package's sets: pairs of how many to skip and to take.
function findingsOf(pkg, set) {
  const runs = pkg.sets[set];
  const findings = [];
  for (let i = 0, next = 0; i < runs.length; i += 2) {
    next += runs[i];
    for (let left = runs[i + 1]; left > 0; left--) findings.push(pkg.findings[next++]);
  }
  return findings;
}

// causesOn leaves out an edge's notes, and the hazards that its source had already.
const causesOn = (pkg, edge) => findingsOf(pkg, edge.findings).filter(({ note, aside }) => !note && !aside);

function tally(values) {
  const counts = new Map();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return counts;
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}
