// Goes to an address of the route screen, and reads the channel on show and its cards, with all their steps.
async (address) => {
  location.hash = address;
  while (document.body.dataset.view !== location.hash && !document.querySelector('.failure')) await new Promise((done) => setTimeout(done));
  for (let fold; fold = document.querySelector('#routes details:not([open])');) {
    await new Promise((done) => { fold.addEventListener('toggle', done); fold.open = true; });
  }
  const targets = (list) => [...list.querySelectorAll('a.version')].map((link) => JSON.parse(link.dataset.hop)[1]);
  const cards = [...document.querySelectorAll('.way')].map((card) => ({
    title: card.querySelector('h2').textContent,
    words: card.querySelector('h2 + span').textContent,
    lists: Object.fromEntries([...card.querySelectorAll('.body > .route')].map((list) => [list.previousSibling.textContent, targets(list)])),
  }));
  const chip = document.querySelector('#routes .channel[aria-current]');
  return { channel: chip && new URLSearchParams(chip.hash.slice(1)).get('channel'), cards };
}
