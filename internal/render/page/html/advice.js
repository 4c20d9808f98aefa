// What the search for edits found for a package. Go has worded it.

function packageAdvice({ advice = [] }) {
  return advice.map(({ title, lines, patch, root, yaml, command }) => el('div.advice',
    title && el('h4', title),
    lines.map((line) => el('p', line)),
    patch && codeBlock(root === '.' ? 'For git apply' : `For git apply, in ${root}`, patch),
    yaml && codeBlock('In the channel entry', yaml),
    command && codeBlock('To apply it', command)));
}
