// The from-by-to heat map. A long channel is shown a stretch of targets at a time.

// A row's height, in pixels. Rows shrink as they grow in number, and are no taller than a column is wide.
const rowHeight = (rows, columnWidth) => Math.max(14, Math.floor(Math.min(36, 620 / rows, columnWidth)));
const NARROWEST_COLUMN = 13;
// A chain is a thin diagonal, which is easier to follow in short stretches.
const CHAIN_STRETCH = 28;

function matrixView(pkg, channel) {
  const byTarget = Map.groupBy(channel.edges, (edge) => edge.to);
  const targets = inVersionOrder(pkg, byTarget.keys());
  // Room is left for the panel, so that opening it changes neither the stretch nor the labels.
  const room = Math.min(pageWidth(), innerWidth - panelWidth()) - (isNarrow() ? 180 : 230);
  const chain = channel.edges.length < 4 * targets.length;
  const most = Math.max(8, chain ? Math.min(CHAIN_STRETCH, Math.floor(room / 20)) : Math.floor(room / NARROWEST_COLUMN));
  const start = stretchStart(targets, most);
  const columns = targets.slice(start, start + most);
  const edges = columns.flatMap((name) => byTarget.get(name));
  const height = rowHeight(new Set(edges.map((edge) => edge.from)).size, room / columns.length);
  // Where there is room, columns are as wide as their labels, which then need not be turned.
  const labelWidth = 12 + 7 * Math.max(...columns.map((name) => labelOf(pkg, name).length));
  const turned = labelWidth * columns.length > room;
  const width = turned ? Math.max(height, 30) : Math.max(labelWidth, 104);
  return [
    targets.length > most && navigatorStrip(pkg, targets, byTarget, start, most),
    matrixLegend(channel, edges),
    matrixGrid(pkg, channel, columns, edges, { width, height, turned }),
  ];
}

// stretchStart picks the stretch: the one asked for, the selected edge's, or the newest.
function stretchStart(targets, size) {
  const last = Math.max(0, targets.length - size);
  const asked = targets.indexOf(state.at);
  const start = asked < 0 ? last : Math.min(asked, last);
  const selected = targets.indexOf(state.to);
  if (selected < 0 || (selected >= start && selected < start + size)) return start;
  return Math.max(0, Math.min(selected - (size >> 1), last));
}

// navigatorStrip shows every target of the channel, and moves the stretch.
function navigatorStrip(pkg, targets, byTarget, start, size) {
  const moved = (first) => link({ at: targets[Math.max(0, Math.min(first, targets.length - size))] });
  const step = (id, text, first, possible) => el('a.button', { id, href: possible && moved(first), 'aria-disabled': !possible }, text);
  const percent = (n) => `${(100 * n) / targets.length}%`;
  return el('div.navigator',
    el('div.heading',
      el('small', `Targets ${number(start + 1)} to ${number(start + size)} of ${number(targets.length)}. Click the strip to move.`),
      el('span.steps', step('older', '← Older', start - size, start > 0), step('newer', 'Newer →', start + size, start + size < targets.length))),
    el('div.strip', { 'aria-hidden': 'true' },
      targets.map((name, i) => el('a', { href: moved(i - (size >> 1)), tabindex: -1, title: labelOf(pkg, name) }, bar(countEdges(byTarget.get(name))))),
      el('span.lens', { style: { left: percent(start), width: percent(size) } })),
    el('div.heading', el('small.version', labelOf(pkg, targets[0])), el('small.version', labelOf(pkg, targets.at(-1)))));
}

function matrixGrid(pkg, channel, columns, edges, { width, height, turned }) {
  const bySource = Map.groupBy(edges, (edge) => edge.from);
  const columnOf = new Map(columns.map((name, i) => [name, i]));
  const label = (spec, name) => {
    const roles = rolesOf(pkg, channel, name).map(([word]) => word);
    return el(`${spec}${roles.includes('head') ? '.head' : ''}`, { title: [name, ...roles].join(', ') },
      el('span', labelOf(pkg, name)), spec === 'div.source' && el('i', roles.includes('stranded') && '⊘'));
  };
  const cell = (edge) => {
    const traits = [lookOf(edge), isChoice(channel, edge) && 'choice', edge.group.hazard && 'hazard', edge.change === 'new' && 'new'];
    const title = describeEdge(pkg, edge);
    return el(`a.cell.${traits.filter(Boolean).join('.')}`,
      { ...opens(edge), title, 'aria-label': title, tabindex: -1, 'data-column': columnOf.get(edge.to), style: { left: `${(100 * columnOf.get(edge.to)) / columns.length}%` } },
      WORDS[lookOf(edge)].glyph);
  };
  const grid = el('div.matrix', { style: { '--cell': `${height}px`, '--width': `${width}px`, '--columns': columns.length }, onkeydown: moveInMatrix },
    el('div.corner', el('span', 'to →'), el('span', 'from ↓')),
    el(`div.targets${turned ? '.turned' : ''}`, columns.map((name) => label('div.target', name))),
    inVersionOrder(pkg, bySource.keys()).map((name) => [label('div.source', name), el('div.cells', bySource.get(name).map(cell))]));
  grid.querySelector('.cell').tabIndex = 0;
  grid.addEventListener('focusin', ({ target }) => {
    grid.querySelector('[tabindex="0"]').tabIndex = -1;
    target.tabIndex = 0;
  });
  return el('div', { role: 'group', 'aria-label': 'Upgrade matrix. Arrow keys move between upgrades.' }, grid);
}

function moveInMatrix(event) {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  const cell = event.target;
  const cells = [...event.currentTarget.querySelectorAll('.cell')];
  const distance = (other) => Math.abs(other.dataset.column - cell.dataset.column);
  const nearestIn = (row) => [...row?.children ?? []].sort((a, b) => distance(a) - distance(b))[0];
  const moves = {
    ArrowLeft: () => cells[cells.indexOf(cell) - 1],
    ArrowRight: () => cells[cells.indexOf(cell) + 1],
    ArrowUp: () => nearestIn(cell.parentNode.previousSibling.previousSibling.closest('.cells')),
    ArrowDown: () => nearestIn(cell.parentNode.nextSibling?.nextSibling),
    Home: () => cells[0],
    End: () => cells.at(-1),
  };
  if (!moves[event.key]) return;
  event.preventDefault();
  moves[event.key]()?.focus();
}

const looksOf = (edges) => Object.keys(WORDS).filter((look) => edges.some((edge) => lookOf(edge) === look));

// matrixLegend explains only the marks that are on show.
function matrixLegend(channel, edges) {
  const key = (trait, text, test) => edges.some(test) && el('span.badge', el(`span.cell.${trait}`), text);
  const stranded = new Set(channel.stranded.map(({ bundle }) => bundle));
  return el('div.legend',
    looksOf(edges).map(badge),
    key('choice', 'OLM’s choice', (edge) => isChoice(channel, edge)),
    key('hazard', 'Hazard', (edge) => edge.group.hazard),
    key('new', 'New since the baseline', (edge) => edge.change === 'new'),
    edges.some((edge) => stranded.has(edge.from)) && el('span.badge', el('i', '⊘'), 'Stranded'));
}
