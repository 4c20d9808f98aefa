// The upgrade graph: a line per bundle, newest on top. OLM's own choices arc
// to the right of the bundles, and every other edge to the left.

const ROW = 28;
// Beyond this many, the other edges would merge into a blot, so only the telling ones are drawn.
const CROWD = 60;

function graphView(pkg, channel) {
  const ends = channel.edges.flatMap((edge) => [edge.from, edge.to]);
  const names = inVersionOrder(pkg, filtering() ? ends : [...channel.next.keys(), ...ends]).reverse();
  if (!names.length) return empty('No bundle to draw.');
  const bySource = Map.groupBy(channel.edges, (edge) => edge.from);
  const crowded = channel.edges.filter((edge) => !isChoice(channel, edge)).length > CROWD;
  const shown = crowded ? [...bySource.values()].flatMap((edges) => tellingEdges(channel, edges)) : channel.edges;
  const { picture, highlight } = graphPicture(pkg, channel, names, shown);
  const branching = channel.edges.some((edge) => !isChoice(channel, edge));

  const line = (name) => {
    const edges = bySource.get(name) ?? [];
    const next = channel.next.get(name);
    const choice = edges.find((edge) => edge.to === next);
    const light = () => highlight(edges);
    return el('li', { onmouseenter: light, onfocusin: light },
      el('span', el('b.version', { title: name }, labelOf(pkg, name)), rolesOf(pkg, channel, name).map(([word, tone]) => tag(word, tone))),
      el('span', next && hopLink(pkg, { from: name, to: next }, labelOf(pkg, next))),
      branching ? el('span.ways', edges.length > 0 && [bar(countEdges(edges)), el('small', number(edges.length))])
        : el('span.cause', choice && el('small', causeOf(pkg, choice))));
  };
  const dim = () => highlight([]);
  return [
    graphLegend(channel, crowded),
    el('div.scroll', el('div.graph', picture, el('ol', { onmouseleave: dim, onfocusout: dim },
      el('li.captions', el('span', 'Bundle'), el('span', !channel.all && (isNarrow() ? 'Next' : `Next under ${olmName(pkg.olm === 'both' ? 'v0' : pkg.olm)}`)), el('span', branching && 'All upgrades from it')),
      names.map(line)))),
  ];
}

// tellingEdges keeps, of one bundle's edges, OLM's choice and the shortest of each verdict.
function tellingEdges(channel, edges) {
  const shortest = groupsOf(edges, lookOf).map(([edge]) => edge);
  return edges.filter((edge) => isChoice(channel, edge) || shortest.includes(edge));
}

// arcShaper returns the room that the arcs take, the bundles' place in it, and each edge's shape.
function arcShaper(channel, names) {
  const rowOf = new Map(names.map((name, i) => [name, i]));
  const y = (name) => (rowOf.get(name) + 1.5) * ROW;
  const span = (edge) => Math.abs(rowOf.get(edge.from) - rowOf.get(edge.to));
  const side = (choice, limit) => {
    const longest = channel.edges.reduce((most, edge) => (isChoice(channel, edge) === choice ? Math.max(most, span(edge)) : most), 1);
    const width = Math.min(limit, 20 * longest);
    return { width, bulge: (edge) => 20 + (width - 20) * Math.sqrt((span(edge) - 1) / Math.max(1, longest - 1)) };
  };
  const left = side(false, isNarrow() ? 44 : 170);
  const right = side(true, isNarrow() ? 36 : 110);
  const x = left.width + 16;
  function shape(edge) {
    const bulge = isChoice(channel, edge) ? right.bulge(edge) : -left.bulge(edge);
    const [pull, from, to] = [x + (bulge * 4) / 3, y(edge.from), y(edge.to)];
    // The mark goes half a row from the source, where it cannot be taken for another bundle's.
    const t = 0.5 - Math.sin(Math.asin(1 - 1 / Math.max(1, span(edge))) / 3);
    const place = `translate(${x + 4 * t * (1 - t) * bulge} ${from + (Math.sign(to - from) * ROW) / 2})`;
    return { d: `M${x} ${from}C${pull} ${from} ${pull} ${to} ${x} ${to}`, place };
  }
  return { width: x + right.width + 16, x, y, shape };
}

// graphPicture draws some edges. Its highlight function draws any others on top of them.
function graphPicture(pkg, channel, names, edges) {
  const { width, x, y, shape } = arcShaper(channel, names);
  const arc = (edge) => {
    const { d, place } = shape(edge);
    const look = lookOf(edge);
    // The list beside the picture and the other views offer these links to the keyboard.
    return svg(`a.arc.${look}.${isChoice(channel, edge) ? 'choice' : 'other'}`, { ...opens(edge), tabindex: -1 },
      svg('title', describeEdge(pkg, edge)), svg('path.reach', { d }), svg('path.line', { d }),
      look !== 'accepted' && svg('g', { transform: place }, svg('circle', { r: 6.5 }), svg('text', WORDS[look].glyph)));
  };
  const dot = (name) => {
    const roles = rolesOf(pkg, channel, name).map(([word]) => word).filter((word) => word === 'head' || word === 'stranded');
    return svg(['circle.dot', ...roles].join('.'), { cx: x, cy: y(name), r: roles.includes('head') ? 6 : 4 });
  };
  const worstOnTop = edges.toSorted((a, b) => rank(b.group.verdict) - rank(a.group.verdict));
  const lit = svg('g.lit');
  return {
    picture: svg('svg', { width, height: (names.length + 1) * ROW, 'aria-hidden': 'true' }, svg('g.arcs', worstOnTop.map(arc)), lit, names.map(dot)),
    highlight: (others) => fill(lit, others.map(arc)),
  };
}

function graphLegend(channel, crowded) {
  return el('div.legend',
    looksOf(channel.edges).map((look) => el('span.badge',
      svg(`svg.arc.choice.${look}`, { width: 26, height: 8 }, svg('path.line', { d: 'M0 4H26' })), look !== 'accepted' && mark(look), WORDS[look].name)),
    el('span', channel.all ? 'Choose a channel to see OLM’s own choices.' : 'OLM’s own choices arc to the right, other upgrades to the left.',
      crowded && ' On the left, a bundle shows only its nearest upgrade of each verdict. Point at it to see them all.'));
}
