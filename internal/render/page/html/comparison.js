// A finding's old value beside its new one.

function comparison(finding) {
  if (!finding.keyword && !(finding.old && finding.new)) return quotedValue(finding);
  if (!finding.old && !finding.new) return null;
  // A finding about a whole field holds that field's type.
  const field = finding.keyword === 'properties';
  const [before, after] = [finding.old, finding.new].map((text) => text?.split('\n').map((line) => (field ? `type: ${line}` : line)) ?? []);
  const side = (caption, version, lines, others, changed) => el('figure.code',
    el('figcaption', el('span', caption, finding.fromVersion && ` (${version})`), !field && el('code', finding.keyword)),
    el('pre', { tabindex: 0 }, lines.length ? markedLines(lines, others, changed) : el('span.muted', field ? 'no such field' : 'not set')));
  return el('div.comparison', side('Old', finding.fromVersion, before, after, 'del.rejected'), side('New', finding.version, after, before, 'ins.accepted'));
}

// quotedValue shows the one value of a finding that compares nothing, unless its message already does.
function quotedValue(finding) {
  const text = finding.old || finding.new;
  return text && !finding.message.includes(text) && el('blockquote', text);
}

// markedLines marks the lines that the other side lacks. Where one line was edited, it also marks the edit.
function markedLines(lines, others, changed) {
  const [ours, theirs] = [new Set(lines).difference(new Set(others)), new Set(others).difference(new Set(lines))];
  const edited = ours.size === 1 && theirs.size === 1;
  return lines.map((line) => (ours.has(line) ? el(changed, edited ? markedEdit(line, ...theirs) : line) : el('span', line)));
}

// markedEdit marks what lies between the words with which both lines start and end.
function markedEdit(line, other) {
  const [words, otherWords] = [line, other].map((text) => text.match(/\w+|[^]/gu) ?? []);
  const shortest = Math.min(words.length, otherWords.length);
  let [start, end] = [0, 0];
  while (start < shortest && words[start] === otherWords[start]) start++;
  while (start + end < shortest && words.at(-1 - end) === otherWords.at(-1 - end)) end++;
  if (start + end === 0) return line;
  const part = (from, to) => words.slice(from, to).join('');
  return [part(0, start), el('mark', part(start, words.length - end)), part(words.length - end)];
}
