// What the work has come to, as `sentinel stats` counts it.
import { get } from './api.js';
import { charts } from './chart.js';
import { fill, h } from './dom.js';
import { count, duration, money, percent, plural } from './format.js';
import { card, choices, failure, repoChoice, tile } from './parts.js';

const columns = [
  ['Runs', (f) => count(f.runs)],
  ['Success', (f) => percent(f.success_rate)],
  ['Proven', (f) => percent(f.proof_rate)],
  ['Merged', (f) => percent(f.merge_rate)],
  ['Spend', (f) => money(f.cost_usd)],
  ['Per merge', (f) => money(f.cost_per_merged_usd)],
  ['To pull request', (f) => duration(f.median_seconds_to_pull_request)],
];

function table(by, figures, note) {
  return card(`By ${by.toLowerCase()}`, h('span.aside', note), figures?.length
    ? h('div.scroll', { tabindex: 0 }, h('table',
      h('thead', h('tr', [by, ...columns.map(([name]) => name)].map((name) => h('th', { scope: 'col' }, name)))),
      h('tbody', figures.map((f) => h('tr', h('th', { scope: 'row' }, f.name || 'None'), columns.map(([, cell]) => h('td', cell(f))))))))
    : h('p.nothing', 'Figures appear after the first run.'));
}

function totals(t) {
  const figure = (label, value, note) => tile(label, value, '', h('span.note', note));
  return h('div.tiles.six',
    figure('Success', percent(t.success_rate), `${count(t.succeeded)} of ${plural(t.succeeded + t.failed, 'round')}`),
    figure('Proven', percent(t.proof_rate), `${count(t.proven)} of ${plural(t.succeeded, 'result')}`),
    figure('Merged', percent(t.merge_rate), `${count(t.merged)} of ${count(t.merged + t.closed)} decided`),
    figure('Rescued', percent(t.rescue_rate), `${count(t.rescued)} of ${count(t.escalated)} escalated`),
    figure('Cost per merge', money(t.cost_per_merged_usd), `${money(t.cost_usd)} in all`),
    figure('To pull request', duration(t.median_seconds_to_pull_request), 'median'));
}

export function statsPage({ live, signal }) {
  const want = { days: 30, repo: '' };
  const [controls, figures] = [h('div.controls'), h('div.stack')];
  const [plots, setDays] = charts();

  async function load() {
    const path = () => `stats?days=${want.days}&repo=${live.view.repo_ids[want.repo] ?? 0}`, asked = path();
    try {
      const report = await get(asked, signal);
      if (asked !== path()) return;
      setDays(report.by_day);
      fill(figures, h('h2.over', 'All time'), totals(report.total),
        table('Label', report.by_label, 'Success is of rounds'), table('Model', report.by_model, 'Success is of attempts'));
    } catch (error) {
      if (!live.offline) fill(figures, failure(error));
    }
  }

  function change(part) {
    Object.assign(want, part);
    draw();
    load();
  }

  function draw() {
    document.title = 'Stats · sentinel';
    fill(controls, repoChoice(live.view, want.repo, (repo) => change({ repo })),
      choices('Days', [7, 30, 90].map((days) => [days, `${days} days`]), want.days, (days) => change({ days })));
  }

  return { root: h('div.stack', h('div.heading', h('h1', 'Stats'), controls), plots, figures), draw, load };
}
