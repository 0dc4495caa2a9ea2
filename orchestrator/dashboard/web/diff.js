// The change that a signal published. Lines become elements only when they are shown.
import { get } from './api.js';
import { h } from './dom.js';
import { count, plural } from './format.js';
import { empty, failure } from './parts.js';

const atOnce = 1000;

/** parse splits git's diff into files, whose lines are [kind, old number, new number, text]. */
function parse(diff) {
  const files = [];
  let file, before, after;
  for (const line of diff.replace(/\n$/, '').split('\n')) {
    const hunk = line.match(/^@@ -(\d+)\S* \+(\d+)/);
    if (line.startsWith('diff --git ') || !file) {
      const names = line.slice('diff --git '.length);
      files.push(file = { name: names.slice((names.length + 1) >> 1).replace(/^("?)b\//, '$1'), notes: [], lines: [], added: 0, removed: 0 });
    } else if (hunk) {
      [before, after] = [Number(hunk[1]), Number(hunk[2])];
      file.lines.push(['hunk', '', '', line]);
    } else if (file.lines.length === 0) {
      if (line.startsWith('rename to ')) file.name = line.slice('rename to '.length);
      else if (!/^(index|similarity|---|\+\+\+) /.test(line)) file.notes.push(line.replace(/ mode 100644$/, ''));
    } else if (line[0] === '+') {
      file.added++;
      file.lines.push(['added', '', after++, line]);
    } else if (line[0] === '-') {
      file.removed++;
      file.lines.push(['removed', before++, '', line]);
    } else {
      file.lines.push(line[0] === ' ' ? ['', before++, after++, line] : ['hunk', '', '', line]);
    }
  }
  return files;
}

const sizes = (added, removed) => h('span.sizes', h('span.good', `+${count(added)}`), ' ', h('span.bad', `−${count(removed)}`));

function fileOf(file, open) {
  const body = h('div.code'), more = h('button.more', { hidden: true, onclick: extend }, 'Show more lines');
  function extend() {
    const shown = body.childElementCount;
    body.append(...file.lines.slice(shown, shown + atOnce).map(([kind, before, after, text]) =>
      h(`div.${kind}`, h('i', before), h('i', after), h('span', text))));
    more.hidden = body.childElementCount === file.lines.length;
  }
  return h('details.file', { open, ontoggle: () => body.childElementCount || extend() },
    h('summary', h('code', file.name), h('span.note', file.notes.join(', ')), sizes(file.added, file.removed)), body, more);
}

function render(diff) {
  if (!diff) return [empty('file', 'No change has been published', 'The diff appears once a result has passed its checks.')];
  const files = parse(diff), sum = (field) => files.reduce((total, file) => total + file[field], 0);
  const cut = diff.match(/\n(… cut at \d+ bytes)$/)?.[1];
  let room = atOnce;
  return [h('p.caption', `${plural(files.length, 'file')} changed `, sizes(sum('added'), sum('removed')), cut && ` ${cut}; the pull request has all of it`),
    ...files.map((file) => fileOf(file, (room -= file.lines.length + 10) > 0 || files.length === 1))];
}

export function diffTab({ base, signal }) {
  const root = h('div.diff');
  let shown;

  async function show(story) {
    const version = `${story.round} ${story.runs.filter((run) => run.verdict).length}`;
    if (version === shown) return;
    shown = version;
    const parts = await get(`${base}/diff`, signal).then(({ diff }) => render(diff), (error) => [failure(error)]);
    if (version === shown) root.replaceChildren(...parts);
  }

  return { root, show };
}
