// Draws the view that the address names, and handles keys and the theme.

const main = byId('main');
const panel = byId('panel');
let renders = 0;

async function render() {
  const turn = ++renders;
  const before = state;
  readState();
  const pair = report.catalog.kind === 'pair' && position().packages[0]?.groups.length > 0;
  const row = shownRows().find((one) => pair || (one.name === state.package && (!state.installation || one.installation === state.installation)));
  const pkg = row && await loadSheet(row);
  const routed = pkg && !pair && !report.cluster && state.view === 'route' && await routedSheets(row);
  if (turn !== renders) return;

  const selected = pkg && !pair && state.from && state.to ? hopKey(state) : null;
  const trail = focusTrail();
  // A link may name an edge that lies in another channel, outside the matrix's stretch, or further down a list.
  const unseen = selected && state.view !== 'findings' && byId('view') && !linksTo(selected, '#view ').length;
  if (link() !== drawn || unseen) {
    drawPage(pkg, pair, routed);
    if (before.package !== state.package || (before.view === 'route') !== (state.view === 'route')) scrollTo(0, 0);
    if (before.package !== state.package) main.focus({ preventScroll: true });
    else restoreFocus(trail);
    // On a phone, the causes that link to the findings lie far above them.
    if (trail.includes('causes') && state.view === 'findings' && !selected && isStacked()) byId('view')?.parentNode.scrollIntoView();
  }
  drawPanel(pkg, selected, before, trail);
  markDrawn();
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

function drawPage(pkg, pair, routed) {
  const inside = pkg && !pair;
  document.title = visible(`${inside ? pkg.name : sourceName(report.catalog)} · catalog-audit`);
  fill(byId('crumbs'), el('a.brand.resets', { href: '#' }, 'catalog-audit'),
    inside && [el('a', { id: 'overview', href: packageLink('') }, report.cluster ? 'All operators' : 'All packages'), el('span', pkg.name)]);
  if (!pkg) {
    fill(main, state.package && callout('unknown', `This report has no such package${chosenRelease() && ` on OpenShift ${chosenRelease()}`}:`, state.package),
      report.cluster ? clusterPage() : overviewPage());
  } else if (pair) fill(main, pairPage(pkg));
  else if (report.cluster) fill(main, operatorPage(pkg));
  else fill(main, routed ? routePage(pkg, routed) : packagePage(pkg));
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

function setUpTheme() {
  const button = byId('theme');
  const root = document.documentElement;
  const system = matchMedia('(prefers-color-scheme: dark)');
  const other = () => ((root.dataset.theme ?? (system.matches ? 'dark' : 'light')) === 'dark' ? 'light' : 'dark');
  const relabel = () => fill(button, other() === 'dark' ? 'Dark theme' : 'Light theme');
  const stored = storedTheme();
  if (stored) root.dataset.theme = stored;
  button.addEventListener('click', () => {
    root.dataset.theme = other();
    storedTheme(root.dataset.theme);
    relabel();
  });
  system.addEventListener('change', relabel);
  relabel();
  button.hidden = false;
}

// storedTheme saves a theme if given one, and returns the one saved.
function storedTheme(theme) {
  try {
    if (theme) localStorage.setItem('catalog-audit-theme', theme);
    return localStorage.getItem('catalog-audit-theme');
  } catch {
    return null; // CI systems serve reports in sandboxes that have no storage.
  }
}

// The pictures are laid out for a width, so they are drawn again once it has settled on another.
function redrawOnResize() {
  let width = innerWidth;
  let timer;
  addEventListener('resize', () => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      if (width === innerWidth || !main.querySelector('.matrix, .graph')) return;
      width = innerWidth;
      const trail = focusTrail();
      redrawPicture();
      for (const node of linksTo(hopKey(state))) node.classList.add('selected');
      if (trail.includes('view')) restoreFocus(trail);
    }, 150);
  });
}

function showFailure(error) {
  drawn = undefined;
  fill(main, callout('rejected.failure', 'This report could not be shown.', 'The file may be cut short, or the browser too old. ', String(error)));
  console.error(error);
}

setUpTheme();
loadReport().then(() => {
  addEventListener('hashchange', () => render().catch(showFailure));
  addEventListener('keydown', onKey);
  redrawOnResize();
  return render();
}).catch(showFailure);
