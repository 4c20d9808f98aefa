// The whole view is held in the URL's fragment, so every view has a link.

const FILTERS = ['verdict', 'via', 'impact', 'change', 'rule'];
const NO_FILTERS = Object.fromEntries(FILTERS.map((filter) => [filter, '']));

let state = {};
// drawn is the link of the page as last drawn, which leaves out the panel.
let drawn;

const parseFragment = (hash) => Object.fromEntries(new URLSearchParams(hash.slice(1)));
const fragment = (values) => '#' + new URLSearchParams(Object.entries(values).filter(([, value]) => value));

// The panel shows the upgrade between from and to. With sheet, it shows that for another OLM or release than the page does.
const CLOSED_PANEL = { from: '', to: '', only: '', sheet: '' };

// link gives the address of this page with its panel closed and some changes. '' removes a key.
const link = (changes) => fragment({ ...state, ...CLOSED_PANEL, ...changes });
const edgeLink = (edge, changes) => link({ ...changes, from: edge.from, to: edge.to });
// packageLink leads to a package, or to the overview for ''. Filters carry over.
const packageLink = (name, changes) => link({ package: name, installation: '', channel: '', view: '', at: '', find: '', runs: '', ...changes });
const routeLink = (runs, channel = '') => link({ view: 'route', runs, channel });

const go = (changes) => location.assign(fragment({ ...state, ...changes }));

// remember puts a change that the caller draws by itself into the address, and into the page's links.
function remember(changes) {
  history.replaceState(history.state, '', fragment({ ...state, ...changes }));
  state = parseFragment(location.hash);
  // A link in a picture has no hash property.
  for (const node of document.querySelectorAll('a[href]:not(.resets)')) {
    node.setAttribute('href', fragment({ ...parseFragment(node.getAttribute('href')), ...changes, only: '' }));
  }
  markDrawn();
}

// markDrawn also tells whatever drives the page that it has caught up with its address.
function markDrawn() {
  drawn = link();
  document.body.dataset.view = location.hash;
}
