// Draws the view that the address names, and handles keys and the theme.

const main = byId('main');
const panel = byId('panel');
let renders = 0;

async function render() {
  const turn = ++renders;
  const before = state;
  readState();
  const pair = report.catalog.kind === 'pair' && report.packages[0]?.groups.length > 0;
  const index = report.packages.indexOf(shownRows().find(({ name }) => pair || name === state.package));
  const pkg = index >= 0 ? await loadPackage(index) : null;
  if (turn !== renders) return;

  const selected = pkg && !pair && state.from && state.to ? hopKey(state) : null;
  const focused = document.activeElement.id;
  // A link from a list may name an edge that lies outside the matrix's stretch.
  if (link() !== drawn || (selected && main.querySelector('.navigator') && !linksTo(selected, '.cell').length)) {
    drawPage(pkg, index, pair);
    if (before.package !== state.package) {
      scrollTo(0, 0);
      main.focus({ preventScroll: true });
    } else if (focused) {
      byId(focused)?.focus({ preventScroll: true });
    }
  }
  drawPanel(pkg, selected, before);
  markDrawn();
}

function drawPage(pkg, index, pair) {
  const inside = pkg && !pair;
  document.title = visible(`${inside ? pkg.name : sourceName(report.catalog)} · catalog-audit`);
  fill(byId('crumbs'), el('a.brand', { href: '#' }, 'catalog-audit'),
    inside && [el('a', { id: 'overview', href: packageLink('') }, 'All packages'), el('span', pkg.name)]);
  if (pair && pkg) fill(main, pairPage(pkg));
  else if (pkg) fill(main, packagePage(pkg, report.packages[index]));
  else fill(main, state.package && callout('unknown', `This report has no such package${chosenRelease() && ` on OpenShift ${chosenRelease()}`}:`, state.package), overviewPage());
}

const linksTo = (hop, kind = '') => [...main.querySelectorAll(`${kind}[data-hop]`)].filter((node) => node.dataset.hop === hop);

// opener is the link that opened the panel, which gets the focus back.
let opener;

function drawPanel(pkg, selected, before) {
  for (const node of main.querySelectorAll('.selected')) node.classList.remove('selected');
  const wasOpen = !panel.hidden;
  panel.hidden = !selected;
  if (!selected) {
    if (wasOpen && opener?.isConnected) opener.focus();
    return;
  }
  fill(panel, edgePanel(pkg, edgeOf(pkg, state)));
  const links = linksTo(selected);
  for (const node of links) node.classList.add('selected');
  if (wasOpen && selected === hopKey(before)) return;
  opener = links.includes(document.activeElement) ? document.activeElement : links[0];
  // The panel takes the place of the side column, whose links then give way to the picture's.
  (opener?.closest('.side') ? links[0] : opener)?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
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
      drawn = undefined;
      render().catch(showFailure);
    }, 150);
  });
}

function showFailure(error) {
  drawn = undefined;
  fill(main, callout('rejected', 'This report could not be shown.', 'The file may be cut short, or the browser too old. ', String(error)));
  console.error(error);
}

setUpTheme();
loadReport().then(() => {
  addEventListener('hashchange', () => render().catch(showFailure));
  addEventListener('keydown', onKey);
  redrawOnResize();
  return render();
}).catch(showFailure);
