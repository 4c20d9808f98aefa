// A finding's old value beside its new one.

function comparison(finding) {
  if (!finding.keyword && !(finding.old && finding.new)) return quotedValue(finding);
  if (!finding.old && !finding.new) return null;
  // A finding about a whole field holds that field's type.
  const field = finding.keyword === 'properties';
  const linesOf = (json) => valueLines(json, finding.keyword === 'pattern').map((line) => (field ? `type: ${line}` : line));
  const [before, after] = [finding.old, finding.new].map((json) => (json ? linesOf(json) : []));
  const side = (caption, version, lines, others, changed) => el('figure.code',
    el('figcaption', el('span', caption, finding.fromVersion && ` (${version})`), !field && el('code', finding.keyword)),
    el('pre', { tabindex: 0 }, lines.length ? markedLines(lines, others, changed) : el('span.muted', field ? 'no such field' : 'not set')));
  return el('div.comparison', side('Old', finding.fromVersion, before, after, 'del'), side('New', finding.version, after, before, 'ins'));
}

// quotedValue shows the one value of a finding that compares nothing, unless its message already does.
function quotedValue(finding) {
  const json = finding.old || finding.new;
  const text = json && valueLines(json, true).join('\n');
  return text && !finding.message.includes(text) && el('blockquote', text);
}

// markedLines marks the lines that the other side lacks. Where one line was edited, it also marks the edit.
function markedLines(lines, others, changed) {
  const missingFrom = (list, from) => {
    const present = new Set(from);
    return new Set(list.filter((line) => !present.has(line)));
  };
  const [ours, theirs] = [missingFrom(lines, others), missingFrom(others, lines)];
  const edited = ours.size === 1 && theirs.size === 1;
  return lines.map((line) => (ours.has(line) ? el(changed, edited ? markedEdit(line, ...theirs) : line) : el('span', line)));
}

// markedEdit marks what lies between the words with which both lines start and end.
function markedEdit(line, other) {
  const [words, otherWords] = [line, other].map((text) => text.match(/\w+|[^]/gu) ?? []);
  const shortest = Math.min(words.length, otherWords.length);
  let start = 0;
  while (start < shortest && words[start] === otherWords[start]) start++;
  let end = 0;
  while (start + end < shortest && words.at(-1 - end) === otherWords.at(-1 - end)) end++;
  if (start + end === 0) return line;
  const part = (from, to) => words.slice(from, to).join('');
  return [part(0, start), el('mark', part(start, words.length - end)), part(words.length - end)];
}

// valueLines shows a value for reading: prose and patterns lose their escapes,
// and plain lists their dashes, which would pass for marks of removal.
function valueLines(json, verbatim) {
  const value = parseExactly(json);
  if (Array.isArray(value) && value.length > 0 && !value.some(isBlock)) return value.map(yamlScalar);
  return typeof value === 'string' && value && (verbatim || /[\s\\]/.test(value.trim())) ? value.split('\n') : yamlLines(value);
}
