// Draws the view that the address names, and handles keys.

const main = byId('main');
const panel = byId('panel');
let renders = 0;

async function render() {
  const turn = ++renders;
  const before = state;
  state = parseFragment(location.hash);
  const pair = report.catalog.kind === 'pair' && position().packages[0]?.groups.length > 0;
  if (isTeamPage()) state.package = report.rows[0].name;
  const row = shownRows().find((one) => pair || (one.name === state.package && (!state.installation || one.installation === state.installation)));
  const pkg = row && await loadSheet(row);
  if (turn !== renders) return;

  const selected = pkg && !pair && state.from && state.to ? hopKey(state) : null;
  const trail = focusTrail();
  // A link may name an edge that lies in another channel, outside the matrix's stretch, or further down a list.
  const unseen = () => selected && !state.sheet && state.view !== 'findings' && byId('view') && !linksTo(selected, '#view ').length;
  if ((link() !== drawn && !returnToPage(before)) || unseen()) {
    fill(main, pageFor(pkg, pair));
    if (before.package !== state.package || (before.view === 'route') !== (state.view === 'route')) scrollTo(0, 0);
    if (before.package !== state.package) main.focus({ preventScroll: true });
    else restoreFocus(trail);
    // On a phone, the causes that link to the findings lie far above them.
    if (trail.includes('causes') && state.view === 'findings' && !selected && isStacked()) byId('view')?.parentNode.scrollIntoView();
  }
  drawCrumbs(!pair && state.package);
  drawPanel(pkg?.block.sheets.find(({ row: { sheet } }) => String(sheet) === state.sheet) ?? pkg, selected, before, trail);
  history.replaceState('seen', '');
  markDrawn();
}

// leftPages holds the last few pages as the reader left them, by their links.
const leftPages = new Map();

// returnToPage keeps the page on show. It brings back the one that the address names, if the reader came by Back or went up to the overview.
function returnToPage(before) {
  const page = (history.state === 'seen' || (before.package && !state.package)) && leftPages.get(link());
  leftPages.delete(drawn);
  leftPages.set(drawn, { nodes: [...main.children], top: scrollY, focused: document.activeElement, redrawPicture, shownChannel });
  if (leftPages.size > 8) leftPages.delete(leftPages.keys().next().value);
  if (!page) return false;
  ({ redrawPicture, shownChannel } = page);
  fill(main, page.nodes);
  scrollTo(0, page.top);
  (main.contains(page.focused) ? page.focused : main).focus({ preventScroll: true });
  return true;
}

// focusTrail lists the IDs of the focused element and of what holds it, by which to find its place on a new page.
function focusTrail() {
  const trail = [];
  for (let node = document.activeElement; node; node = node.parentElement) if (node.id) trail.push(node.id);
  return trail;
}

function restoreFocus(trail) {
  const node = trail.map(byId).find((one) => one?.checkVisibility() && (one !== panel || state.from)) ?? main;
  if (document.activeElement === document.body || (node === main && !state.from)) focusOn(node, { preventScroll: true });
}

function drawCrumbs(name) {
  document.title = visible(`${name || report.title} · catalog-audit`);
  const all = report.cluster ? 'All operators' : 'All packages';
  const trail = focusTrail();
  fill(byId('crumbs'), el('a.brand.resets', { id: 'brand', href: '#' }, 'catalog-audit'), report.indexFile && el('a.resets', { id: 'index', href: report.indexFile }, all),
    name && !isTeamPage() && el('a', { id: 'overview', href: packageLink('') }, report.indexFile ? 'The plan' : all), name && el('span', name));
  if (trail.includes('crumbs')) restoreFocus(trail);
}

function pageFor(pkg, pair) {
  if (pkg) return (pair ? pairPage : report.cluster ? operatorPage : state.view === 'route' ? routePage : packagePage)(pkg);
  if (!report.cluster && report.rows.some(({ name }) => name === state.package)) {
    return [titleBar(state.package), switchNotices(), empty(`The report has nothing for this package under ${olmName()}${chosenRelease() && ` on OpenShift ${chosenRelease()}`}.`)];
  }
  return [state.package && callout('unknown', 'This report has no such package:', state.package), report.cluster ? clusterPage() : overviewPage()];
}

const linksTo = (hop, within = '') => [...main.querySelectorAll(`${within}[data-hop]`)].filter((node) => node.dataset.hop === hop);

// opener is the link that opened the panel, which gets the focus back.
let opener;

function drawPanel(pkg, selected, before, trail) {
  for (const node of main.querySelectorAll('.selected')) node.classList.remove('selected');
  const wasOpen = !panel.hidden;
  const hadFocus = trail.includes('panel');
  panel.hidden = !selected;
  if (!selected) {
    if (wasOpen && (hadFocus || opener?.isConnected)) (opener?.isConnected ? opener : main).focus({ preventScroll: !opener?.isConnected });
    return;
  }
  fill(panel, edgePanel(pkg, edgeOf(pkg, state)));
  const links = linksTo(selected);
  for (const node of links) node.classList.add('selected');
  if (wasOpen && selected === hopKey(before)) {
    if (hadFocus) restoreFocus(trail);
    return;
  }
  const home = trail.map(byId).find((node) => node && links.some((one) => node.contains(one)));
  opener = links.find((one) => one === document.activeElement) ?? links.find((one) => home?.contains(one)) ?? links[0];
  // The panel takes the place of the side column, whose links then give way to the picture's.
  ((!opener?.closest('.side') && home && home !== main ? opener : linksTo(selected, '#view ')[0]) ?? opener)?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
  panel.scrollTop = 0;
  panel.focus({ preventScroll: true });
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const typing = event.target.matches('input');
  if (event.key === 'Escape' && !panel.hidden && !(typing && event.target.value)) go(CLOSED_PANEL);
  if (event.key === '/' && !typing) {
    const search = (panel.hidden ? main : panel).querySelector('input');
    search?.focus();
    if (search) event.preventDefault();
  }
}

// The pictures are laid out for a width, so they are drawn again once it has settled on another.
function redrawOnResize() {
  let width = innerWidth;
  let timer;
  addEventListener('resize', () => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      if (width === innerWidth) return;
      width = innerWidth;
      leftPages.clear();
      if (!main.querySelector('.matrix, .graph')) return;
      const trail = focusTrail();
      redrawPicture();
      for (const node of linksTo(hopKey(state))) node.classList.add('selected');
      if (trail.includes('view')) restoreFocus(trail);
    }, 150);
  });
}

function showFailure(error) {
  drawn = undefined;
  fill(main, callout('rejected.failure', 'This page could not be shown.', error.cause ? error.message : `That is a fault in catalog-audit, which you can report: ${error}`));
  console.error(error);
}

history.scrollRestoration = 'manual';
loadReport().then(() => {
  addEventListener('hashchange', () => render().catch(showFailure));
  addEventListener('keydown', onKey);
  redrawOnResize();
  return render();
}).catch(showFailure);
