// Which channel a package's page shows, and the chips that choose another.

const ALL_CHANNELS = '*';

// scopeOf gathers what the views need of a channel, or of all channels at once.
function scopeOf(pkg, channel = { name: ALL_CHANNELS, entries: pkg.bundles.map(({ name }) => ({ bundle: name })), all: true }) {
  const within = (item) => channel.all || item.channel === channel.name;
  const offered = pkg.edges.filter((edge) => channel.all || edge.channels.includes(channel.name));
  const edges = offered.filter((edge) => matches(edge.group));
  return {
    ...channel, offered, edges,
    fresh: edges.filter((edge) => edge.change === 'new').length,
    next: new Map(channel.entries.map((entry) => [entry.bundle, entry.next])),
    stranded: pkg.stuck.stranded.filter(within),
    detours: pkg.stuck.detours.filter(within),
  };
}

const naturally = new Intl.Collator('en', { numeric: true }).compare;

// scopesOf lists the default channel, then the others, then all at once.
function scopesOf(pkg) {
  pkg.stuck ??= { stranded: acrossReleases(pkg, 'stranded'), detours: acrossReleases(pkg, 'detours') };
  const scopes = pkg.channels.map((channel) => scopeOf(pkg, channel));
  scopes.sort((a, b) => (b.name === pkg.defaultChannel) - (a.name === pkg.defaultChannel) || naturally(a.name, b.name));
  return scopes.length === 1 ? scopes : [...scopes, scopeOf(pkg)];
}

// chosenScope is the one that the address names, or else the first with the selected edge, with a new one, or with any.
function chosenScope(scopes) {
  const named = scopes.find(({ name }) => name === state.channel);
  const usual = scopes.find((scope) => scope.fresh) ?? scopes.find((scope) => scope.edges.length) ?? scopes[0];
  const selected = scopes.find((scope) => scope.edges.some((edge) => edge.from === state.from && edge.to === state.to));
  // The channel must outlast the panel that led to it.
  if (!named && selected && selected !== usual) remember({ channel: selected.name });
  return named ?? selected ?? usual;
}

// channelPicker starts with about a line of chips, as some packages have dozens of channels.
function channelPicker(pkg, scopes, chosen) {
  const chip = (scope) => el('a.channel', { id: `channel-${scopes.indexOf(scope)}`, href: link({ channel: scope.name, at: '' }), 'aria-current': scope === chosen },
    el('span', scope.all ? 'All channels' : scope.name, scope.name === pkg.defaultChannel && tag('default'), scope.deprecation && tag('deprecated'),
      scope.fresh && !scope.all && tag(`${number(scope.fresh)} new`, 'accent')),
    el('small', { title: 'Upgrades' }, number(scope.edges.length)), bar(countEdges(scope.edges)));
  const [list, fitting] = [el('span.chips'), Math.max(3, Math.floor(pageWidth() / 160))];
  const leads = (scope, i) => i < fitting - 2 || scope.all || scope.fresh || scope === chosen;
  const [first, rest] = [scopes.filter(leads), scopes.filter((scope, i) => !leads(scope, i))];
  return el('nav.channels', { 'aria-label': 'Channels' }, el('span.muted.minor', 'Channel'), list, paged(list, [...first, ...rest], chip, Math.max(fitting, first.length)));
}
