// What a change brings: the lead of the page for a pull request or a candidate.

function newsOverview() {
  const { news } = position();
  if (!news) return null;
  const rows = shownRows().filter((row) => row.news);
  const list = el('div');
  const card = (row) => el('section.card.padded.news', el('h3', el('a', { href: packageLink(row.name) }, row.name)), packageNews(row));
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
  const cause = ({ finding, places, about, fix, hop }) => [
    el('a.cause', to(hop), findingSummary(finding, { places, about: [about] })), fix && el('p.fix', el('b', 'Fix: '), fix),
  ];
  const upgrade = (hop) => el('a.hop', { ...to(hop), title: hop.words }, mark(hop.look), el('span.version', hop.label), hop.where && el('small', hop.where));
  return [
    el('p', news.headline),
    news.defects?.map((message) => callout('rejected', 'A new defect of the graph:', message)),
    news.causes && [el('h4', news.causesTitle), pagedList(news.causes, cause, 3)],
    news.moreCauses && el('p', el('a', { href: all({ view: 'findings', change: 'new' }) }, `and ${plural(news.moreCauses, 'more cause')}`)),
    news.older?.map(({ heading, words, hop }) => callout('plain', heading, words, hop && [' ', el('a', to(hop), 'See one such upgrade')])),
    news.advice?.map(({ words, range }) => callout('accent', 'Fix:', words, range && [' ', el('code', range)])),
    news.stranded && callout('rejected', 'Newly stranded:', news.stranded.words, ' ',
      el('a', { href: packageLink(name, { view: 'route', runs: news.stranded.label, channel: news.stranded.channel }) }, `See the route from ${news.stranded.label}`)),
    news.upgrades && [
      el('h4', 'New upgrades'),
      el('p.hops', news.upgrades.map(upgrade),
        news.moreUpgrades && el('a', { href: all({ view: 'upgrades', change: 'new' }) }, `and ${number(news.moreUpgrades)} more`)),
    ],
  ];
}
