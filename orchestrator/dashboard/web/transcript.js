// A run's transcript. However long it is, the page holds only a stretch of it.
import { get, listen } from './api.js';
import { fill, h } from './dom.js';
import { count, prose } from './format.js';
import { empty } from './parts.js';

const keptBytes = 512 << 10;

// Only sentinel's own lines start at the margin.
const kinds = [[/^\S/, 'own'], [/^ {4}(> \S+: |\$ )/, 'call'], [/^ {6}! /, 'wrong']];

function render({ from, to, text }) {
  const runs = [];
  for (const line of text.match(/[^\n]*\n|[^\n]+/g)) {
    const kind = kinds.find(([pattern]) => pattern.test(line))?.[1] ?? '';
    if (runs.at(-1)?.[0] === kind) runs.at(-1)[1] += line;
    else runs.push([kind, line]);
  }
  return Object.assign(h('div', runs.map(([kind, lines]) => h(`span.${kind}`, lines))), { from, to });
}

/** reader shows one run, until signal aborts. */
function reader(base, signal) {
  const [lines, status] = [h('div.lines'), h('div.status')];
  const earlier = h('button.more', { hidden: true, onclick: goBack }, 'Show earlier lines');
  const screen = h('div.screen', { tabindex: 0, role: 'log', 'aria-live': 'off', 'aria-label': 'Transcript', onscroll: draw }, earlier, lines);
  // size is the transcript's, and the stretch on the page may end before it.
  let size = 0, ended = false, trouble = '';
  const [from, to] = [() => lines.firstChild?.from ?? 0, () => lines.lastChild?.to ?? 0];
  const following = () => to() === size && screen.scrollHeight - screen.scrollTop - screen.clientHeight < 24;

  function draw() {
    earlier.hidden = from() === 0;
    screen.hidden = ended && size === 0;
    fill(status, screen.hidden ? empty('file', 'No transcript', 'The agent never started, or its transcript is past its retention.')
      : h('footer', h('span', trouble ? prose(trouble) : ended ? `Ended, ${count(Math.ceil(size / 1024))} KiB` : h('span.link.good', 'Streaming')),
        !following() && h('button.button', { id: 'to-end', onclick: goToEnd }, 'Go to the end')));
  }

  function add(part, follow) {
    if (follow && part.from !== to()) lines.replaceChildren();
    if (part.text && (follow || (part.from === to() && part.to - from() < 2 * keptBytes))) lines.append(render(part));
    size = Math.max(size, part.to);
    if (follow) {
      while (to() - from() > keptBytes) lines.firstChild.remove();
      earlier.hidden = from() === 0;
      screen.scrollTop = screen.scrollHeight;
    }
    trouble = '';
    draw();
  }

  async function read(query, use) {
    try {
      use(await get(`${base}/transcript${query}`, signal));
    } catch (error) {
      trouble = error.message;
    }
    draw();
  }

  function goBack() {
    return read(`?before=${from()}`, (part) => {
      if (!part.text || part.to !== from()) return;
      const anchor = lines.firstChild, was = anchor.getBoundingClientRect().top;
      lines.prepend(render(part));
      while (to() - from() > 2 * keptBytes) lines.lastChild.remove();
      earlier.hidden = from() === 0;
      screen.scrollTop += anchor.getBoundingClientRect().top - was;
    });
  }

  function goToEnd() {
    return read(`?before=${size}`, (part) => add(part, true));
  }

  listen(() => `${base}/live?from=${size}`, {
    lines: (part) => add(part, following()),
    end() { ended = true; draw(); },
    error(error) { trouble = error.message; draw(); },
  }, signal);
  return [screen, status];
}

export function transcriptTab({ base, choice, signal }) {
  const root = h('div.transcript');
  let shown, left;

  // With no run chosen, it moves on to each new one.
  function show({ runs }) {
    const number = runs[choice - 1] ? Number(choice) : runs.length;
    if (number === shown) return;
    left?.abort();
    [shown, left] = [number, new AbortController()];
    if (number === 0) return root.replaceChildren(empty('file', 'No transcript yet', 'It streams here once an agent starts.'));
    root.replaceChildren(h('p.caption', `Run ${number}`, runs[number - 1].model && ` on ${runs[number - 1].model}`),
      ...reader(`${base}/runs/${number}`, AbortSignal.any([signal, left.signal])));
  }

  return { root, show };
}
