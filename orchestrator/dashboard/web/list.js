// Every signal, searched and paged by the daemon.
import { get } from './api.js';
import { fill, h, icon } from './dom.js';
import { plural } from './format.js';
import { choices, empty, failure, repoChoice, rows } from './parts.js';

const pageRows = 50;
const filters = new Map([
  ['', ['All']],
  ['running', ['Running', 'running']],
  ['queued', ['Queued', 'queued', 'cooldown']],
  ['review', ['In review', 'review']],
  ['succeeded', ['Succeeded', 'succeeded']],
  ['failed', ['Failed', 'failed']],
  ['stopped', ['Cancelled or refused', 'cancelled', 'refused']],
]);

export function listPage({ query, live, signal }) {
  const want = { q: query.get('q') ?? '', state: filters.has(query.get('state')) ? query.get('state') : '', repo: query.get('repo') ?? '' };
  // starts holds the place at which each page so far began.
  let starts = [''], found = null, error = null, search = null, slow = false;
  const [controls, results] = [h('div.controls'), h('section.card', { id: 'results' })];

  // The daemon looks at only so many signals a call.
  async function find(stop, progress) {
    const page = { signals: [], next: starts.at(-1) };
    let calls = 0;
    do {
      const params = new URLSearchParams({ q: want.q, repo: want.repo, from: page.next, limit: pageRows - page.signals.length });
      for (const state of filters.get(want.state).slice(1)) params.append('state', state);
      const more = await get(`signals?${params}`, stop);
      Object.assign(page, { signals: [...page.signals, ...more.signals], next: more.next });
      slow = ++calls > 10;
      if (more.signals.length > 0) progress({ ...page, partial: true });
    } while (page.next && page.signals.length < pageRows);
    return page;
  }

  async function read(progress) {
    search?.abort();
    const mine = search = new AbortController();
    const stop = AbortSignal.any([signal, mine.signal]);
    try {
      [found, error] = [await find(stop, progress), null];
    } catch (failed) {
      if (stop.aborted) return;
      error = failed;
    }
    search = null;
    draw();
  }

  function turn(next) {
    starts = next;
    const done = read((partial) => { found = partial; draw(); });
    draw();
    return done;
  }

  function change(part) {
    Object.assign(want, part);
    history.replaceState(null, '', `#/signals?${new URLSearchParams(Object.entries(want).filter(([, value]) => value))}`);
    turn(['']);
  }

  function body() {
    if (error && !found) return failure(error);
    if (!found) return h('p.nothing', 'Loading…');
    if (found.signals.length > 0) return rows(found.signals, live.view);
    return want.q || want.state || want.repo
      ? empty('search', 'No signal matches', 'A search covers titles, labels, repositories and ids. ', h('code', '#42'), ' finds an issue.')
      : empty('watching', 'No signals yet', 'Each labelled issue becomes one.');
  }

  function draw() {
    document.title = 'Signals · sentinel';
    const flip = (next) => () => turn(next).then(() => scrollTo(0, 0));
    fill(controls, choices('State', [...filters].map(([value, [name]]) => [value, name]), want.state, (state) => change({ state })),
      repoChoice(live.view, want.repo, (repo) => change({ repo })));
    fill(results, body(), found && h('footer', { 'data-key': 'pager' },
      h('span', { role: 'status' }, search && (slow || found.partial) ? 'Searching…' : `${plural(found.signals.length, 'signal')}${starts.length > 1 || found.next ? ` on page ${starts.length}` : ''}`),
      h('button.button', { disabled: starts.length === 1, onclick: flip(starts.slice(0, -1)) }, 'Previous'),
      h('button.button', { id: 'next', disabled: !found.next || found.partial, onclick: flip([...starts, found.next]) }, 'Next')));
  }

  const box = h('label.search', icon('search'),
    h('input', { type: 'search', value: want.q, placeholder: 'Search signals', 'aria-label': 'Search signals', oninput: (event) => change({ q: event.target.value }) }), h('kbd.wide-only', '/'));
  // A search through a long ledger is not repeated on every event.
  const load = () => (found || error ? !search && !slow && read(() => {}) : search || turn(starts));
  return { root: h('div.stack', h('div.heading', h('h1', 'Signals'), box), controls, results), draw, load };
}
