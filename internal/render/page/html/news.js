// What a change brings: the lead of the page for a pull request or a candidate.

function newsOverview() {
  const { news } = position();
  if (!news) return null;
  const rows = shownRows().filter((row) => row.news);
  const list = el('div');
  const card = (row) => el('section.card.padded.news', el('h3', el('a', { href: packageLink(row.name) }, row.name)), packageNews(row), packageAdvice(row));
  return el('section', { id: 'news' },
    el('h2.part', news.title),
    el('p.lead', chosenRelease() ? `On OpenShift ${chosenRelease()}, ${plural(rows.length, 'package')} with something new.` : [news.headline, ' ', el('span.muted', news.rest)]),
    list, paged(list, rows, card, 5));
}

// packageNews needs only a package's row, so the overview has it without unpacking anything.
function packageNews({ name, news }) {
  const unfiltered = Object.fromEntries(FILTERS.map((filter) => [filter, '']));
  // On the package's own page, a link opens the panel and leaves the page alone.
  const to = (hop) => (state.package === name ? opens(hop) : { href: packageLink(name, { ...unfiltered, from: hop.from, to: hop.to }) });
  const all = (changes) => packageLink(name, { ...unfiltered, channel: ALL_CHANNELS, ...changes });
  const cause = ({ look, message, places, effect, fix, hop }) => [
    el('a.cause', to(hop), mark(look), el('span.about', el('b.message', message), places && el('code.clamped', { title: places }, breakable(places)), el('small', effect))),
    fix && el('p.fix', el('b', 'Fix: '), fix),
  ];
  const causes = (part) => [
    el('h4', part.title), pagedList(part.causes, cause, 3),
    part.moreCauses && el('a.alike', { href: all({ view: 'findings', change: 'new' }) }, `and ${plural(part.moreCauses, 'more cause')}`),
  ];
  const remark = ({ tone, words, hop, route }) => callout(tone, '', words, ' ',
    hop && el('a', to(hop), 'See one such upgrade'),
    route && el('a', { href: packageLink(name, { view: 'route', ...route }) }, `See the route from ${route.runs}`));
  const upgrade = (hop) => el('a.hop', { ...to(hop), title: hop.words }, mark(hop.look), el('span.version', hop.label), hop.where && el('small', hop.where));
  return [
    el('p', news.headline),
    news.parts?.map((part) => (part.causes ? causes(part) : remark(part))),
    news.upgrades && [
      el('h4', 'New upgrades'),
      el('p.hops', news.upgrades.map(upgrade),
        news.moreUpgrades && el('a', { href: all({ view: 'upgrades', change: 'new' }) }, `and ${number(news.moreUpgrades)} more`)),
    ],
  ];
}
