// JSON text to YAML that kubectl reads as the same value. The page does this
// on demand, as few of a large report's witnesses are ever opened.

// Digits keeps a number as written, since a float cannot hold every int64.
class Digits {
  constructor(text) { this.text = text; }
}

const parseExactly = (json) => JSON.parse(json, (_, value, context) => (typeof value === 'number' ? new Digits(context?.source ?? String(value)) : value));

// Anything that YAML 1.1 might read as other than a string is quoted.
const PLAIN = /^[A-Za-z][\w./-]*$/;
const RESERVED = /^(y|n|yes|no|on|off|true|false|null)$/i;

function yamlScalar(value) {
  if (value instanceof Digits) return value.text;
  if (typeof value === 'string' && PLAIN.test(value) && !RESERVED.test(value)) return value;
  return JSON.stringify(value).replace(HIDDEN, escapeChar).replace(/[\ufeff\ufffe\uffff]/g, escapeChar);
}

const isBlock = (value) => typeof value === 'object' && value !== null && !(value instanceof Digits) && Object.keys(value).length > 0;

function yamlLines(value) {
  if (!isBlock(value)) return [yamlScalar(value)];
  if (Array.isArray(value)) return value.flatMap((item) => yamlLines(item).map((line, i) => (i ? '  ' : '- ') + line));
  return Object.entries(value).flatMap(([key, item]) => {
    if (!isBlock(item)) return `${yamlScalar(key)}: ${yamlScalar(item)}`;
    return [`${yamlScalar(key)}:`, ...yamlLines(item).map((line) => (Array.isArray(item) ? line : `  ${line}`))];
  });
}

const toYAML = (json) => yamlLines(parseExactly(json)).join('\n') + '\n';
