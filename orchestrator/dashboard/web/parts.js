// The pieces that several pages share.
import { h, icon, outside } from './dom.js';
import { ago, capital, money, prose } from './format.js';

export const linkTo = (signal, tab = '') => `#/signal/${encodeURIComponent(signal.id)}${tab && `/${tab}`}`;
export const titleOf = (signal) => signal.title || signal.id;

const stateNames = { cooldown: 'cooling down', watching: 'watching CI' };
export const stateName = (state) => capital(stateNames[state] ?? state);

export const empty = (symbol, title, ...text) => h('div.empty', icon(symbol), h('strong', title), h('p', ...text));
export const failure = (error) => empty('alert', 'This could not be loaded', prose(error.message));
export const card = (title, aside, ...body) => h('section.card', h('header', h('h2', title), aside), ...body);

export const tile = (label, value, note, extra) => h('div.tile', h('span.label', label), h('span.value', value, h('small', note)), extra);

export function meter(used, limit, label) {
  return h(`progress${limit && used / limit >= 0.8 ? '.caution' : ''}`, { value: used, max: limit || 1, 'aria-label': label });
}

export function grade(evidence) {
  const tone = { proven: 'good', unverified: 'caution' }[evidence] ?? '';
  return evidence && h(`span.chip.${tone}`, evidence === 'proven' && icon('shield'), capital(evidence));
}

export function pull(signal) {
  return signal.pull_request && outside(`.chip.pull-${signal.pull_request_state}`, signal.pull_request, icon('pull'), capital(signal.pull_request_state));
}

/** where names a signal's issue, with its repository when several are served. */
export function where(signal, view) {
  const name = (view.repos.length > 1 || !view.repos.includes(signal.repo) ? signal.repo : '') + (signal.issue ? `#${signal.issue}` : '');
  return name && h('span', name);
}

export function cost(attempts) {
  const usd = attempts.reduce((sum, attempt) => sum + attempt.cost_usd, 0);
  return attempts.some((attempt) => attempt.unpriced) ? h('span', 'cost unknown') : usd > 0 && h('span', money(usd));
}

export function rows(signals, view) {
  return h('ul.rows', signals.map((signal) => h('li.row', { 'data-key': signal.id, 'data-state': signal.state },
    h('span.mark', { role: 'img', 'aria-label': stateName(signal.state), title: stateName(signal.state) }, icon(signal.state)),
    h('div.what',
      h('a.title', { href: linkTo(signal) }, titleOf(signal)),
      h('div.meta', where(signal, view), signal.label && h('span', signal.label), cost(signal.attempts),
        signal.reason && h('span.reason', { title: signal.reason }, prose(signal.reason)))),
    h('div.chips', grade(signal.evidence), pull(signal)),
    ago(signal.updated))));
}

/** choices is a row of buttons, of which one is pressed. */
export function choices(label, options, chosen, choose) {
  return h('div.choices', { role: 'group', 'aria-label': label }, options.map(([value, name]) =>
    h('button', { 'aria-pressed': String(value === chosen), onclick: () => choose(value) }, name)));
}

export function repoChoice(view, chosen, choose) {
  return view.repos.length > 1 && h('select', { 'aria-label': 'Repository', onchange: (event) => choose(['', ...view.repos][event.target.selectedIndex]) },
    ['', ...view.repos].map((repo) => h('option', { selected: repo === chosen }, repo || 'All repositories')));
}
