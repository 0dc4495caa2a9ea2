// What surrounds every page: the bar, and whatever holds work up.
import { act } from './act.js';
import { fill, h, icon } from './dom.js';
import { duration, moment, prose, since } from './format.js';
import { help } from './keyboard.js';

const slot = (id) => document.getElementById(id);
const pages = [['', 'Overview'], ['signals', 'Signals'], ['stats', 'Stats']];

const problemKinds = {
  paused: ['caution', 'pause', 'Dispatch is paused'],
  capped: ['caution', 'cooldown', 'A daily cap holds work back'],
  config: ['caution', 'file', 'The config has changed'],
  unavailable: ['bad', 'alert', 'Nowhere to run agents'],
  outage: ['bad', 'alert', 'Polls are failing'],
  halted: ['bad', 'alert', 'Nothing can be stored'],
  offline: ['bad', 'alert', 'This page is out of date'],
};

const resume = () => act('resume', {}, 'Dispatch has resumed.');
const pause = () => act('pause', {}, 'Paused. Running agents go on, and no new one starts.');

function banner(problem) {
  const [tone, symbol, title] = problemKinds[problem.kind] ?? ['caution', 'alert', problem.kind];
  return h(`div.banner.${tone}`, { 'data-kind': problem.kind }, icon(symbol),
    h('p', h('strong', title, problem.repo && ` for ${problem.repo}`), ' ', prose(problem.reason)),
    h('span.when', { 'aria-live': 'off' },
      problem.until && since(problem.until) < 0 ? `for another ${duration(-since(problem.until))}` : problem.since && `since ${moment(problem.since)}`));
}

const systemIsDark = matchMedia('(prefers-color-scheme: dark)');

function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
}

/** Switching back to the system's theme follows the system again. */
function switchTheme() {
  const system = systemIsDark.matches ? 'dark' : 'light';
  const theme = (document.documentElement.dataset.theme || system) === 'dark' ? 'light' : 'dark';
  setTheme(localStorage.theme = theme === system ? '' : theme);
}

setTheme(localStorage.theme ?? '');
slot('skip').onclick = () => slot('page').focus();

/** drawFrame takes the overview, if there is one, and why it is stale, if it is. */
export function drawFrame(view, offline, page) {
  fill(slot('nav'), view && pages.map(([path, name]) =>
    h('a', { href: `#/${path}`, 'aria-current': (page === 'signal' ? 'signals' : page) === path && 'page' }, name)));
  fill(slot('served'), view && (view.repos.length > 1 ? h('span', { title: view.repos.join('\n') }, `${view.repos.length} repositories`) : view.repos[0]));
  fill(slot('tools'),
    view && h(`span.link.${offline ? 'bad' : 'good'}`, offline ? 'Offline' : 'Live'),
    view && h(`button.button${view.paused ? '.solid' : ''}`, { id: 'pause', disabled: Boolean(offline), onclick: view.paused ? resume : pause },
      icon(view.paused ? 'play' : 'pause'), view.paused ? 'Resume' : 'Pause'),
    h('button.plain', { id: 'theme', 'aria-label': 'Switch between light and dark', title: 'Light or dark', onclick: switchTheme }, icon('theme')),
    h('button.plain.wide-only', { 'aria-label': 'Keyboard shortcuts', title: 'Keyboard shortcuts', onclick: help }, icon('help')));
  const stale = offline && { kind: 'offline', reason: `${offline}. If sentinel has restarted, \`sentinel dashboard\` opens it again.` };
  fill(slot('problems'), stale && banner(stale), view?.problems.map(banner));
}
