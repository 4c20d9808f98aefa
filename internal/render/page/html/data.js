// Unpacks the data that overview.go and block.go embed.

async function unpack(id) {
  try {
    const bytes = Uint8Array.from(atob(byId(`data-${id}`).textContent), (c) => c.charCodeAt(0));
    return await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'))).json();
  } catch (cause) {
    throw new Error('The file may be cut short, or the browser too old.', { cause });
  }
}

// withLists fills in the empty lists that the data leaves out.
function withLists(object, ...names) {
  for (const name of names) object[name] ??= [];
  return object;
}

let report;

async function loadReport() {
  report = withLists(await unpack('overview'), 'waivers', 'rules', 'classicOnly');
  report.rulesById = new Map(report.rules.map((rule) => [rule.id, rule]));
  report.rows = Object.entries(report.positions).flatMap(([olm, one]) => withLists(one, 'packages').packages.map((row) => Object.assign(row, { olm })));
}

// Only the package last opened is kept, as a large one takes tens of megabytes.
let lastOpened = {};

// loadSheet gives a package as it stands for a row: under one OLM, on some OpenShift releases.
async function loadSheet(row) {
  if (lastOpened.number !== row.block) lastOpened = { number: row.block, sheets: unpack(row.block).then((block) => indexBlock(block, row.block)) };
  return (await lastOpened.sheets)[row.sheet];
}

function indexBlock(block, number) {
  const { sheets, shared } = block;
  block.findings = block.findings?.map((role) => ({ ...shared[role.body], ...role }));
  block.lists = new Map();
  for (const row of report.rows.filter((one) => one.block === number)) {
    const pkg = withLists(sheets[row.sheet], 'edges', 'ways', 'dangling');
    Object.assign(pkg, { row, block, whole: pkg, bundles: shared[pkg.bundles], channels: shared[pkg.channels], parts: pkg.parts?.map((i) => sheets[i]) ?? [pkg] });
    const versions = Map.groupBy(pkg.bundles, (bundle) => bundle.version);
    pkg.bundlesByName = new Map(pkg.bundles.map((bundle, order) => {
      const label = bundle.version && versions.get(bundle.version).length === 1 ? bundle.version : bundle.name;
      return [bundle.name, { ...bundle, order, label, unpublished: pkg.unpublished?.includes(bundle.name) }];
    }));
    pkg.edges = pkg.edges.map((index, i) => ({ waivers: [], chosenIn: [], ...shared[index], group: shared[shared[index].group], where: pkg.where?.[i] }));
    pkg.edgesByHop = new Map(pkg.edges.map((edge) => [hopKey(edge), edge]));
    pkg.ways = Map.groupBy(pkg.ways.map((index) => ({ ...shared[index], sheet: pkg })), (way) => way.from);
  }
  for (const pkg of sheets.filter(({ parts }) => parts.length > 1)) for (const part of pkg.parts) part.whole = pkg;
  return sheets;
}

const hopKey = (hop) => JSON.stringify([hop.from, hop.to]);
const edgeOf = (pkg, hop) => pkg.edgesByHop.get(hopKey(hop));
const bundleOf = (pkg, name) => pkg.bundlesByName.get(name) ?? { name, label: name, order: -1 };
const labelOf = (pkg, name) => bundleOf(pkg, name).label;
const hopLabel = (pkg, hop) => `${labelOf(pkg, hop.from)} → ${labelOf(pkg, hop.to)}`;
const inVersionOrder = (pkg, names) => [...new Set(names)].sort((a, b) => bundleOf(pkg, a).order - bundleOf(pkg, b).order);
const groupsOf = (items, keyOf) => [...Map.groupBy(items, keyOf).values()];

// findingsOf gives an edge's findings, the gravest first. Edges with the same findings get the same list.
// Across OpenShift releases, each finding is given as it stands where it does most.
function findingsOf({ parts, block }, edge) {
  const indexes = [...new Set(parts.map((part) => edgeOf(part, edge)?.findings))];
  if (!block.lists.has(indexes.join())) {
    const all = indexes.flatMap((index) => block.shared[index] ?? []).map((index) => block.findings[index]).sort((a, b) => a.order - b.order);
    block.lists.set(indexes.join(), groupsOf(all, ({ id }) => id).map(([gravest]) => gravest));
  }
  return block.lists.get(indexes.join());
}

// causesOn leaves out an edge's notes, and the hazards that its source had already.
const causesOn = (pkg, edge) => findingsOf(pkg, edge).filter(({ note, aside }) => !note && !aside);
