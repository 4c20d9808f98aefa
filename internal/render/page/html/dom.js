// Building blocks. Strings become text nodes here and nowhere else, and the
// page's policy forbids every API that would parse one as markup.

// These could hide or reorder what a catalog says. They are those of plaintext.Hidden, but for tab and newline.
const HIDDEN = /(?![\t\n])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\ufffe\uffff]/gu;
const escapeChar = (c) => '\\u' + c.codePointAt(0).toString(16).padStart(4, '0');
const visible = (text) => String(text).replace(HIDDEN, escapeChar);

// content flattens children, and drops those that a condition turned off.
function content(children) {
  const nodes = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) {
    if (child) nodes.append(child instanceof Node ? child : visible(child));
  }
  return nodes;
}

const fill = (node, ...children) => node.replaceChildren(content(children));

function build(namespace, spec, children) {
  const [element, ...classes] = spec.split('.');
  const node = document.createElementNS(namespace, element);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  if (classes.length) node.setAttribute('class', classes.join(' '));
  for (const [name, value] of Object.entries(attributes)) {
    if (value === undefined || value === false) continue;
    if (name.startsWith('on')) node.addEventListener(name.slice(2), value);
    else if (name === 'style') for (const property in value) node.style.setProperty(property, value[property]);
    else node.setAttribute(name, name === 'title' ? visible(value) : value);
  }
  if (children.length) node.append(content(children));
  return node;
}

// el('a.quiet', {href}, 'text', node) makes an element. Attributes are optional.
const el = (spec, ...children) => build('http://www.w3.org/1999/xhtml', spec, children);
const svg = (spec, ...children) => build('http://www.w3.org/2000/svg', spec, children);

const byId = (id) => document.getElementById(id);
// These mirror the widths in layout.css.
const pageWidth = () => Math.min(document.documentElement.clientWidth, 1500);
const isNarrow = () => innerWidth < 700;
const isStacked = () => innerWidth < 1000;
const panelWidth = () => (isStacked() ? 0 : Math.max(440, Math.min(0.38 * innerWidth, 680)));

const numbers = new Intl.NumberFormat('en');
const number = (n) => numbers.format(n);
const plural = (n, noun) => `${number(n)} ${noun}${n === 1 ? '' : 's'}`;
const tag = (text, tone = 'plain', title) => el(`span.tag.${tone}`, { title }, text);
const callout = (tone, heading, ...body) => el(`div.callout.${tone}`, heading && [el('b', heading), ' '], body);
const empty = (text) => el('p.empty', text);
const section = (heading, ...body) => el('section', el('h2', heading), body);

// runsOf splits a list wherever an item does not join the one before it.
function runsOf(items, joins) {
  const runs = [];
  items.forEach((item, i) => (i > 0 && joins(items[i - 1], item) ? runs.at(-1).push(item) : runs.push([item])));
  return runs;
}

const separated = (nodes, separator) => nodes.filter(Boolean).map((node, i) => [i > 0 && separator, node]);

// facts lists the [term, value] pairs that have a value.
function facts(pairs) {
  return el('dl.facts', pairs.map(([term, value]) => value && [el('dt', term), el('dd', value)]));
}

// fold builds its body when first opened.
function fold(spec, summary, body, open = false) {
  const node = el(`details.${spec}`, el('summary', summary));
  const load = () => node.open && node.children.length === 1 && node.append(el('div.body', body()));
  node.addEventListener('toggle', load);
  node.open = open;
  load();
  return node;
}

// focusOn takes any element. One that Tab passes over becomes the place from which it goes on.
function focusOn(node, options) {
  if (!node.matches('a[href], button, input, select, summary, [tabindex]')) node.tabIndex = -1;
  node.focus(options);
}

// paged draws items into a container, in pages up to the one with a given index, and returns the button for more.
function paged(container, items, draw, size, through = 0) {
  let shown = 0;
  function onclick() {
    const first = more(size);
    focusOn(first.querySelector('a[href], summary') ?? first);
  }
  const button = el('button.more', { type: 'button', onclick });
  function more(count) {
    const before = container.children.length;
    container.append(content(items.slice(shown, shown + count).map((item, i) => draw(item, shown + i))));
    shown += count;
    button.hidden = shown >= items.length;
    fill(button, `Show more (${number(items.length - shown)} left)`);
    return container.children[before];
  }
  more(size * (1 + Math.floor(Math.max(0, through) / size)));
  return button;
}

function pagedList(items, draw, size = 12) {
  const list = el('ul.lines');
  return [list, paged(list, items, (item) => el('li', draw(item)), size)];
}

function pagedTable(spec, headings, items, draw, size, through) {
  const body = el('tbody');
  return [el('div.scroll', el(`table.${spec}`, el('thead', el('tr', headings)), body)), paged(body, items, draw, size, through)];
}

// A command wraps, but only at its spaces.
function codeBlock(caption, text, isCommand) {
  const code = el(isCommand ? 'pre.command' : 'pre', { tabindex: 0 }, isCommand ? text.split(/(\s+)/).map((part, i) => (i % 2 ? part : el('span', part))) : text);
  const button = el('button.copy', { type: 'button', 'aria-live': 'polite', onclick: copy }, 'Copy');
  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      fill(button, 'Copied');
    } catch {
      getSelection().selectAllChildren(code);
      fill(button, 'Selected: copy it by hand');
    }
    setTimeout(() => fill(button, 'Copy'), 2500);
  }
  return el('figure.code', el('figcaption', el('span', caption), button), code);
}
