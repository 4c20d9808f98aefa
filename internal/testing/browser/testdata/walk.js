// Uses a page at random, as far as a seed says. Returns the kinds of control that it used, and the first fault.
async (seed, steps) => {
  const random = (n) => {
    seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
    return Math.floor((seed / 2 ** 32) * n);
  };
  const pick = (list) => list[random(list.length)];
  const usable = (node) => node.checkVisibility({ visibilityProperty: true }) && !node.matches('.copy, #index');
  // Controls of one kind do the same job, so that a thousand cells count as much as one tab.
  const kindOf = (node) => (/^(view|pick|search|screen)-/.test(node.id) ? node.id
    : `${node.localName}.${node.classList[0] ?? node.parentNode.classList[0] ?? node.parentNode.localName}`);

  function use(node) {
    node.focus();
    if (node.matches('select')) {
      // Filters pile up until nothing is left, unless they are often taken off again.
      node.selectedIndex = random(2) * random(node.options.length);
      node.dispatchEvent(new Event('change'));
    } else if (node.matches('input')) {
      node.value = pick(['', '', 'e', '1.', '1.2.0', 'spec', '<&#%']);
      node.dispatchEvent(new Event('input'));
    } else if (node instanceof SVGElement) {
      node.dispatchEvent(new MouseEvent('click', { bubbles: true, cancelable: true }));
    } else {
      node.click();
    }
  }

  function fault(node) {
    const garbage = document.body.innerText.match(/.{0,40}(\bundefined\b|\bNaN\b|\[object |could not be shown).{0,80}/);
    if (garbage) return `the page says "${garbage[0]}"`;
    if (document.documentElement.scrollWidth > innerWidth) return 'the page scrolls sideways';
    if (document.activeElement === document.body && !(node instanceof SVGElement)) return 'the focus is lost';
    const ids = [...document.querySelectorAll('[id]')].map(({ id }) => id);
    return ids.filter((id, i) => ids.indexOf(id) < i).map((id) => `two elements are #${id}`)[0];
  }

  const used = new Map();
  const trail = [];
  for (let step = 0; step < steps; step++) {
    const kinds = Map.groupBy([...document.querySelectorAll('a[href], button, select, input, summary')].filter(usable), kindOf);
    const uses = (kind) => used.get(kind) ?? 0;
    // Every other step takes the kind used least, so that none is missed.
    const kind = step % 2 ? pick([...kinds.keys()]) : [...kinds.keys()].sort((a, b) => uses(a) - uses(b))[0];
    const node = pick(kinds.get(kind));
    used.set(kind, uses(kind) + 1);
    trail.push(`${kind} at ${location.hash}`);
    use(node);
    for (let waits = 0; waits === 0 || (document.body.dataset.view !== location.hash && !document.querySelector('.failure')); waits++) {
      await new Promise((done) => setTimeout(done));
    }
    if (fault(node)) return { fault: `${fault(node)}, after:\n${trail.slice(-4).join('\n')}` };
  }
  return { used: [...used.keys()] };
}
