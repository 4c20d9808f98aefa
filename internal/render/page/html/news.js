// What a change brings, and the edits that were tried. These are the blocks that the terminal and Markdown show.

function newsOverview() {
  const { news } = position();
  if (!news) return null;
  const rows = shownRows().filter((row) => row.news);
  const list = el('div');
  return el('section', { id: 'news' },
    el('h2.part', news.title),
    el('p.lead', chosenRelease() ? `On OpenShift ${chosenRelease()}, ${plural(rows.length, 'package')} with something new.` : [news.headline, ' ', el('span.muted', news.rest)]),
    list, paged(list, rows, packageNews, 5), blockCard(news.asides));
}

const blockCard = (blocks) => blocks && el('section.card.padded.news', drawBlocks(blocks));

// packageNews needs only a package's row, so the overview has it without unpacking anything.
function packageNews({ name, news }) {
  const everything = { href: packageLink(name, { ...NO_FILTERS, channel: ALL_CHANNELS, view: 'findings', change: position().news ? 'new' : '' }) };
  return el('section.card.padded.news', state.package !== name && el('h3', el('a', { href: packageLink(name) }, name)), drawBlocks(news), el('p', el('a', everything, 'See every finding')));
}

// On the package's own page, a link to an upgrade opens the panel and leaves the page alone.
function blockLink({ package: name, from, to, channel }) {
  if (channel) return el('a', { href: packageLink(name, { view: 'route', runs: from, channel }) }, 'See the route');
  return el('a', state.package === name ? opens({ from, to }) : { href: packageLink(name, { ...NO_FILTERS, from, to }) }, 'See the upgrade');
}

function drawBlocks(blocks = []) {
  const captions = { diff: 'For git apply', yaml: 'YAML', sh: 'To run' };
  const cells = (name, row) => row.map((cell) => el(`${name}.${cell.tone ?? 'plain'}`, cell.text));
  return blocks.map(({ kind, text, label, tone = 'plain', link, cells: titles, blocks: inner }) => {
    if (kind === 'code') return codeBlock(captions[label], text, label === 'sh');
    if (kind === 'row') return el('tr', cells('td', titles), el('td', link && blockLink(link)));
    if (kind === 'table') {
      const rows = inner.filter((row) => row.kind === 'row');
      return [el('div.scroll', el('table', el('thead', el('tr', cells('th', titles), el('th', { 'aria-label': 'Link' }))), el('tbody', drawBlocks(rows)))), drawBlocks(inner.slice(rows.length))];
    }
    if (kind === 'group') return drawBlocks(inner);
    if (kind === 'section' || kind === 'fold') return [el('h4', text), drawBlocks(inner)];
    const words = el('p', label && [el('b', label), ' '], text, link && [' ', blockLink(link)]);
    return el(kind === 'item' && !label ? `div.entry.${tone}` : `div.${tone}`, words, drawBlocks(inner));
  });
}
