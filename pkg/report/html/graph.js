// The upgrade graph: a line per bundle, newest on top. OLM's own choices arc
// to the right of the bundles, and every other edge to the left.

const ROW = 28;
// Beyond this many, the other edges are drawn faintly until a bundle is pointed at.
const CROWD = 150;

function graphView(pkg, channel) {
  const ends = channel.edges.flatMap((edge) => [edge.from, edge.to]);
  const names = inVersionOrder(pkg, filtering() ? ends : [...channel.next.keys(), ...ends]).reverse();
  if (!names.length) return empty('No bundle to draw.');
  const rowOf = new Map(names.map((name, i) => [name, i]));
  const arcs = channel.edges.map((edge) => ({ edge, from: rowOf.get(edge.from), to: rowOf.get(edge.to), choice: isChoice(channel, edge) }));
  const picture = graphPicture(pkg, channel, names, arcs);
  const bySource = groupBy(channel.edges, (edge) => edge.from);
  const light = (i) => () => {
    for (const arc of arcs) arc.node.classList.toggle('lit', arc.from === i || arc.to === i);
    picture.classList.toggle('pointed', i >= 0);
  };
  const line = (name, i) => el('li', { onmouseenter: light(i), onfocusin: light(i) },
    el('span.name', el('b.version', { title: name }, labelOf(pkg, name)), rolesOf(pkg, channel, name).map(([word, tone]) => tag(word, tone))),
    el('span', channel.next.get(name) && hopLink(pkg, { from: name, to: channel.next.get(name) }, labelOf(pkg, channel.next.get(name)))),
    el('span.ways', bySource.has(name) && [bar(countEdges(bySource.get(name))), el('small', number(bySource.get(name).length))]));
  return [
    graphLegend(channel),
    el('div.viewport', el('div.graph', picture, el('ol', { onmouseleave: light(-1), onfocusout: light(-1) },
      el('li.captions', el('span', 'Bundle'), el('span', !channel.all && `OLM ${auditedOLM()} goes to`), el('span', 'All upgrades from it')),
      names.map(line)))),
  ];
}

function graphPicture(pkg, channel, names, arcs) {
  const narrow = innerWidth < 700;
  const span = (arc) => Math.abs(arc.from - arc.to);
  // side gives the room for one side's arcs, and how far each of them bulges.
  const side = (choice, limit) => {
    const longest = arcs.reduce((most, arc) => (arc.choice === choice ? Math.max(most, span(arc)) : most), 1);
    const width = Math.min(limit, 20 * longest);
    return { width, bulge: (arc) => 20 + (width - 20) * Math.sqrt((span(arc) - 1) / Math.max(1, longest - 1)) };
  };
  const left = side(false, narrow ? 50 : 220);
  const right = side(true, narrow ? 40 : 120);
  const x = left.width + 16;
  const y = (row) => (row + 1.5) * ROW;
  const crowded = arcs.filter((arc) => !arc.choice).length > CROWD;

  for (const arc of arcs) {
    const bulge = arc.choice ? right.bulge(arc) : -left.bulge(arc);
    const pull = x + (bulge * 4) / 3;
    const d = `M${x} ${y(arc.from)}C${pull} ${y(arc.from)} ${pull} ${y(arc.to)} ${x} ${y(arc.to)}`;
    const look = lookOf(arc.edge);
    const faint = crowded && !arc.choice;
    const middle = `translate(${x + bulge} ${(y(arc.from) + y(arc.to)) / 2})`;
    // The list beside the picture and the other views offer these links to the keyboard.
    arc.node = svg(`a.arc.${look}.${arc.choice ? 'choice' : faint ? 'faint' : 'other'}`, { ...opens(arc.edge), tabindex: -1 },
      svg('title', describeEdge(pkg, arc.edge)), !faint && svg('path.reach', { d }), svg('path.line', { d }),
      !faint && look !== 'accepted' && svg('g', { transform: middle }, svg('circle', { r: 6.5 }), svg('text', WORDS[look].glyph)));
  }
  const dot = (name, row) => {
    const roles = rolesOf(pkg, channel, name).map(([word]) => word).filter((word) => word === 'head' || word === 'stranded');
    return svg(['circle.dot', ...roles].join('.'), { cx: x, cy: y(row), r: roles.includes('head') ? 6 : 4 });
  };
  const worstOnTop = arcs.toSorted((a, b) => a.choice - b.choice || rank(verdictOf(b.edge.group)) - rank(verdictOf(a.edge.group)));
  return svg('svg', { width: x + right.width + 16, height: (names.length + 1) * ROW, 'aria-hidden': 'true' },
    worstOnTop.map((arc) => arc.node), names.map(dot));
}

function graphLegend(channel) {
  const looks = new Set(channel.edges.map(lookOf));
  return el('div.legend.above',
    Object.keys(WORDS).filter((look) => looks.has(look)).map((look) => el('span.badge',
      svg(`svg.arc.choice.${look}`, { width: 26, height: 8 }, svg('path.line', { d: 'M0 4H26' })), look !== 'accepted' && mark(look), WORDS[look].name)),
    el('span', channel.all ? 'Newest on top. Choose a channel to see OLM’s own choices.'
      : 'Newest on top. OLM’s own choices arc to the right, other upgrades to the left.'));
}
