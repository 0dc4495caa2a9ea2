// Shortcuts. They only move about: none changes any work.
import { ask } from './act.js';
import { h } from './dom.js';

const go = (hash) => () => { location.hash = hash; };

function step(by) {
  const titles = [...document.querySelectorAll('main a.title')];
  const at = titles.indexOf(document.activeElement);
  titles[at < 0 ? 0 : at + by]?.focus();
}

function search() {
  const focus = () => document.querySelector('input[type=search]')?.focus();
  if (location.hash.startsWith('#/signals')) return focus();
  addEventListener('hashchange', () => setTimeout(focus), { once: true });
  location.hash = '#/signals';
}

const shortcuts = [
  [['o'], 'Overview', go('#/')],
  [['s'], 'Signals', go('#/signals')],
  [['t'], 'Stats', go('#/stats')],
  [['/'], 'Search', search],
  [['j', 'k'], 'Next and previous signal', (key) => step(key === 'j' ? 1 : -1)],
  [['1', '2', '3', '4', '5'], "A signal's tabs", (key) => document.querySelectorAll('.tabs a')[key - 1]?.click()],
  [['?'], 'This list', help],
];

export function help() {
  ask('Keyboard shortcuts', h('dl.keys', shortcuts.map(([keys, meaning]) => [h('dt', meaning), h('dd', keys.map((key) => h('kbd', key)))])), 'Close');
}

addEventListener('keydown', (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.closest('input, textarea, select, dialog')) {
    if (event.key === 'Escape' && event.target.matches('input, textarea')) event.target.blur();
    return;
  }
  const shortcut = shortcuts.find(([keys]) => keys.includes(event.key));
  if (!shortcut) return;
  event.preventDefault();
  shortcut[2](event.key);
});
